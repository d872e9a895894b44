'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const vm = require('node:vm');
const { jsonSchema } = require('ai');
const { Schema, Tools, fromSchema } = require('gatelang');
const { zodFunction, zodResponseFormat } = require('openai/helpers/zod');
const { z } = require('zod');
const { z: zod3 } = require('zod/v3');

const Count = z.object({ n: z.number().int().min(1) });
const compilers = [
  fromSchema,
  Schema.compile,
  (schema) => new Tools([{ name: 'save', input_schema: schema }]),
  (schema) => new Tools([{ type: 'function', function: { name: 'save', parameters: schema } }]),
];

test('an object that is not a JSON Schema is an error that says what to pass', () => {
  for (const [schema, message] of [
    [fromSchema({ type: 'object' }).guard(), /found a guard/],
    [zod3.object({ n: zod3.number() }), /a Zod schema without Standard JSON Schema/],
    [{ type: 'object', properties: { n: z.number() } }, /\.properties\.n: .* a zod schema; pass it as the whole schema/],
    [{ '~standard': { vendor: 'valibot' }, type: 'object' }, /a valibot schema/],
    [jsonSchema({ type: 'object' }), /its `jsonSchema` property/],
    [new (class Validator {})(), /an instance of Validator; pass a plain object/],
    [() => true, /a function/],
  ]) {
    for (const compile of compilers) assert.throws(() => compile(schema), { name: 'TypeError', message });
  }
  assert.throws(() => Schema.compile(Count), /a zod schema; .* convert it to JSON Schema/);
  assert.throws(() => new Tools([Count]), /a zod schema/);
});

test('a converted Zod schema is enforced', () => {
  const foreign = vm.runInNewContext(`(${JSON.stringify(z.toJSONSchema(Count))})`);
  for (const schema of [z.toJSONSchema(Count), zodResponseFormat(Count, 'count'), foreign]) {
    const guard = fromSchema(schema).guard();
    assert.deepEqual([guard.check('{"n": 1}').ok, guard.check('{"n": 0}').ok], [true, false]);
  }
  const tools = new Tools([zodFunction({ name: 'save', parameters: Count })]);
  assert.deepEqual([tools.check('save', { n: 1 }).ok, tools.check('save', { n: 0 }).ok], [true, false]);
});

test('an unusable definition fails only its own calls', () => {
  const tools = new Tools([
    { name: 'broken', input_schema: { $ref: '#/missing' } },
    { type: 'namespace', name: 'crm', tools: [{ type: 'function', name: 'ping', parameters: { type: 'object' } }] },
  ]);
  assert.match(tools.definitionError('broken'), /missing/);
  assert.equal(tools.check('broken', {}).code, 'bad_definition');
  assert.equal(tools.definitionError('crm.ping'), undefined);
  const call = { type: 'function_call', call_id: 'a', namespace: 'crm', name: 'ping', arguments: '{}' };
  const { ok, calls } = tools.checkResponse({ object: 'response', status: 'completed', output: [call] });
  assert.deepEqual([ok, calls[0].namespace, calls[0].name], [true, 'crm', 'ping']);
});
