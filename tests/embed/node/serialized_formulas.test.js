'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Formula } = require('gatelang/formula');
const { compileGuard } = require('./support');

const transfer = (formula, options) => Formula.fromJSON(JSON.parse(JSON.stringify(formula)), options);

const { formulas } = compileGuard('Form', { limits: { formula_steps: 50_000 } }, 'import "std/forms"').check(`{
  "fields": [
    {"id": "bill", "label": "Bill", "type": "number", "min": 0.10000000000000000001},
    {"id": "percent", "label": "Tip", "type": "select", "options": [10, 15], "default": 15},
    {"id": "at", "label": "Time", "type": "time", "optional": true}],
  "outputs": [
    {"id": "tip", "label": "Tip", "expression": "bill * percent / 100"},
    {"id": "label", "label": "Label", "expression": "at ?? 'now'"},
    {"id": "total", "label": "Total", "expression": "bill + tip"},
    {"id": "bar", "label": "Bar", "expression": "len(repeat('#', min(floor(total) - 100, 0) < 0 ? 1 : floor(total)))"}]}`);

test('a transferred formula has the form, the earlier formulas and the limits of the released one', () => {
  const outcomes = new Set();
  for (const released of Object.values(formulas)) {
    const copy = transfer(released);
    assert.deepEqual(copy.toJSON(), released.toJSON());
    for (const inputs of [{ bill: '80' }, { bill: 0.1 }, { bill: 1, percent: 12 }, { bill: 8e5, at: "25:00" }]) {
      const evaluation = copy.tryEvaluate(inputs);
      assert.deepEqual(evaluation, released.tryEvaluate(inputs));
      outcomes.add(evaluation.code ?? 'ok');
    }
  }
  assert.deepEqual(outcomes, new Set(['ok', 'bad_input', 'steps']));
  assert.equal(Formula.fromJSON(JSON.stringify(formulas.total)).evaluate({ bill: '80' }), 92);
});

test('the fields of a record keep their types', () => {
  const declarations = 'type Line { due: date, tags: [string] }\ntype Order { first: Line, prices: { [string]: number } }';
  const guard = compileGuard('{ f: formula over Order returns int }', {}, declarations);
  const { f } = guard.check('{"f": "first.due - date(\\"2024-01-01\\") + len(first.tags)"}').formulas;
  assert.equal(transfer(f).evaluate({ first: { due: '2024-01-31', tags: ['a'] } }), 31);
});

test('only the released functions can be called, and the page supplies those that are not standard', () => {
  const declarations = 'fn twice(x: number): number = 2 * x\nset Allowed { twice, abs }\ntype Inputs { a: number }';
  const guard = compileGuard('{ f: formula over Inputs calls Allowed }', {}, declarations);
  const json = guard.check('{"f": "twice(abs(a))"}').formulas.f.toJSON();
  assert.throws(() => Formula.fromJSON(json), { code: 'unknown_function' });
  const functions = { twice: { parameters: ['number'], returns: 'number', call: (x) => 2 * x } };
  assert.equal(Formula.fromJSON(json, { functions }).evaluate({ a: -2 }), 4);
  assert.throws(() => Formula.fromJSON({ ...json, text: 'sqrt(a)' }), { code: 'unknown_function' });
});

test('malformed JSON names the member', () => {
  const json = formulas.total.toJSON();
  const replaceInContract = (from, to) => ({ ...json, contract: json.contract.replace(from, to) });
  for (const [malformed, message] of [
    ['{', /not valid JSON/],
    [{ text: 'a' }, /`contract`/],
    [replaceInContract('"version":1', '"version":2'), /`version`/],
    [replaceInContract('"type":"number"', '"type":"real"'), /`type`/],
    [replaceInContract('"max":null', '"max":"9"'), /`max`/],
    [replaceInContract('"default":15', '"default":16'), /`default`/],
  ])
    assert.throws(() => Formula.fromJSON(malformed), { code: 'bad_input', message });
});
