'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Counters, GatelangError, GivenError, Tools, compile, load } = require('gatelang');
const { z } = require('zod');
const { applyPatches, fixtures, makeEvents, splitChunks, startStreamServer } = require('./stream_support');
const { assertExamplesMatch, compileGuard, root } = require('./support');

const noteGuard = compile(fixtures.rules).guard();

/** Asserts that `value` follows the patches, and that the result is that of `check`. Returns every patch. */
function assertStreamMatchesCheck(guard, text, chunks, options) {
  const stream = guard.stream(options);
  const patches = [];
  let patched = null;
  for (const chunk of chunks) {
    patches.push(...stream.feed(chunk));
    patched = applyPatches(patched, stream.patches);
    assert.deepEqual(stream.value, patched);
  }
  const result = stream.finish();
  patches.push(...stream.patches);
  assert.deepEqual(result, guard.check(text, options));
  // Patches that are applied late must not have changed with the partial value.
  assert.deepEqual([stream.value, applyPatches(null, patches)], [result.value, result.value]);
  return patches;
}

test('a chunk may split a surrogate pair or a UTF-8 sequence', () => {
  const text = JSON.stringify({ title: 'Café 😀', body: 'Fold 🧺🧺 the 𝒳 towels, ещё раз, and stack them.', minutes: 5 });
  for (const size of [1, 2, 3, 5, 16, 17, 64]) {
    for (const input of [text, new TextEncoder().encode(text)]) {
      const patches = assertStreamMatchesCheck(noteGuard, text, splitChunks(input, size));
      assert.ok(patches.every(({ value }) => typeof value !== 'string' || value.isWellFormed()));
    }
  }
});

test('a lone surrogate is rejected wherever it is', () => {
  const guard = compileGuard('text');
  assertStreamMatchesCheck(guard, 'Fold \ud83d', ['Fold ', '\ud83d']);
  assertStreamMatchesCheck(guard, 'Fold \ud83dit', ['Fold \ud83d', 'it']);
  assertStreamMatchesCheck(guard, 'Fold \ud83dit', ['Fold \ud83d', Buffer.from('it')]);
});

test('keys of Object.prototype stay data', () => {
  const text = '{"__proto__": {"polluted": "yes it is"}, "toString": {"a/b~c": "some more text"}}';
  for (const output of ['{ [string]: { [string]: string } }', 'any']) {
    assertStreamMatchesCheck(compileGuard(output), text, splitChunks(text, 3));
    assert.equal({}.polluted, undefined);
  }
});

test('repairs, a reordering and a fallback are patches', () => {
  const guard = load(`${root}/examples/invoices/invoices.guard`).guard();
  const given = { invoices: ['a', 'b', 'c'].map((id) => ({ doc_id: id, vendor: 'Søn' })), history: [] };
  const makeVerdict = (id) => ({
    doc_id: id,
    risk: 'block',
    reasons: ['overpaid', 'invented'],
    explanation: 'The total is too high.',
    evidence: [{ doc_id: id, field: 'vendor' }],
    confidence: '0.5',
  });
  const text = JSON.stringify({ verdicts: ['c', 'x', 'a'].map(makeVerdict) });
  for (const answer of [text, text.slice(0, -40)]) {
    const patches = assertStreamMatchesCheck(guard, answer, splitChunks(answer, 7), { given });
    assert.ok(patches.some(({ op }) => op === 'replace' || op === 'remove'));
  }
  assert.throws(() => guard.stream({ given: { invoices: 3 } }), GivenError);
});

test('one feed can have more patches than the shared block holds', () => {
  const text = JSON.stringify(Array.from({ length: 4000 }, (_, index) => ({ n: index })));
  const stream = compileGuard('[{ n: int }]').stream();
  stream.feed(text.slice(0, 10));
  stream.feed(text.slice(10));
  assert.deepEqual(stream.value, JSON.parse(text));
});

test('the value is changed in place', () => {
  const stream = noteGuard.stream();
  stream.feed('{"title": "Pins", "body": "Brush each pin from the base');
  const { value } = stream;
  stream.feed(' to the tip.", "minutes": 5}');
  stream.finish();
  assert.equal(stream.value, value);
  assert.equal(value.minutes, 5);
});

test('an abort closes a synchronous source, and aborts the signal', () => {
  let readCount = 0;
  let isClosed = false;
  function* generateChunks() {
    try {
      for (const chunk of ['{"title": "Pins", "minutes": 90, ', '"body": "Brush."}']) yield (readCount++, chunk);
    } finally {
      isClosed = true;
    }
  }
  const stream = noteGuard.stream();
  const { signal } = stream;
  assert.equal([...stream.consume(generateChunks())].at(-1), null);
  assert.deepEqual([isClosed, signal.aborted, stream.result.gate], [true, true, 'schema']);
  assert.equal(stream.abortCode, stream.result.code);
  assert.equal(readCount, 1);
});

