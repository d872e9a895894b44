'use strict';

// The binding generates readers, caches strings and packs `given` only for input that recurs or is plain. Each test
// repeats its input until those paths are taken, and compares them with a path that has none.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { GivenError, Schema, stringify } = require('gatelang');
const { compileGuard } = require('./support');

const REPEAT_COUNT = 150;
const echo = compileGuard('{ copy = data }', {}, 'given data: any');

test('generated readers equal JSON.parse, whatever the keys are', () => {
  const keys = ['__proto__', 'a"b', "'}; throw 1; ({'", '\\', '\u2028', '${x}', '', '0', 'é😀', 'toString', 'tape'];
  const values = [1, -0.5, 'text é😀 text', 'a\nb', null, true, [], [1, 'a', [2], { a: 1 }], {}, { b: [null] }];
  const schema = Schema.compile(true);
  const guard = compileGuard('any');
  for (let round = 0; round < REPEAT_COUNT; round++) {
    const text = JSON.stringify(Object.fromEntries(keys.map((key, index) => [key, values[(index + round) % 10]])));
    for (const { value } of [schema.validate(text), guard.check(text)]) {
      assert.deepEqual(value, JSON.parse(text));
      assert.equal(JSON.stringify(value), text);
    }
  }
});

test('keys that differ only after 16 bytes have different shapes', () => {
  const value = ['a', 'b', 'a'].map((ending) => ({ [`sixteen_byte_key${ending}`]: ending }));
  assert.deepEqual(compileGuard('any').check(JSON.stringify(value)).value, value);
});

test('cached strings stay correct while their slots are replaced', () => {
  for (let round = 0; round < 700; round++) {
    const prefix = 'é'.repeat(round % 16);
    const data = [...Array(40).fill(`${prefix}${round}`), `${prefix}${round - 16}`, `${prefix}${round}\0`, 'constant'];
    assert.deepEqual(echo.check('{}', { given: { data } }).value.copy, data);
  }
});

test('a repeated failure has the same plain result', () => {
  const guard = compileGuard('{ status: "new" | "paid", n: int in 1..9 }');
  for (const text of ['Here: {"status": "new", "n": "3"}', '{"status": "lost", "n": 3}', '{"status']) {
    const expected = JSON.parse(JSON.stringify(guard.check(text)));
    for (let round = 0; round < REPEAT_COUNT; round++) assert.deepEqual(structuredClone(guard.check(text)), expected);
  }
});

test('slices are correct when fields are reordered around non-ASCII text', () => {
  const guard = compileGuard('{ a: string, b: string, c: string }');
  const value = { c: 'Straße 😀 three', a: 'первый', b: 'plain' };
  assert.deepEqual(guard.check(`Voilà: ${JSON.stringify(value)}`).value, value);
});

test('packed given data equals its JSON, also beyond the shared block', () => {
  const guard = compileGuard('{ copy = rows }', {}, 'given rows: [{ id: string, price?: number, tags?: { [string]: string } }]');
  const texts = ['', 'plain', 'é', '😀', 'a😀b', '日本語'];
  for (const count of [20, 4000]) {
    const rows = Array.from({ length: count }, (_, index) => ({
      ...(index % 3 && { price: index / 4 }),
      id: `${texts[index % 6]}x${texts[index % 5]}`,
      unread: index,
      tags: { [`k${texts[index % 4]}`]: `x${texts[index % 6]}` },
    }));
    const result = guard.check('{}', { given: { rows } });
    assert.equal(result.value.copy.length, count);
    assert.deepEqual(result, guard.check('{}', { given: JSON.stringify({ rows }) }));
    assert.deepEqual(result, guard.check('{}', { given: guard.prepare({ rows }) }));
  }
});

test('generated row writers equal the JSON of the rows, whatever the keys are', () => {
  const oddKey = '"; throw 1; //\u2028';
  const fields = `id: string, ${JSON.stringify(oddKey)}?: number, note?: string, parts?: [Row]`;
  const guard = compileGuard('{ copy = rows }', {}, `type Row { ${fields} }\ngiven rows: [Row]`);
  const getOutcome = (given) => {
    try {
      return guard.check('{}', { given });
    } catch (error) {
      return error.message;
    }
  };
  const makeRows = (count) => Array.from({ length: count }, (_, index) => ({ id: `é${index}`, [oddKey]: index / 2 }));
  const samples = [
    [{ note: 'first', id: 'a', unread: 1, parts: [{ id: 'b', note: undefined }] }, ...makeRows(2)],
    [{ id: 'a', notes: 'misspelt' }],
    [{ id: 'a' }, null],
    [{ id: 'a', toJSON: () => ({ id: 'converted' }) }],
    [Object.assign(Object.create({ note: 'inherited' }), { id: 'a' })],
    [{ id: 7 }],
  ];
  for (let round = 0; round < 10; round++) {
    for (const rows of round < 9 ? samples : [...samples, makeRows(5000)])
      assert.deepEqual(getOutcome({ rows }), getOutcome(JSON.stringify({ rows })));
  }
});

test('plain data is written as data with a BigInt is', () => {
  const values = [-0, 1e21, 'é\ud83d"', null, [[], {}], { a: undefined, b: [true] }, JSON.parse('{"__proto__": 1}')];
  for (const value of values) assert.equal(`[[${stringify(value)},1]]`, stringify([[value, 1n]]));
  for (const value of [[undefined], { a: NaN }, { a: new Map() }, { a: Math }, { a() {} }])
    assert.throws(() => stringify(value), /is not JSON/);
});

test('two given strings cannot share a surrogate pair', () => {
  for (const data of [['a\ud83d', '\ude00b'], ['\ude00'], ['😀\ud83d'], ['\ud83d', '', '\ude00']])
    assert.throws(() => echo.check('{}', { given: { data } }), GivenError);
});

test('a getter in given data can run another check', () => {
  const data = {
    before: 'outer',
    get nested() {
      return echo.check('{}', { given: { data: ['inner', 1.5] } }).value.copy;
    },
    after: 2.5,
  };
  const expected = { before: 'outer', nested: ['inner', 1.5], after: 2.5 };
  assert.deepEqual(echo.check('{}', { given: { data } }).value.copy, expected);
});
