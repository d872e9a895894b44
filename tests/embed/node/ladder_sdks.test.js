'use strict';

// Runs tests/data/ladder_sdk_cases.json through the real SDKs. Python's test_ladder_sdks.py expects the same receipts.

const assert = require('node:assert/strict');
const http = require('node:http');
const { test } = require('node:test');
const { createOpenAI } = require('@ai-sdk/openai');
const { Anthropic } = require('@anthropic-ai/sdk');
const { ConverseCommand, ConverseStreamCommand } = require('@aws-sdk/client-bedrock-runtime');
const { GoogleGenAI } = require('@google/genai');
const { Output, generateText, streamText } = require('ai');
const { Ladder } = require('gatelang');
const { Ollama } = require('ollama');
const { OpenAI } = require('openai');
const { z } = require('zod');
const timers = require('../../../embed/node/lib/timers');
const { answers, cases, plan } = require('../../data/ladder_sdk_cases.json');
const { FRAMINGS, createBedrockClient } = require('./sdk_support');
const { compileGuard } = require('./support');

const guard = compileGuard('{ n: int }');
const request = { model: 'm', messages: [{ role: 'user', content: 'Count.' }] };
const readLastChunk = async (stream) => (await Array.fromAsync(await stream)).at(-1);

const callers = {
  openai(baseURL, mode) {
    const { chat, responses } = new OpenAI({ baseURL, apiKey: 'unused', maxRetries: 0 });
    if (mode === 'responses_stream') return responses.stream({ model: 'm', input: 'Count.' }).finalResponse();
    return mode === 'stream' ? chat.completions.stream(request).finalChatCompletion() : chat.completions[mode](request);
  },
  anthropic(baseURL, mode) {
    const response = new Anthropic({ baseURL, apiKey: 'unused', maxRetries: 0 }).messages[mode]({
      ...request,
      max_tokens: 9,
    });
    return mode === 'stream' ? response.finalMessage() : response;
  },
  gemini(baseUrl, mode) {
    const { models } = new GoogleGenAI({ vertexai: false, apiKey: 'unused', httpOptions: { baseUrl } });
    const parameters = { model: 'm', contents: 'Count.' };
    if (mode === 'stream') return readLastChunk(models.generateContentStream(parameters));
    return models.generateContent(parameters);
  },
  ollama(host, mode) {
    const response = new Ollama({ host }).chat({ ...request, stream: mode === 'stream' });
    return mode === 'stream' ? readLastChunk(response) : response;
  },
  async bedrock(endpoint, mode) {
    const client = createBedrockClient(endpoint);
    const input = { modelId: 'm', messages: [{ role: 'user', content: [{ text: 'Count.' }] }] };
    if (mode === 'stream') return readLastChunk((await client.send(new ConverseStreamCommand(input))).stream);
    return client.send(new ConverseCommand(input));
  },
  async ai(baseURL, mode) {
    const model = createOpenAI({ baseURL, apiKey: 'unused' }).chat('m');
    const options = { model, prompt: 'Count.', maxRetries: mode === 'retry' ? 1 : 0 };
    if (mode === 'stream') {
      for await (const part of streamText({ ...options, onError() {} }).fullStream) {
        if (part.type === 'error') throw part.error;
      }
      assert.fail('the stream had no error');
    }
    const output = mode === 'parse' ? Output.object({ schema: z.object({ n: z.number() }) }) : undefined;
    return generateText({ ...options, output });
  },
};

/** Returns the content type and the body. */
function encodeBody({ events, lines, exception_frame, body }) {
  if (events) return [FRAMINGS.events.contentType, events.map(FRAMINGS.events.encode).join('')];
  if (lines) return [FRAMINGS.lines.contentType, lines.map(FRAMINGS.lines.encode).join('')];
  if (exception_frame)
    return [FRAMINGS.frames.contentType, FRAMINGS.frames.encode({ [exception_frame]: { message: 'Failed.' } }, true)];
  if (typeof body === 'string') return ['text/html', body];
  return body ? ['application/json', JSON.stringify(body)] : [];
}

