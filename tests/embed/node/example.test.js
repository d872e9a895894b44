'use strict';

const assert = require('node:assert/strict');
const path = require('node:path');
const { test } = require('node:test');
const { assertExamplesMatch, root, runHost } = require('./support');

const host = path.join(root, 'examples/node/host.mjs');
const validAnswer = '{"team": "billing", "refund_cents": 500}';
const invalidAnswer = '{"team": "shipping", "refund_cents": 500}';

test('the example retries, corrects, and charges for one answer', async () => {
  const { status, stdout, requests } = await runHost(host, [503, invalidAnswer, validAnswer]);
  assert.deepEqual(stdout.trimEnd().split('\n'), [
    'gpt-4o-mini, first: server_error',
    'gpt-4o-mini, retry: only_billing_refunds',
    'gpt-4o-mini, correction: accepted',
    'accepted: {"team":"billing","refund_cents":500}',
    'spent 0.00054, charged 0.00027',
  ]);
  assert.equal(status, 0);
  assert.deepEqual(requests[0].response_format.json_schema.schema.required, ['team', 'refund_cents']);
  assert.match(requests[2].messages[1].content, /only_billing_refunds/);
});

test('the example escalates when every step fails', async () => {
  const { status, stdout, requests } = await runHost(host, [null, 401, invalidAnswer]);
  assert.deepEqual(
    requests.map(({ model }) => model),
    ['gpt-4o-mini', 'gpt-4o-mini', 'gpt-4o'],
  );
  assert.match(stdout, /fallback: \{"team":"triage","refund_cents":0\}\nspent 0.0045, charged 0\n$/);
  assert.equal(status, 1);
});

test('the examples in docs/node.md print their documented output', () => assertExamplesMatch('docs/node.md'));
