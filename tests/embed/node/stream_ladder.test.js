'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Ladder, compile } = require('gatelang');
const { OpenAI } = require('openai');
const { applyPatches, fixtures, makeEvents, makeHalfEvents, makeJunkEvents, splitChunks, startStreamServer } = require('./stream_support');
const { compileGuard } = require('./support');

const { valid_value: validValue, junk_value: junkValue } = fixtures;
const guard = compile(fixtures.rules).guard();
const api = 'openai_chat';
const plan = { retry: 0, steps: ['cheap', 'strong'].map((tier) => ({ tier, model: tier, price: { output: 1000 } })) };
const getCodes = ({ attempts }) => attempts.map(({ gate, code }) => (gate === 'junk' ? gate : code));

async function startClient(t, replies) {
  const { url, closings } = await startStreamServer(t, replies);
  const { completions } = new OpenAI({ baseURL: url, apiKey: 'unused', maxRetries: 0 }).chat;
  const ask = ({ model }, _bill, signal) => completions.create({ model, messages: [], stream: true }, { signal });
  return { ask, closings };
}

/** Returns a copy of each partial value, after asserting that the patches build it. */
async function collectValues(stream) {
  const values = [];
  for await (const value of stream) {
    assert.deepEqual(value, applyPatches(structuredClone(values.at(-1) ?? null), stream.patches));
    values.push(structuredClone(value));
  }
  return values;
}

test('an abort cancels the call, books its cost, retracts its value and starts the next', async (t) => {
  const { ask, closings } = await startClient(t, [
    { api, events: makeJunkEvents(api), ending: 'hang' },
    { api, events: makeEvents(api, 'text', validValue) },
  ]);
  const stream = new Ladder(guard, { plan }).stream(ask);
  const values = await collectValues(stream);
  await closings[0];
  assert.ok(values.indexOf(null) > 0);
  assert.deepEqual([values.at(-1), stream.result.value], [validValue, validValue]);
  const [aborted, answered] = stream.receipt.attempts;
  assert.deepEqual([aborted.gate, aborted.estimated, answered.cost], ['junk', true, '0.2']);
  assert.ok(Number(aborted.cost) > 0);
});

test('`run` takes a streamed call, and a mid-stream error reaches the next step', async (t) => {
  const { ask } = await startClient(t, [
    { api, events: makeHalfEvents(api), ending: 'error' },
    { api, events: makeEvents(api, 'text', validValue) },
  ]);
  const { result, receipt } = await new Ladder(guard, { plan }).run(ask);
  assert.deepEqual([result.value, getCodes(receipt)], [validValue, ['server_error', null]]);
});

test('a whole answer, and the fallback after a call with no stream, are the last value', async () => {
  const whole = new Ladder(guard, { plan }).stream(({ tier }) =>
    tier === 'cheap' ? splitChunks(JSON.stringify(junkValue), 8) : JSON.stringify(validValue),
  );
  assert.deepEqual((await collectValues(whole)).slice(-2), [null, validValue]);

  const withFallback = compileGuard('{ n: int } on failure degrade { n: 0 }');
  const failed = new Ladder(withFallback, { plan }).stream(() => Promise.reject(new Error()), { statusOf: () => 400 });
  assert.deepEqual(await collectValues(failed), [{ n: 0 }]);
});

test('leaving the loop cancels the call, and abandons the climb with its cost', async (t) => {
  const { ask, closings } = await startClient(t, [{ api, events: makeHalfEvents(api), ending: 'hang' }]);
  const stream = new Ladder(guard, { plan }).stream(ask);
  for await (const value of stream) if (value.body) break;
  await closings[0];
  assert.deepEqual([stream.receipt.stop, stream.result.ok], ['abandoned', false]);
  assert.ok(Number(stream.receipt.spent) > 0);
});

test('the option `signal` ends a streamed call', async (t) => {
  const { ask, closings } = await startClient(t, [{ api, events: makeHalfEvents(api), ending: 'hang' }]);
  const controller = new AbortController();
  const reason = new Error('the user left');
  const stream = new Ladder(guard, { plan }).stream(ask, { signal: controller.signal });
  await assert.rejects(Array.fromAsync(stream, () => controller.abort(reason)), reason);
  await closings[0];
  assert.deepEqual([stream.receipt.stop, closings.length], ['abandoned', 1]);
});

test('a host can drive the streams of a climb', () => {
  const climb = new Ladder(guard, { plan }).climb();
  climb.next();
  const first = climb.stream();
  Array.from(first.consume(splitChunks(JSON.stringify(junkValue), 8)));
  assert.equal(climb.next().tier, 'strong');
  const second = climb.stream();
  second.feed(JSON.stringify(validValue));
  assert.throws(() => climb.reportStream(guard.stream()), /a stream of this climb/);
  assert.equal(climb.reportStream(second, { cost: 2 }).ok, true);
  assert.deepEqual([first.value, second.value], [null, validValue]);
  assert.deepEqual([getCodes(climb.receipt()), climb.receipt().attempts[1].cost], [['junk', null], '2']);
});
