'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Output, generateText } = require('ai');
const { GivenError, Ladder, Tools, compile, fromSchema } = require('gatelang');
const { z } = require('zod');
const { startModel } = require('./ai_support');
const { compileGuard } = require('./support');

const validate = (schema, ...values) => schema['~standard'].validate(...values);
const Range = z
  .object({ low: z.number(), high: z.number() })
  .refine(({ low, high }) => low <= high, { path: ['high'], message: 'high is below low' });

test('a guard validates a value, with repairs and with paths', () => {
  const guard = compileGuard('{ rows: [{ "unit price": int }] }');
  assert.deepEqual(validate(guard, { rows: [{ 'unit price': '3' }] }), { value: { rows: [{ 'unit price': 3 }] } });
  assert.deepEqual(validate(guard, { rows: [{ 'unit price': 'x' }] }).issues[0].path, ['rows', 0, 'unit price']);
  for (const value of [undefined, NaN, new Map(), null]) assert.equal(validate(guard, value).issues.length, 1);
});

test('a string is a value, for a JSON guard and for a free-text guard', () => {
  for (const guard of [compileGuard('string'), compileGuard('text')]) {
    assert.deepEqual(validate(guard, '"5" apples'), { value: '"5" apples' });
    assert.equal(guard['~standard'].jsonSchema.input({ target: 'draft-07' }).type, 'string');
    assert.equal(validate(guard, {}).issues.length, 1);
  }
});

test('an escalated value has issues', () => {
  assert.match(validate(compileGuard('{ n: int, rule small: n < 9 else escalate }'), { n: 10 }).issues[0].message, /9/);
});

test('given data is bound, or passed as libraryOptions', () => {
  const guard = compileGuard('{ id: ref ids }', {}, 'given ids: [string]');
  const bound = guard.toStandardSchema({ given: { ids: ['a', 'b'] } });
  assert.deepEqual(validate(bound, { id: 'a' }), { value: { id: 'a' } });
  assert.deepEqual(validate(bound, { id: 'a' }, { libraryOptions: { given: { ids: ['c'] } } }).issues[0].path, ['id']);
  assert.throws(() => validate(guard, { id: 'a' }), GivenError);
  const { input, output } = bound['~standard'].jsonSchema;
  assert.deepEqual(input({ target: 'draft-2020-12' }).properties.id.enum, ['a', 'b']);
  assert.match(input({ target: 'draft-07' }).$schema, /draft-07/);
  assert.throws(() => input({ target: 'openapi-3.0' }), /not "openapi-3.0"/);
  assert.throws(() => output({ target: 'draft-07' }), TypeError);
  const tuple = fromSchema(z.tuple([z.string()], z.number())).guard();
  assert.throws(() => tuple['~standard'].jsonSchema.input({ target: 'draft-07' }), /prefixItems/);
});

test('the AI SDK takes a guard as a schema', async (t) => {
  const { settings, requests } = await startModel(t, ['{"n": 10}', '{"n": "3"}']);
  const request = { ...settings, output: Output.object({ schema: compileGuard('{ n: int in 1..9 }') }), prompt: 'Go.' };
  await assert.rejects(generateText(request), (error) => error.cause.message.includes('expected 1 to 9'));
  assert.deepEqual((await generateText(request)).output, { n: 3 });
  assert.equal(requests[0].response_format.json_schema.schema.properties.n.maximum, 9);
});

test("a refinement's failure is feedback, and the corrected answer is released", async () => {
  const guard = fromSchema(Range).guard();
  const { gate, code, value, findings } = guard.check('{"low": 2, "high": 1}');
  assert.deepEqual([gate, code, value, findings[0].path], ['schema', 'model_validation', null, '$.high']);
  const ladder = new Ladder(guard, { plan: { steps: [{ tier: 'small', model: 'm', correct: 1 }] } });
  const { result } = await ladder.run(
    ({ correction }) => `{"low": 2, "high": "${correction?.includes('high is below low') ? 3 : 1}"}`,
  );
  assert.deepEqual(result.value, { low: 2, high: 3 });
});

test('undeclared keys are released only where the schema keeps them', () => {
  const check = (schema, value) => fromSchema(schema).guard().check(JSON.stringify(value)).value;
  const row = { low: 1, high: 2 };
  assert.deepEqual(check(z.object({ rows: z.array(Range) }), { rows: [{ ...row, admin: true }] }), { rows: [row] });
  assert.deepEqual(check(z.looseObject({ low: z.number() }), row), row);
  const Low = z.object({ low: z.number() }).meta({ id: 'Low' });
  assert.deepEqual(check(z.intersection(Low, z.object({ high: z.number() })), row), row);
});

test("any vendor's schema is accepted, also a function", () => {
  const schema = Object.assign(() => {}, {
    '~standard': {
      version: 1,
      vendor: 'other',
      jsonSchema: { input: () => ({ type: 'array', items: { type: 'integer' } }) },
      validate: (value) => (value[0] % 2 ? { issues: [{ message: 'odd', path: [{ key: 0 }] }] } : { value }),
    },
  });
  const guard = fromSchema(schema).guard();
  assert.deepEqual([guard.check('[2]').value, guard.check('[1]').findings[0].path], [[2], '$[0]']);
});

test('validation that throws or is asynchronous releases nothing', () => {
  for (const refinement of [async () => true, () => assert.fail('broken')]) {
    const { code, value } = fromSchema(z.object({}).refine(refinement)).guard().check('{}');
    assert.deepEqual([code, value], ['host_function', null]);
  }
});

test('a tool is validated by its Standard Schema in every definition format', () => {
  const definition = { type: 'function', name: 'span', parameters: Range };
  for (const [definitions, name = 'span'] of [
    [{ name: 'span', input_schema: Range }],
    [{ tools: [{ type: 'function', function: { name: 'span', parameters: Range } }] }],
    [{ toolConfig: { tools: [{ toolSpec: { name: 'span', inputSchema: { json: Range } } }] } }],
    [[{ functionDeclarations: [{ name: 'span', parametersJsonSchema: Range }] }]],
    [[{ type: 'namespace', name: 'math', tools: [definition] }], 'math.span'],
  ]) {
    const tools = new Tools(definitions);
    assert.deepEqual(tools.check(name, { low: 1, high: '2' }).value, { low: 1, high: 2 });
    assert.equal(tools.check(name, { low: 2, high: 1 }).code, 'model_validation');
  }
});

test('a call that its schema refuses is not escalated', () => {
  const rules = compile('guard span v1 { output { low: number, rule small: low < 5 else escalate } }');
  const tools = new Tools({ name: 'span', input_schema: Range }, { rules });
  assert.equal(tools.check('span', { low: 7, high: 8 }).outcome, 'escalated');
  assert.equal(tools.check('span', { low: 7, high: 1 }).outcome, 'rejected');
});
