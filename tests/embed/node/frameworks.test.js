'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { generateObject, generateText, tool } = require('ai');
const { MockLanguageModelV4 } = require('ai/test');
const { Ladder, Tools } = require('gatelang');
const { z } = require('zod');
const { compileGuard } = require('./support');

const guard = compileGuard('{ n: int }', { limits: { answer_bytes: 10_000 } });
const Count = z.object({ n: z.number() });
const ANSWER = [{ type: 'text', text: '{"n": 2}' }];

const makeRequest = (content, unified = 'stop') => ({
  prompt: 'Count.',
  model: new MockLanguageModelV4({
    doGenerate: {
      content,
      finishReason: { unified },
      usage: { inputTokens: { total: 10 }, outputTokens: { total: 2 } },
      warnings: [],
      request: { body: 'x'.repeat(20_000) },
    },
  }),
});

test('the results of generateText and generateObject', async () => {
  const image = { type: 'file', mediaType: 'image/png', data: { type: 'data', data: new Uint8Array(8) } };
  const ladder = new Ladder(guard, { plan: { steps: [{ tier: 'small', model: 'small-1' }] } });
  for (const response of [
    await generateText(makeRequest([...ANSWER, image])),
    await generateObject({ ...makeRequest(ANSWER), schema: Count }),
  ]) {
    const { value, usage } = guard.checkResponse(response);
    assert.deepEqual([value, usage], [{ n: 2 }, { input_tokens: 10, output_tokens: 2 }]);
    assert.deepEqual((await ladder.run(() => response)).result.value, { n: 2 });
  }
  assert.equal(guard.checkResponse(await generateText(makeRequest(ANSWER, 'length'))).code, 'token_limit');
});

test('the tool calls of generateText, including one that the SDK found invalid', async () => {
  const makeCall = (toolCallId, input) => ({ type: 'tool-call', toolCallId, toolName: 'save', input });
  const response = await generateText({
    ...makeRequest([makeCall('a', '{"n": 1}'), makeCall('b', '{"n": "many"}')], 'tool-calls'),
    tools: { save: tool({ inputSchema: Count, execute: () => new Map() }) },
  });
  const { ok, calls } = new Tools({ name: 'save', input_schema: z.toJSONSchema(Count) }).checkResponse(response);
  assert.equal(ok, false);
  assert.deepEqual(Object.fromEntries(calls.map(({ id, result }) => [id, result.value])), { a: { n: 1 }, b: null });
});
