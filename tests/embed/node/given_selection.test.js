'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Ladder, compile } = require('gatelang');
const { compileGuard } = require('./support');

const rules = compile(`
type Row { id: int, banned?: bool, children?: [Row] }
given rows: [Row]
given limit?: int
guard echo v1 { output { copy = rows } }
guard limited v1 { output { count = len(rows) + (limit ?? 0) } }`);
const echo = rules.guard('echo');

class Row {
  constructor(members) {
    Object.assign(this, members);
  }
}

for (const [name, makeRow] of [
  ['plain objects', (members) => members],
  ['instances of a class', (members) => new Row(members)],
]) {
  test(`unused members of ${name} are not read`, async () => {
    const child = makeRow({ id: 2, cache: new Map() });
    Object.defineProperty(child, 'remote', { enumerable: true, get: () => assert.fail('an unused member was read') });
    const given = { rows: [makeRow({ close() {}, id: 1, children: [child] })], limit: NaN };
    given.parent = given;
    const expected = { copy: [{ id: 1, children: [{ id: 2 }] }] };
    assert.deepEqual(echo.check('{}', { given }).value, expected);
    assert.deepEqual(echo.check('{}', { given: echo.prepare(given) }).value, expected);
    assert.equal(echo.exportSchema({ given }).schema.type, 'object');
    const ladder = new Ladder(echo, { plan: { steps: [{ tier: 'small', model: 'small-1' }] } });
    assert.deepEqual((await ladder.run(() => '{}', { given })).result.value, expected);
  });

  test(`a misspelt key of ${name} is still reported`, () => {
    const check = (given) => () => rules.guard('limited').check('{}', { given });
    assert.throws(check(makeRow({ rows: [], Limit: new Map() })), { name: 'GivenError', message: /limit/ });
    assert.throws(check({ rows: [makeRow({ id: 1, Banned: true })] }), { name: 'GivenError', message: /banned/ });
  });
}

test('prepared data works with a guard that reads more members', () => {
  const given = { rows: [{ id: 1 }], limit: 10 };
  const prepared = echo.prepare(echo.prepare(given));
  assert.deepEqual(rules.guard('limited').check('{}', { given: prepared }).value, { count: 11 });
  given.rows.length = 0;
  assert.deepEqual(echo.check('{}', { given: prepared }).value, { copy: [{ id: 1 }] });
});

test('selected data gives the same result as JSON text', () => {
  const given = { data: { kind: 'y', a: { b: 1, é: 2 }, total: 9 } };
  for (const type of [
    '{ a: any }',
    '{ a?: { b: int } } strict',
    '{ z?: int, kind: string }',
    '{ kind: "x", c: [int] } | { kind: "y", a: { b: int } }',
    '{ kind: string, a: { b: int }, total = a.b + 1 }',
  ]) {
    const guard = compileGuard('{ copy = data }', {}, `given data: ${type}`);
    const getOutcome = (data) => {
      try {
        return guard.check('{}', { given: data });
      } catch (error) {
        return error.message;
      }
    };
    assert.deepEqual(getOutcome(given), getOutcome(JSON.stringify(given)));
    assert.deepEqual(getOutcome(new Row(given)), getOutcome(JSON.stringify(given)));
  }
});
