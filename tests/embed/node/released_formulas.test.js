'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { FormulaError, Ladder } = require('gatelang');
const { compileGuard, makeCompletion } = require('./support');

const form = compileGuard(
  '{ fields: [Input], outputs: [{ id: string, expression: formula over fields by id typed type defines id }] }',
  {},
  'type Input { id: string, type: "number" | "text", default?: number, max?: number }',
);
const spec = JSON.stringify({
  fields: [
    { id: 'bill', type: 'number' },
    { id: 'percent', type: 'number', default: 10, max: 50 },
  ],
  outputs: [
    { id: 'tip', expression: 'bill * percent / 100' },
    { id: 'total', expression: 'bill + tip' },
  ],
});

test('formulas are named and apply the form', () => {
  const result = form.check(spec);
  assert.deepEqual(Object.keys(result.formulas), ['tip', 'total']);
  assert.deepEqual(
    { ...result.formulas.total },
    { name: 'total', path: '$.outputs[1].expression', text: 'bill + tip', inputs: { bill: 'number', percent: 'number' }, calls: null },
  );
  assert.equal(result.formulas.total.evaluate({ bill: '40' }), 44);
  assert.equal(result.formulas, result.formulas);
  assert.ok(!('formulas' in JSON.parse(JSON.stringify(result))));
});

test('tryEvaluate returns the value or the failure', () => {
  const { total } = form.checkResponse(makeCompletion(spec)).formulas;
  assert.deepEqual(total.tryEvaluate({ bill: 40, percent: 50 }), { ok: true, value: 60 });
  for (const inputs of [{ bill: 40, percent: 51 }, { bill: NaN }]) {
    const { ok, code } = total.tryEvaluate(inputs);
    assert.deepEqual([ok, code], [false, 'bad_input']);
    assert.throws(() => total.evaluate(inputs), FormulaError);
  }
});

test('a rejected result and a guard without formulas have none', () => {
  assert.deepEqual(form.check('{}').formulas, {});
  assert.deepEqual(compileGuard('int').check('1').formulas, {});
});

test('the results of a climb have formulas', () => {
  const climb = new Ladder(form, { plan: { steps: [{ tier: 'a', model: 'm' }] } }).climb();
  climb.next();
  assert.equal(climb.answer(spec).formulas.tip.evaluate({ bill: 40 }), 4);
  assert.equal(climb.result().formulas.tip.evaluate({ bill: 50 }), 5);
});
