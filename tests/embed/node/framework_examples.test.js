'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { startModel } = require('./ai_support');
const { assertExamplesMatch } = require('./support');

test('the examples in docs/node-frameworks.md print their documented output', async (t) => {
  const outputReplies = ['{"count": 30}', '{"count": 3}'];
  const toolReplies = [[['refund', { amount: 900 }]], [['refund', { amount: '150' }]], 'Refunded.'];
  const { baseURL, requests } = await startModel(t, [...outputReplies, ...toolReplies]);
  await assertExamplesMatch('docs/node-frameworks.md', { env: { OPENAI_API_KEY: 'mock', OPENAI_BASE_URL: baseURL } });
  assert.match(requests[1].messages.at(-1).content, /out_of_range/);
  assert.match(requests[3].messages.at(-1).content, /within_balance/);
});
