'use strict';

const http = require('node:http');
const { createOpenAI } = require('@ai-sdk/openai');
const { makeCompletion } = require('./support');

/** A reply is the text, `{content, finishReason}`, or a list of calls, each `[name, arguments]`. */
function makeChoice(reply, requestCount) {
  if (typeof reply === 'string') return makeChoice({ content: reply });
  if (Array.isArray(reply)) return makeChoice({ calls: reply, finishReason: 'tool_calls' }, requestCount);
  const toolCalls = reply.calls?.map(([name, values], index) => ({
    index,
    id: `call_${requestCount}_${index}`,
    type: 'function',
    function: { name, arguments: typeof values === 'string' ? values : JSON.stringify(values) },
  }));
  const message = { role: 'assistant', content: reply.content, tool_calls: toolCalls };
  return { index: 0, finish_reason: reply.finishReason ?? 'stop', message };
}

function formatEvents({ message: { content = '', ...delta }, finish_reason }) {
  const choices = [{ delta }, ...[...content].map((text) => ({ delta: { content: text } })), { finish_reason }];
  const events = choices.map((choice) => JSON.stringify({ choices: [{ index: 0, ...choice }] }));
  return [...events, '[DONE]'].map((data) => `data: ${data}\n\n`).join('');
}

/** Starts a loopback Chat Completions server that sends `replies` in order, and returns the SDK's settings for it. */
async function startModel(t, replies) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    const choice = makeChoice(replies[requests.push(body) - 1] ?? 'No reply is left.', requests.length);
    response.writeHead(200, { 'content-type': body.stream ? 'text/event-stream' : 'application/json' });
    response.end(body.stream ? formatEvents(choice) : JSON.stringify({ ...makeCompletion(), choices: [choice] }));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close());
  const baseURL = `http://127.0.0.1:${server.address().port}/v1`;
  const model = createOpenAI({ baseURL, apiKey: 'mock' }).chat('m');
  return { requests, baseURL, settings: { model, maxRetries: 0, telemetry: { isEnabled: false } } };
}

module.exports = { startModel };
