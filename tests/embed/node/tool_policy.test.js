'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { GivenError, RuleError, Tools, compile, fromSchema } = require('gatelang');
const { z } = require('zod');

const POLICY = `
given orders: [{ id: string, total: number }]
given contacts: [email]
given earlier_calls: [{ name: string, arguments: { amount?: number } }]

guard refund v1 {
  output {
    order_id: ref orders by id as order
    amount: number
    rule within_total: amount + sum(earlier_calls, call => call.arguments.amount ?? 0) <= order.total
    rule small_refund: amount <= 100 else escalate
  }
}

guard send_email v1 { output { to: [ref contacts] size 1.. } }`;

const rules = compile(POLICY);
const given = { orders: [{ id: 'A1', total: 150 }], contacts: ['ann@example.com'] };
const refundSchema = z.object({ order_id: z.string(), amount: z.number().refine(Number.isInteger, 'no cents') });
const definitions = [
  { name: 'refund', input_schema: refundSchema },
  { name: 'send_email', input_schema: z.object({ to: z.array(z.string()) }) },
];
const tools = new Tools(definitions, { rules });

const makeRefundResponse = (...amounts) => ({
  type: 'message',
  role: 'assistant',
  stop_reason: 'tool_use',
  content: amounts.map((amount, index) => ({
    type: 'tool_use',
    id: `call_${index}`,
    name: 'refund',
    input: { order_id: 'A1', amount },
  })),
});
const checkRefunds = (amounts, data = given) =>
  tools.checkResponse(makeRefundResponse(...amounts), { given: data }).calls.map(({ result }) => result.code);

test('each tool is checked by its guard, with the given data', () => {
  assert.equal(tools.check('refund', { order_id: 'A1', amount: 20 }, { given }).outcome, 'accepted');
  assert.equal(tools.check('refund', { order_id: 'A1', amount: 120 }, { given }).outcome, 'escalated');
  assert.equal(tools.check('refund', { order_id: 'B2', amount: 20 }, { given }).outcome, 'rejected');
  assert.equal(tools.check('send_email', { to: ['ann@example.com'] }, { given }).outcome, 'accepted');
  assert.equal(tools.check('send_email', { to: ['bob@example.com'] }, { given }).outcome, 'rejected');
});

test('a limit covers the earlier calls of the response and of the host', () => {
  assert.deepEqual(checkRefunds([80, 80, 70]), [null, 'within_total', null]);
  const earlier_calls = [{ name: 'refund', arguments: { amount: 100 } }];
  assert.deepEqual(checkRefunds([60, 50], { ...given, earlier_calls }), ['within_total', null]);
});

test('a call that Zod refuses is not escalated, and is not an earlier call', () => {
  const result = tools.check('refund', { order_id: 'A1', amount: 120.5 }, { given });
  assert.deepEqual([result.outcome, result.code, result.value], ['rejected', 'model_validation', null]);
  assert.equal(result.posture, undefined);
  assert.deepEqual(checkRefunds([90.5, 90]), ['model_validation', null]);
});

test('given data may be text, prepared by one guard, or hold members that no guard reads', () => {
  const prepared = rules.guard('send_email').prepare(given);
  const preparedText = rules.guard('send_email').prepare(JSON.stringify(given));
  for (const data of [JSON.stringify(given), prepared, preparedText, { ...given, connection: new Map() }])
    assert.deepEqual(checkRefunds([80, 80], data), [null, 'within_total']);
});

test('missing data, a misspelt option and a guard that names no tool are errors', () => {
  const values = { order_id: 'A1', amount: 20 };
  assert.throws(() => tools.check('refund', values), GivenError);
  assert.throws(() => tools.check('refund', values, { given: { ...given, earlier_call: [] } }), GivenError);
  assert.throws(() => tools.check('refund', values, given), /unknown key "orders"/);
  assert.throws(() => new Tools(definitions.slice(0, 1), { rules }), RuleError);
  assert.throws(() => new Tools(definitions, { rules: POLICY }), /rules must be an instance of Rules/);
});

test('a policy calls host functions', () => {
  const functions = { is_open: { parameters: ['string'], returns: 'bool', call: (id) => id === 'A1' } };
  const source = 'guard refund v1 { output { order_id: string, rule open: is_open(order_id) } }';
  const checker = new Tools(definitions, { rules: compile(source, { functions }) });
  assert.equal(checker.check('refund', { order_id: 'A1', amount: 1 }).ok, true);
  assert.equal(checker.check('refund', { order_id: 'B2', amount: 1 }).code, 'open');
});

test('a policy from a Zod schema keeps its refinements', () => {
  const checker = new Tools([{ name: 'refund', input_schema: z.toJSONSchema(refundSchema) }], {
    rules: fromSchema(refundSchema, { name: 'refund' }),
  });
  assert.equal(checker.check('refund', { order_id: 'A1', amount: 1 }).ok, true);
  assert.equal(checker.check('refund', { order_id: 'A1', amount: 1.5 }).code, 'model_validation');
});

test('exported definitions have the real ids, and work with their rules', () => {
  const { tools: exported, local } = rules.exportTools({ target: 'anthropic', given });
  assert.deepEqual(exported[0].input_schema.properties.order_id.enum, ['A1']);
  assert.ok(local.some(({ path }) => path.startsWith('refund')));
  const checker = new Tools(exported, { rules });
  assert.deepEqual(checker.names, ['refund', 'send_email']);
  assert.equal(checker.check('refund', { order_id: 'A1', amount: 120 }, { given }).code, 'small_refund');
});
