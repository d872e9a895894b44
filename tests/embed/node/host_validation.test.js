'use strict';

// A schema library's own validation runs on every path that releases a value.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { Counters, Ladder, LiveRules, compile, fromSchema } = require('gatelang');
const { z } = require('zod');
const { makeCompletion, makeTempDirectory } = require('./support');

const schema = z.object({ counts: z.array(z.number().refine((count) => count % 2 === 0, 'must be even')) });
const VALID = '{"counts": [2, 4]}';
const INVALID = '{"counts": [2, 3]}';

test('text and responses', () => {
  const guard = fromSchema(schema).guard();
  const checks = [
    (text) => guard.check(text),
    (text) => guard.checkResponse(makeCompletion(text)),
  ];
  for (const check of checks) {
    assert.deepEqual(check(VALID).value, { counts: [2, 4] });
    const { code, value, findings } = check(INVALID);
    assert.deepEqual([code, value, findings[0].path], ['model_validation', null, '$.counts[1]']);
  }
});

test('counters record the rejection', () => {
  const counters = new Counters();
  fromSchema(schema).guard().check(INVALID, { record: { counters } });
  assert.match(counters.prometheus(), /code="model_validation"/);
});

test('live rules use the validation of their current rules', () => {
  const live = new LiveRules(fromSchema(schema));
  assert.equal(live.guard().check(INVALID).code, 'model_validation');
  live.replace(compile('guard schema v1 { output { counts: [int] } }'));
  assert.equal(live.guard().check(INVALID).ok, true);
  live.replace(fromSchema(schema));
  assert.equal(live.current.guard().check(INVALID).code, 'model_validation');
});

test("a ladder sends the library's message as a correction", async () => {
  const ladder = new Ladder(fromSchema(schema).guard(), { plan: { steps: [{ tier: 't', model: 'm', correct: 1 }] } });
  const { result, receipt } = await ladder.run(({ correction }) => (correction ? VALID : INVALID));
  assert.deepEqual(result.value, { counts: [2, 4] });
  assert.match(receipt.attempts[1].correction, /must be even/);
});

test('replay, also for the previous guard', (t) => {
  const log = path.join(makeTempDirectory(t), 'log.jsonl');
  fs.writeFileSync(log, `{"content": ${VALID}}\n${JSON.stringify({ content: INVALID })}\n{"content": ${INVALID}}\n`);
  const guard = fromSchema(schema).guard();
  assert.equal(guard.replay(log, { jobs: 4 }).outcomes.rejected, 2);
  assert.equal(fromSchema(z.toJSONSchema(schema)).guard().replay(log, { against: guard, jobs: 4 }).changed, 2);
});

test('the library receives the value that the host would', () => {
  const guard = fromSchema(z.object({ id: z.number() })).guard();
  // The host would receive a BigInt, which is not a number to Zod.
  assert.equal(guard.check('{"id": 12345678901234567890}').code, 'model_validation');
});

test('an asynchronous refinement fails closed', () => {
  const guard = fromSchema(z.object({ id: z.string().refine(async () => true) })).guard();
  const { code, value, findings } = guard.check('{"id": "a1"}');
  assert.deepEqual([code, value], ['host_function', null]);
  assert.match(findings[0].message, /synchronous/);
});

test('a refinement can run another check', () => {
  const inner = fromSchema(schema).guard();
  const outer = fromSchema(z.object({ json: z.string().refine((json) => inner.check(json).ok) })).guard();
  assert.deepEqual(outer.check(JSON.stringify({ json: VALID })).value, { json: VALID });
  assert.equal(outer.check(JSON.stringify({ json: INVALID })).code, 'model_validation');
});
