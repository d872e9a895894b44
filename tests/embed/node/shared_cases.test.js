'use strict';

// Inputs that must not release a wrong value. The Python package runs the same table.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Schema, Tools, compile, fromSchema } = require('gatelang');
const { compileGuard } = require('./support');
const cases = require('../../data/binding_cases.json');

function runCase({ tools, schema, rules, imports, answer, given }) {
  if (tools) return new Tools(tools).check(tools[0].name, answer);
  const compiled = schema ? fromSchema(schema) : compile(rules, { readImport: (path) => imports[path] });
  return compiled.guard().check(answer, { given });
}

for (const { name, error, expected, ...inputs } of cases) {
  test(name, () => {
    if (error) return assert.throws(() => runCase(inputs), { message: new RegExp(error) });
    const result = runCase(inputs);
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, result[key]])), expected);
  });
}

test('UTF-16 input names the encoding', () => {
  const guard = compileGuard('{ n: int, next = n + (step ?? 1) }', {}, 'given step?: int');
  const encoded = Buffer.from('\ufeff{"n": 1}', 'utf16le');
  assert.match(guard.check(encoded).findings[0].message, /UTF-16/);
  assert.match(guard.checkResponse(encoded).findings[0].message, /UTF-16/);
  assert.throws(() => guard.check('{"n": 1}', { given: encoded }), /UTF-16/);
  assert.throws(() => new Tools(encoded), /UTF-16/);
  assert.throws(() => Schema.compile(encoded), /UTF-16/);
  assert.throws(() => compile(encoded), /UTF-16/);
});
