'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { inspect } = require('node:util');
const { Ladder, RuleError } = require('gatelang');
const { compileGuard } = require('./support');

const refund = compileGuard(
  '{ cents: int in 1.. else parse_number(it), days: int in 1..30, rule small: cents <= 100 else escalate }',
);
const plan = { steps: [{ tier: 'a', model: 'small', price: { call: 1 }, correct: 1 }] };

test('feedback names every failure', () => {
  assert.match(refund.check('{"cents": true, "days": 99}').feedback, /\$\.cents.*\n.*\$\.days/);
  assert.equal(refund.check('{"cents": 5, "days": 1}').feedback, null);
  assert.equal(refund.callFailed(503).feedback, null);
});

test('an escalated answer has its value and stops the ladder', async () => {
  const { result, receipt } = await new Ladder(refund, { plan }).run(() => '{"cents": "$500", "days": 1}');
  assert.deepEqual([result.ok, result.outcome, result.posture], [false, 'escalated', 'escalate']);
  assert.deepEqual(result.value, { cents: 500, days: 1 });
  assert.deepEqual(result.findings.map(({ action }) => action), ['converted', 'escalated']);
  assert.deepEqual([receipt.stop, receipt.attempts.length, receipt.charged], ['escalated', 1, '1']);
});

test('an extern function is checked against its registration', () => {
  const compileWith = (functions) =>
    compileGuard('string where known(it)', { functions }, 'extern fn known(item: string): bool');
  const known = { parameters: ['string'], returns: 'bool', call: () => true };
  assert.ok(compileWith({ known }).check('"lamp"').ok);
  assert.throws(() => compileWith({}), RuleError);
  assert.throws(() => compileWith({ known: { ...known, returns: 'int' } }), RuleError);
});

test('given members are selected for quotes, links and citations', () => {
  const guard = compileGuard(
    '{ q: quote from pages[0].text, reply: string links in get_urls() cites pages by id else redact }',
    {},
    'given pages: [{ id: int, text: string, url: string }]\nfn get_urls(): [string] = map(pages, page => page.url)',
  );
  const given = { pages: [{ id: 1, text: 'a Blue door', url: 'https://a.test/', client: new Map() }] };
  const result = guard.check('{"q": "blue door", "reply": "[a](https://a.test/) [1][2]"}', { given });
  assert.deepEqual(result.value, { q: 'Blue door', reply: '[a](https://a.test/) [1]' });
  assert.equal(result.findings.at(-1).action, 'redacted');
});

test('a secret is not in an inspected result or receipt', async () => {
  const secret = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const ladder = new Ladder(compileGuard('{ a: string without Secrets, b: int }'), { plan });
  const climbed = await ladder.run(() => JSON.stringify({ a: secret, b: secret }));
  assert.equal(climbed.result.findings.length, 2);
  assert.ok(!inspect(climbed, { depth: null, showHidden: true }).includes(secret.slice(0, 12)));
});