test('leaving the loop cancels the call, and does not finish the stream', async () => {
  const stream = noteGuard.stream();
  const { signal } = stream;
  const source = ReadableStream.from(splitChunks(JSON.stringify(fixtures.valid_value), 8));
  for await (const value of stream.consume(source)) if (value.title) break;
  assert.deepEqual([signal.aborted, stream.result, stream.finish().code], [true, null, 'truncated']);
});

test('an error that is not a failed call propagates', async () => {
  const error = new RangeError('a bug in the host');
  await assert.rejects(Array.fromAsync(noteGuard.stream().consume(Promise.reject(error))), error);
  await assert.rejects(Array.fromAsync(noteGuard.stream().consume({})), /the source must be an iterable/);
  assert.throws(() => [...noteGuard.stream().consume(new ReadableStream())], /for await/);
  assert.throws(() => noteGuard.stream().feed(undefined), /the chunk must be a string or a Uint8Array/);
  assert.throws(() => noteGuard.stream({ invoices: [] }), /unknown key "invoices"/);
});

test('a finished stream keeps its result, is counted once, and takes no more input', () => {
  const counters = new Counters();
  const stream = noteGuard.stream({ record: { counters } });
  stream.feed(JSON.stringify(fixtures.valid_value));
  assert.equal(stream.finish(), stream.finish());
  assert.match(counters.prometheus(), /outcome="accepted".*\} 1$/m);
  assert.throws(() => stream.feed(' '), GatelangError);
});

test('`fail`, `tool` and `startsInReasoning` reach the stream', () => {
  const failed = noteGuard.stream();
  failed.fail(503);
  assert.deepEqual([failed.abortCode, failed.finish().code], ['server_error', 'server_error']);

  const call = noteGuard.stream({ tool: 'other_tool' });
  for (const event of makeEvents('anthropic', 'tool', fixtures.valid_value)) call.feedEvent(JSON.stringify(event));
  assert.deepEqual([call.value, call.finish().code], [null, 'no_tool_call']);

  const reasoning = compileGuard('{ n: int }').stream({ startsInReasoning: true });
  assert.deepEqual(reasoning.feed('My draft is {"n": 1}.'), []);
  reasoning.feed('</think>{"n": 2}');
  assert.deepEqual(reasoning.finish().value, { n: 2 });
});

test('a host function can use another stream, but not its own', () => {
  let useStream;
  const functions = { probe: { parameters: ['int'], returns: 'bool', call: () => (useStream(), true) } };
  const guard = compileGuard('[{ n: int, rule probed: probe(n) }]', { functions });
  const text = '[{"n":1},{"n":2}]';
  useStream = () => noteGuard.stream().feed('{"title": "Pin');
  assertStreamMatchesCheck(guard, text, splitChunks(text, 12));

  const stream = guard.stream();
  useStream = () => stream.finish();
  stream.feed(text);
  assert.match(stream.finish().findings[0].message, /cannot use the stream that called it/);
});

test('a streamed result has its formulas', () => {
  const stream = compileGuard('{ total: formula over Inputs }', {}, 'type Inputs { x: number }').stream();
  stream.feed('{"total": "x * 2"}');
  assert.equal(stream.finish().formulas.total.evaluate({ x: 4 }), 8);
});

test("a streamed call runs its schema's own validation", () => {
  const parameters = z.looseObject({ minutes: z.int() }).refine(({ minutes }) => minutes < 10);
  const stream = new Tools([{ name: 'save_note', parameters }]).stream();
  Array.from(stream.consume(makeEvents('openai_chat', 'tool', fixtures.valid_value)));
  assert.deepEqual([stream.result.calls[0].result.code, stream.value[0].arguments], ['model_validation', null]);
});

test('the examples in docs/node-streaming.md print their documented output', async (t) => {
  const makeReply = (kind, value) => ({ api: 'openai_chat', events: makeEvents('openai_chat', kind, value) });
  const { url } = await startStreamServer(t, [
    makeReply('text', fixtures.valid_value),
    makeReply('tool', fixtures.valid_value),
    makeReply('text', fixtures.junk_value),
    makeReply('text', fixtures.valid_value),
  ]);
  await assertExamplesMatch('docs/node-streaming.md', {
    env: { ...process.env, OPENAI_API_KEY: 'mock', OPENAI_BASE_URL: url },
  });
});

test('withdrawn text clears its abort, and a later failure sets another', () => {
  const stream = compile('guard count v1 { output { count: int in 1..3 } }').guard().stream();
  const feedStep = (text) => {
    stream.feedEvent({ type: 'start-step' });
    stream.feedEvent({ type: 'text-delta', id: '0', text });
    const abort = [stream.shouldAbort, stream.abortGate, stream.abortCode];
    stream.feedEvent({ type: 'tool-call', toolCallId: 'call', toolName: 'search', input: {} });
    stream.feedEvent({ type: 'finish-step', finishReason: 'tool-calls' });
    return abort;
  };
  assert.deepEqual(feedStep('{"count": 9}'), [true, 'schema', 'out_of_range']);
  assert.deepEqual(feedStep('{"count": 2}'), [false, null, null]);
  assert.deepEqual(feedStep('{"count": true}'), [true, 'schema', 'wrong_type']);
});