/** Starts a loopback server that sends `mock.response` for every request. */
async function startMockProvider(t) {
  const mock = { requestCount: 0 };
  const server = http.createServer(async (incoming, outgoing) => {
    await incoming.toArray();
    mock.requestCount += 1;
    const { status = 200, headers, disconnect } = mock.response;
    const [contentType, body] = encodeBody(mock.response);
    if (contentType === undefined) return incoming.socket.destroy();
    outgoing.writeHead(status, { 'content-type': contentType, ...headers });
    outgoing.write(body, () => (disconnect ? incoming.socket.destroy() : outgoing.end()));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close().closeAllConnections());
  return Object.assign(mock, { url: `http://127.0.0.1:${server.address().port}` });
}

for (const { name, sdk, mode, response, code, call_count, delay_ms, cost = '0', cost_in_node = cost } of cases) {
  test(`a failed call reaches the next step, ${sdk}: ${name}`, async (t) => {
    const wait = t.mock.method(timers, 'sleepUnlessAborted', async () => {});
    const mock = await startMockProvider(t);
    const { result, receipt } = await new Ladder(guard, { plan }).run(({ tier }) => {
      mock.response = tier === 'cheap' ? response : answers[sdk];
      return callers[sdk](mock.url, tier === 'cheap' ? mode : 'create');
    });
    const answerCost = answers[sdk].cost;
    assert.deepEqual(
      receipt.attempts.map((attempt) => [attempt.tier, attempt.code, attempt.cost]),
      [...Array(call_count).fill(['cheap', code, cost_in_node]), ['strong', null, answerCost]],
    );
    const expectedSpend = Number(cost_in_node) * call_count + Number(answerCost);
    assert.deepEqual([Number(receipt.spent).toFixed(9), receipt.charged], [expectedSpend.toFixed(9), answerCost]);
    assert.deepEqual([result.value, mock.requestCount], [{ n: 1 }, call_count * (mode === 'retry' ? 2 : 1) + 1]);
    assert.deepEqual(
      wait.mock.calls.map((call) => call.arguments[0] * 1000),
      delay_ms ? [delay_ms] : [],
    );
  });
}

test('a programming error propagates', async () => {
  const cyclic = new Error('cyclic');
  Object.assign(cyclic, { cause: cyclic, data: cyclic });
  const errors = [
    new TypeError('insufficient_quota is not a function'),
    new Error('\ud800'),
    Object.assign(new Error('the process exited'), { status: 1 }),
    new OpenAI.OpenAIError('the apiKey option must be set'),
    new OpenAI.APIUserAbortError(),
    cyclic,
    'a string',
    undefined,
  ];
  for (const error of errors) {
    const run = new Ladder(guard, { plan }).run(() => Promise.reject(error));
    await assert.rejects(run, (actual) => actual === error);
  }
});

test('an abort ends the wait for Retry-After', async () => {
  const controller = new AbortController();
  const reason = new Error('stopped');
  const ask = () => {
    setImmediate(() => controller.abort(reason));
    throw { status: 429, headers: { 'Retry-After': '60' } };
  };
  const ladder = new Ladder(guard, { plan });
  await assert.rejects(ladder.run(ask, { signal: controller.signal }), reason);
  assert.deepEqual(
    ladder.counters.toJSON().guards[0].models.flatMap(({ failures }) => failures),
    [{ gate: 'call', code: 'rate_limited', count: 1 }],
  );
});

test('a host reports Retry-After and cached tokens', () => {
  const climb = new Ladder(guard, { plan }).climb();
  climb.next();
  assert.equal(climb.reportException(new RangeError()), null);
  climb.fail(429, { retryAfter: 1.5 });
  assert.deepEqual([climb.retryDelay, climb.next().reason, climb.retryDelay], [1.5, 'retry', null]);
  const usage = { input_tokens: 1000, output_tokens: 200, cache_read_tokens: 800 };
  climb.answer('{"n": 1}', { usage });
  const attempt = climb.receipt().attempts.at(-1);
  assert.deepEqual([attempt.cost, attempt.usage], ['0.00048', usage]);
});
