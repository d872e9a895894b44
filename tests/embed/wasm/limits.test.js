'use strict';

// Sizes that overflow 32 bits, deep nesting and exhausted memory give the addon's result or an error, and never trap.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { addon, formulasOnly, wasm } = require('./backends');

const compileGuard = (gatelang, output, options) =>
  gatelang.compile(`guard g v1 { output ${output} }`, options).guard();
const nest = (depth) => '['.repeat(depth) + ']'.repeat(depth);
const UNLIMITED = Number.MAX_SAFE_INTEGER;

function checkOnBoth(output, answer, options) {
  const [actual, expected] = [wasm, addon].map((gatelang) => compileGuard(gatelang, output, options).check(answer));
  assert.equal(wasm.stringify({ ...actual }), addon.stringify({ ...expected }));
  return actual;
}

for (const text of [
  'repeat("ab", 2147483649)',
  'repeat("a", 4294967296)',
  'pad_start("a", 4294967298)',
  'range(4294967297)',
  'range(268435457)',
  'replace(repeat("a", 65536), "a", repeat("b", 65536))',
  'join(split(repeat("a,", 16384), ","), repeat("b", 262144))',
]) {
  test(`${text} exceeds a limit`, () => {
    const [expected, ...others] = [addon, wasm, formulasOnly].map(({ Formula }) => new Formula(text).tryEvaluate());
    assert.match(expected.code, /^(memory|steps)$/);
    assert.deepEqual(others, [expected, expected]);
  });
}

test('a limit above 2^32 is not truncated', () => {
  const limits = { answer_bytes: 2 ** 32 + 1, steps: 2 ** 32, steps_per_byte: 0, memory: 2 ** 32, memory_per_byte: 0 };
  assert.equal(checkOnBoth('{ n: int, text = repeat("x", n) }', '{"n": 100000}', { limits }).ok, true);
});

test('the deepest permitted answer, rule and formula run', () => {
  assert.equal(checkOnBoth('any', nest(128)).ok, true);
  assert.equal(checkOnBoth('any', nest(129)).gate, 'limit');
  assert.equal(checkOnBoth(`${'['.repeat(120)}int${']'.repeat(120)}`, nest(120)).ok, true);
  assert.equal(new formulasOnly.Formula(`${'abs('.repeat(62)}-1${')'.repeat(62)}`).evaluate(), 1);
});

test('a stack overflow under raised limits is an error, after which the module still works', () => {
  const guard = compileGuard(wasm, 'any', { limits: { answer_depth: UNLIMITED } });
  for (let index = 0; index < 20; index++) assert.throws(() => guard.check(nest(1_000_000)), wasm.GatelangError);
  assert.deepEqual(guard.check('[[1]]').value, [[1]]);
});

test('exhausted memory is an error, after which the module still works', () => {
  const limits = { formula_memory: UNLIMITED, formula_steps: UNLIMITED };
  const formula = new wasm.Formula('len(repeat("a", n))', { n: 'int' }, { limits });
  assert.throws(() => formula.evaluate({ n: 3e9 }), { message: /memory/ });
  assert.equal(formula.evaluate({ n: 3 }), 3);
});

test('memory may grow during a host function, and under a large answer', () => {
  const inner = compileGuard(wasm, '[string]');
  const rows = Array.from({ length: 100_000 }, (_, index) => `é row ${index}`);
  const call = (text) => `${text} ${inner.check(JSON.stringify(rows)).value.at(-1)}`;
  const functions = { grow: { parameters: ['string'], returns: 'string', call } };
  const { value } = compileGuard(wasm, '{ a: string, b = grow(a) }', { functions }).check('{"a": "x"}');
  assert.deepEqual(value, { a: 'x', b: 'x é row 99999' });
  assert.deepEqual(inner.check(new TextEncoder().encode(JSON.stringify(rows))).value, rows);
});

test('handles are freed between tasks', async () => {
  const guard = wasm.compile('given text: any\nguard g v1 { output { copy = text } }').guard();
  const given = new TextEncoder().encode(JSON.stringify({ text: 'x'.repeat(4_000_000) }));
  const initialBytes = process.memoryUsage.rss();
  // The loop allocates 800 MB.
  for (let index = 0; index < 100; index++) {
    guard.prepare(given);
    await new Promise(setImmediate);
  }
  const growthBytes = process.memoryUsage.rss() - initialBytes;
  assert.ok(growthBytes < 300e6, `the process grew by ${growthBytes} bytes`);
});

test('SQL is a compile error that names the cause', () => {
  assert.throws(() => wasm.compile('given tables: string\nguard g v1 { output { query: sql over tables } }'), {
    name: 'RuleError',
    message: /has no SQLite/,
  });
});
