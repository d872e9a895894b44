'use strict';

// Values round-trip through the addon unchanged.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { GivenError, HugeNumber, Schema, stringify } = require('gatelang');
const { compileGuard, runProcess } = require('./support');

const anySchema = Schema.compile(true);
const parseValue = (json) => anySchema.validate(json).value;
const echo = compileGuard('{ copy = data }', {}, 'given data: any');

test('numbers', () => {
  const table = [
    ['-2147483648', -(2 ** 31)],
    ['2147483648', 2 ** 31],
    ['9007199254740991', 2 ** 53 - 1],
    ['9007199254740992', 2n ** 53n],
    ['-9007199254740993', -(2n ** 53n) - 1n],
    ['9007199254740993.00', 2n ** 53n + 1n],
    ['123456789012345678901234567890', 123456789012345678901234567890n],
    ['-1234567890123456789012345678900e-2', -12345678901234567890123456789n],
    ['1.5E+30', 15n * 10n ** 29n],
    ['9'.repeat(400), 10n ** 400n - 1n],
    ['0.1', 0.1],
    ['2.2250738585072014e-308', 2.2250738585072014e-308],
    ['1e-999999999', 0],
  ];
  for (const [json, value] of table) assert.equal(parseValue(json), value, json);
});

test('a number that is too large for a BigInt keeps its text', () => {
  for (const json of ['1e999999999', '7'.repeat(20_000)]) {
    const huge = parseValue(json);
    assert.ok(huge instanceof HugeNumber);
    assert.equal(stringify([huge]).replace('+', ''), `[${json}]`);
    assert.throws(() => huge * 2, RangeError);
  }
});

test('a BigInt passes through given data and JSON', () => {
  const result = echo.check('{}', { given: { data: [2n ** 64n + 1n] } });
  assert.deepEqual(result.value.copy, [2n ** 64n + 1n]);
  assert.match(JSON.stringify(result), /"copy":\["18446744073709551617"\]/);
  assert.match(stringify(result), /"copy":\[18446744073709551617\]/);
});

test('keys of Object.prototype stay data', () => {
  const many = Array.from({ length: 100 }, (_, index) => `"k${index}":${index},`).join('');
  for (const others of ['', many]) {
    const json = `{${others}"__proto__":{"admin":true},"constructor":1,"toJSON":2,"a\\"]: }":3}`;
    assert.deepEqual(parseValue(json), JSON.parse(json));
    assert.equal(parseValue(json).admin, undefined);
    assert.equal(JSON.stringify(anySchema.validate(json)).includes(json), true);
    assert.deepEqual(echo.check('{}', { given: { data: JSON.parse(json) } }).value.copy, JSON.parse(json));
  }
});

test('every code point, at every offset in a SIMD block', () => {
  const all = Array.from({ length: 0x110000 }, (_, index) => String.fromCodePoint(index)).filter((text) =>
    text.isWellFormed(),
  );
  const texts = [all.join('')];
  for (const character of '\0"\\\x7f\x80ÿĀ€😀') {
    for (let index = 0; index < 70; index++) texts.push('a'.repeat(index) + character + 'b'.repeat(index % 35));
  }
  assert.deepEqual(parseValue(JSON.stringify(texts)), texts);
  assert.deepEqual(parseValue(Buffer.from(JSON.stringify(texts))), texts);
  assert.deepEqual(echo.check('{}', { given: { data: texts } }).value.copy, texts);
});

test('strings sliced from the answer equal strings copied through the tape', () => {
  const guard = compileGuard('{ texts: [string], last = "${texts[0]}!" }');
  const texts = [
    'plain',
    'é',
    '取扱注意 😀 after',
    'a "quoted" 😀',
    Array.from({ length: 2000 }, (_, index) => index).join(' '),
    '—end—',
  ];
  for (let count = 1; count <= texts.length; count++) {
    const answer = `Voilà 😀: ${JSON.stringify({ texts: texts.slice(0, count) })} — done`;
    assert.deepEqual(guard.check(answer), guard.check(Buffer.from(answer)));
    assert.deepEqual(guard.check(answer).value.texts, texts.slice(0, count));
  }
});

test('packed given data is equivalent to its JSON', () => {
  let seed = 1;
  const pick = (choices) => choices[(seed = (seed * 48271) % 2147483647) % choices.length];
  const leaves = [null, true, false, 0, -1, 2 ** 31, 0.1, 1e21, 5e-324, '', 'id', 'é😀'];
  const makeList = (depth) => Array.from({ length: pick([0, 1, 3, 12]) }, () => makeValue(depth - 1));
  const makeRecord = (depth) =>
    Object.fromEntries(makeList(depth).map((value) => [pick([...'abcdefghijklé', '']), value]));
  const makeValue = (depth) =>
    depth === 0 ? pick(leaves) : pick([makeList, makeRecord, makeRecord, () => pick(leaves)])(depth);
  for (let round = 0; round < 200; round++) {
    const given = { data: [makeValue(5)] };
    assert.deepEqual(echo.check('{}', { given }), echo.check('{}', { given: JSON.stringify(given) }));
  }
});

test('a lone surrogate is rejected, never replaced', () => {
  for (const text of ['a\ud83d', '\ude00a', '\ude00\ud83d']) {
    assert.equal(compileGuard('{ name: string }').check(`{"name": "${text}"}`).code, 'malformed');
    assert.throws(() => echo.check('{}', { given: { data: text } }), GivenError);
  }
});

test('more shapes and cells than the addon caches', () => {
  const rows = Array.from({ length: 30_000 }, (_, index) => ({
    [`a${index % 100}`]: index / 4,
    [`b${index % 97}`]: [null, true],
  }));
  assert.deepEqual(parseValue(JSON.stringify(rows)), rows);
  assert.deepEqual(parseValue('{"fresh": {}}'), { fresh: {} });
});

test('given data that is not JSON is an error with its path', () => {
  const cycle = {};
  cycle.self = cycle;
  const table = [
    [[1, NaN], /^given\.data\[1\]: NaN is not/],
    [{ 'a b': new Map() }, /^given\.data\["a b"\]: Map is not/],
    [Promise.resolve(), /Promise is not/],
    [[undefined], /undefined is not/],
    [() => {}, /function is not/],
    [cycle, /contains itself, or is nested more than 256 deep/],
  ];
  for (const [data, message] of table) {
    assert.throws(() => echo.check('{}', { given: { data } }), { name: 'GivenError', message });
  }
});

test('given data may have toJSON, getters, classes and undefined members', () => {
  const data = {
    gone: undefined,
    when: new Date(0),
    row: Object.assign(Object.create({ inherited: 1 }), { own: 2 }),
    get nested() {
      return echo.check('{}', { given: { data: 'inner' } }).value.copy;
    },
  };
  const expected = { when: '1970-01-01T00:00:00.000Z', row: { own: 2 }, nested: 'inner' };
  assert.deepEqual(echo.check('{}', { given: { data } }).value.copy, expected);
});

test('it works where code generation is forbidden', async () => {
  const code = `JSON.stringify(require('gatelang').Schema.compile(true).validate('{"__proto__": {"a": 1}}').value)`;
  const { stdout } = await runProcess(process.execPath, ['--disallow-code-generation-from-strings', '-p', code]);
  assert.equal(stdout, '{"__proto__":{"a":1}}\n');
});
