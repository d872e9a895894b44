'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Account, Counters, GivenError, Ladder } = require('gatelang');
const { makeCompletion, compileGuard } = require('./support');

const guard = compileGuard('{ n: int }');
const steps = ['a', 'b'].map((tier) => ({ tier, model: `model-${tier}`, price: { call: 0.1 } }));
const noon = new Date('2026-03-01T12:00Z');

test('concurrent runs share one budget, which can be saved', async () => {
  const ladder = new Ladder(guard, { plan: { steps, budget: '0.3' } });
  const runs = await Promise.all([1, 2, 3, 4].map((n) => ladder.run(async () => `{"n": ${n}}`, { now: () => noon })));
  assert.deepEqual(
    runs.map(({ result }) => result.value?.n ?? result.code),
    [1, 2, 3, 'budget'],
  );
  assert.equal(ladder.plan.budget, '0.3');
  const account = new Account(JSON.stringify(ladder.account));
  account.add(0.1, noon);
  assert.deepEqual([account.spent(noon), account.spent(new Date('2026-03-02'))], ['0.4', '0']);
});

test('the host can fill in the bill', async () => {
  const ask = ({ tier }, bill) => {
    bill.cost = 0.25;
    return tier === 'a' ? makeCompletion('{"n": "many"}') : '{"n": 1}';
  };
  const { receipt } = await new Ladder(guard, { plan: { steps } }).run(ask);
  assert.deepEqual([receipt.stop, receipt.spent, receipt.charged], ['answered', '0.5', '0.25']);
});

test('a failed call is a step, and a bug in the host is thrown', async () => {
  const ladder = new Ladder(guard, { plan: { steps } });
  const countAttempts = async (error, options) =>
    (await ladder.run(() => Promise.reject(error), options)).receipt.attempts.length;
  assert.equal(await countAttempts({ status: 401 }), 2);
  assert.equal(await countAttempts(new DOMException('slow', 'TimeoutError')), 4);
  assert.equal(await countAttempts(new TypeError('fetch failed', { cause: { code: 'ECONNRESET' } })), 4);
  assert.equal(await countAttempts(new Error('own'), { statusOf: () => 400 }), 2);
  await assert.rejects(countAttempts(new RangeError('bug')), RangeError);
  await assert.rejects(
    ladder.run(() => undefined),
    TypeError,
  );
  assert.match(ladder.counters.prometheus(), /stop="abandoned"\} 2$/m);
});

test('no call follows an abort, or bad given data', async () => {
  const controller = new AbortController();
  const tiers = [];
  const ask = ({ tier }) => (tiers.push(tier), controller.abort(), 'no');
  await assert.rejects(new Ladder(guard, { plan: { steps } }).run(ask, { signal: controller.signal }), {
    name: 'AbortError',
  });
  const guardWithGiven = compileGuard('{ n = size }', {}, 'given size: int');
  await assert.rejects(new Ladder(guardWithGiven, { plan: { steps } }).run(ask), GivenError);
  assert.deepEqual(tiers, ['a']);
});

test('a host-driven climb', () => {
  assert.throws(() => new Ladder(guard), { name: 'GatelangError' });
  const climb = new Ladder(guard, { plan: { steps } }).climb();
  assert.throws(() => climb.answer('{}'), { name: 'GatelangError' });
  assert.deepEqual(climb.next(), { tier: 'a', model: 'model-a', attempt: 1, reason: 'first', correction: null });
  assert.equal(climb.fail(503).retry, true);
  assert.equal(climb.next().reason, 'retry');
  climb.answer('{"n": 3}', { usage: { input_tokens: 5, output_tokens: 6 } });
  assert.deepEqual([climb.next(), climb.result().value], [null, { n: 3 }]);
  assert.deepEqual(climb.receipt().attempts[1].usage, { input_tokens: 5, output_tokens: 6 });
});

test('counters record checks, and merge', () => {
  const counters = new Counters();
  guard.check('{"n": "1"}', { record: { counters, tier: 'cheap', model: 'small', cost: 0.5 } });
  const total = new Counters();
  for (const other of [counters, counters.toJSON(), JSON.stringify(counters)]) total.merge(other);
  assert.match(total.prometheus(), /tier="cheap",model="small",field="\$\.n",action="coerced".*\} 3$/m);
  assert.match(total.prometheus(), /^gatelang_spent_total.* 1\.5$/m);
  assert.throws(() => total.merge({ nonsense: 1 }), { name: 'GatelangError' });
});
