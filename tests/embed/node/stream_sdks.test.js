'use strict';

// The real SDKs stream the events of tests/data/stream_sdk_events.json from a loopback server.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { createOpenAI } = require('@ai-sdk/openai');
const { Anthropic } = require('@anthropic-ai/sdk');
const { ConverseStreamCommand } = require('@aws-sdk/client-bedrock-runtime');
const { GoogleGenAI } = require('@google/genai');
const { jsonSchema, streamText } = require('ai');
const { Tools, compile } = require('gatelang');
const { Ollama } = require('ollama');
const { OpenAI } = require('openai');
const { createBedrockClient } = require('./sdk_support');
const { applyPatches, fixtures, makeEvents, makeHalfEvents, makeJunkEvents, startStreamServer } = require('./stream_support');

const guard = compile(fixtures.rules).guard();
const { valid_value: validValue } = fixtures;
const request = { model: 'm', messages: [{ role: 'user', content: 'Write.' }] };
const options = { apiKey: 'unused', maxRetries: 0 };
const createOpenAiClient = (baseURL) => new OpenAI({ baseURL, ...options });
const createAnthropicClient = (baseURL) => new Anthropic({ baseURL, ...options });

/** Each is the API, and the function that starts a call. Only the SDKs that need the signal receive it. */
const clients = {
  'OpenAI Chat': ['openai_chat', (url) => createOpenAiClient(url).chat.completions.create({ ...request, stream: true })],
  'OpenAI Chat helper': ['openai_chat', (url) => createOpenAiClient(url).chat.completions.stream(request)],
  'OpenAI Responses': [
    'openai_responses',
    (url) => createOpenAiClient(url).responses.create({ model: 'm', input: 'Write.', stream: true }),
  ],
  Anthropic: ['anthropic', (url) => createAnthropicClient(url).messages.create({ ...request, max_tokens: 9, stream: true })],
  'Anthropic helper': ['anthropic', (url) => createAnthropicClient(url).messages.stream({ ...request, max_tokens: 9 })],
  Gemini: [
    'gemini',
    (baseUrl, abortSignal) =>
      new GoogleGenAI({ vertexai: false, apiKey: 'unused', httpOptions: { baseUrl } }).models.generateContentStream({
        model: 'm',
        contents: 'Write.',
        config: { abortSignal },
      }),
  ],
  Ollama: ['ollama', (host) => new Ollama({ host }).chat({ ...request, stream: true })],
  Bedrock: [
    'bedrock',
    (url, abortSignal) =>
      createBedrockClient(url).send(
        new ConverseStreamCommand({ modelId: 'm', messages: [{ role: 'user', content: [{ text: 'Write.' }] }] }),
        { abortSignal },
      ),
  ],
  'AI SDK': [
    'openai_chat',
    (baseURL, abortSignal) =>
      streamText({
        model: createOpenAI({ baseURL, apiKey: 'unused' }).chat('m'),
        prompt: 'Write.',
        tools: { save_note: { inputSchema: jsonSchema(fixtures.tools[0].input_schema) } },
        maxRetries: 0,
        abortSignal,
        onError() {},
      }),
  ],
  fetch: ['anthropic', (url) => fetch(url, { method: 'POST' })],
};

for (const [name, [api, startCall]] of Object.entries(clients)) {
  /** Returns the JSON of each partial value, after asserting that the patches build it. */
  async function consumeReply(t, stream, reply) {
    const { promise: beforeEnding, resolve: allowEnding } = Promise.withResolvers();
    const server = await startStreamServer(t, [{ api, ...reply, ...(reply.ending === 'drop' && { beforeEnding }) }]);
    const snapshots = [];
    let patched = null;
    for await (const value of stream.consume(startCall(server.url, stream.signal))) {
      allowEnding();
      patched = applyPatches(patched, stream.patches);
      assert.deepEqual(value, patched);
      snapshots.push(JSON.stringify(value));
    }
    await server.closings[0];
    return snapshots;
  }

  test(`${name}: a valid answer is shown as it arrives`, async (t) => {
    const stream = guard.stream();
    const snapshots = await consumeReply(t, stream, { events: makeEvents(api, 'text', validValue) });
    const { outcome, value, usage } = stream.result;
    assert.deepEqual([outcome, value, stream.value], ['accepted', validValue, validValue]);
    assert.deepEqual([usage.input_tokens, usage.output_tokens], fixtures.usage);
    assert.ok(snapshots.length > 10);
  });

  test(`${name}: junk closes the connection`, { timeout: 20_000 }, async (t) => {
    const stream = guard.stream();
    const snapshots = await consumeReply(t, stream, { events: makeJunkEvents(api), ending: 'hang' });
    assert.deepEqual([stream.abortGate, stream.result.gate, stream.value], ['junk', 'junk', null]);
    assert.doesNotMatch(snapshots.join(), /As an/);
  });

  for (const [ending, code] of Object.entries({ error: 'server_error', drop: 'unfinished', end: 'unfinished' })) {
    test(`${name}: half an answer and the ending "${ending}" is ${code}`, async (t) => {
      const stream = guard.stream();
      const snapshots = await consumeReply(t, stream, { events: makeHalfEvents(api), ending });
      assert.deepEqual([stream.result.gate, stream.result.code, snapshots.at(-1)], ['call', code, 'null']);
    });
  }

  test(`${name}: an HTTP error is a failed call`, async (t) => {
    const stream = guard.stream();
    assert.deepEqual(await consumeReply(t, stream, { status: 429 }), []);
    assert.deepEqual([stream.result.code, stream.result.retry], ['rate_limited', true]);
  });

  test(`${name}: a tool call`, async (t) => {
    const stream = new Tools(fixtures.tools).stream();
    await consumeReply(t, stream, { events: makeEvents(api, 'tool', validValue) });
    const { ok, calls } = stream.result;
    assert.deepEqual([ok, calls.length, calls[0].result.value], [true, 1, validValue]);
    assert.deepEqual(stream.value, [{ id: calls[0].id, name: 'save_note', arguments: validValue }]);
  });
}
