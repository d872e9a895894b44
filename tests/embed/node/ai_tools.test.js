'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { generateText, isStepCount, streamText, tool } = require('ai');
const { compile } = require('gatelang');
const { guardTools } = require('gatelang/ai');
const { z } = require('zod');
const { startModel } = require('./ai_support');

const rules = compile(`
  given balance: number
  given earlier_calls: [{ name: string, arguments: { amount: number } }]
  guard refund v1 {
    output {
      amount: number
      rule within_balance: amount + sum(earlier_calls, call => call.arguments.amount) <= balance
      rule small: amount <= 100 else escalate
    }
  }`);
const prompt = [{ role: 'user', content: 'Refund me.' }];
const makeRefund = (amount) => ['refund', { amount }];
const getToolMessages = ({ messages }) => messages.filter(({ role }) => role === 'tool').map(({ content }) => content);

async function createAgent(t, replies, { given = { balance: 150 }, toolSettings, ...overrides } = {}) {
  const { settings, requests } = await startModel(t, replies);
  const executed = [];
  const execute = ({ amount }) => (executed.push(amount), 'refunded');
  const tools = { refund: tool({ inputSchema: z.object({ amount: z.number() }), execute, ...toolSettings }) };
  const guarded = await guardTools({ ...settings, tools, stopWhen: isStepCount(5), ...overrides }, { rules, given });
  return { guarded, requests, executed, unguardedModel: settings.model };
}

const findApprovalRequest = async (result) =>
  (await result.content).find(({ type, isAutomatic }) => type === 'tool-approval-request' && !isAutomatic);

/** Returns the history of `result` after a JSON round trip, followed by the response to its approval request. */
async function respondToApproval(result, approved) {
  const { approvalId } = await findApprovalRequest(result);
  const content = [{ type: 'tool-approval-response', approvalId, approved }];
  return JSON.parse(JSON.stringify([...prompt, ...(await result.responseMessages), { role: 'tool', content }]));
}

for (const generate of [generateText, streamText]) {
  const runAgent = async (settings, messages = prompt) => {
    const result = await generate({ ...settings, messages });
    await result.text;
    return result;
  };

  test(`${generate.name}: feedback reaches the model, and the tool gets the checked arguments`, async (t) => {
    const badCalls = [makeRefund(900), makeRefund('many'), ['refunds', {}], ['refund', '{"amount": 1']];
    const { guarded, requests, executed } = await createAgent(t, [badCalls, [makeRefund('40')], 'Done.']);
    assert.equal(await (await runAgent(guarded)).text, 'Done.');
    const feedback = getToolMessages(requests[1]);
    assert.equal(feedback.filter((text) => text.includes('Your last answer was refused')).length, 4);
    assert.match(feedback.join(), /within_balance/);
    assert.match(feedback.join(), /unknown_tool/);
    assert.deepEqual(executed, [40]);
  });

  test(`${generate.name}: a limit holds across the calls of one response`, async (t) => {
    const { guarded, requests, executed } = await createAgent(t, [[90, 90, 60].map(makeRefund), 'Done.']);
    await runAgent(guarded);
    assert.deepEqual(executed, [90, 60]);
    assert.match(getToolMessages(requests[1]).join(), /within_balance/);
  });

  test(`${generate.name}: an escalated call runs only once it is approved`, async (t) => {
    const { guarded, executed } = await createAgent(t, [[makeRefund('120')], 'Declined.', 'Done.']);
    const result = await runAgent(guarded);
    const { toolCall, reason } = await findApprovalRequest(result);
    assert.deepEqual(toolCall.input, { amount: 120 });
    assert.match(reason, /100/);
    await runAgent(guarded, await respondToApproval(result, false));
    assert.deepEqual(executed, []);
    await runAgent(guarded, await respondToApproval(result, true));
    assert.deepEqual(executed, [120]);
  });

  test(`${generate.name}: no call of a truncated response runs`, async (t) => {
    const { guarded, executed } = await createAgent(t, [{ calls: [makeRefund(120)], finishReason: 'length' }]);
    const result = await runAgent({ ...guarded, stopWhen: isStepCount(1) });
    assert.deepEqual([executed, await findApprovalRequest(result)], [[], undefined]);
  });
}

test('an approved call is checked again with the current data', async (t) => {
  let balance = 150;
  const { guarded, requests, executed } = await createAgent(t, [[makeRefund(120)]], { given: () => ({ balance }) });
  const messages = await respondToApproval(await generateText({ ...guarded, prompt }), true);
  balance = 100;
  await generateText({ ...guarded, messages });
  assert.deepEqual(executed, []);
  assert.match(getToolMessages(requests[1])[0], /within_balance/);
});

test('a call that exceeded a limit across calls cannot be approved', async (t) => {
  const { guarded, executed } = await createAgent(t, [[90, 80].map(makeRefund)], { stopWhen: isStepCount(1) });
  const { content, responseMessages } = await generateText({ ...guarded, prompt });
  const { approvalId } = content.find(({ type }) => type === 'tool-approval-request');
  const [assistantMessage, toolMessage] = responseMessages;
  const firstResult = toolMessage.content.find(({ output }) => output?.value === 'refunded');
  const approval = { role: 'tool', content: [firstResult, { type: 'tool-approval-response', approvalId, approved: true }] };
  await generateText({ ...guarded, messages: [...prompt, assistantMessage, approval] });
  assert.deepEqual(executed, [90]);
});

test("the tool's own schema still refines and transforms, also after an approval", async (t) => {
  const amount = z.number().refine(async (value) => value !== 13, 'unlucky');
  const toolSettings = { inputSchema: z.object({ amount: amount.transform((value) => value * 100) }) };
  const { guarded, requests, executed } = await createAgent(t, [[makeRefund(13)], [makeRefund(120)]], { toolSettings });
  const messages = await respondToApproval(await generateText({ ...guarded, prompt }), true);
  await generateText({ ...guarded, messages });
  assert.match(getToolMessages(requests[1])[0], /unlucky/);
  assert.deepEqual(executed, [12000]);
});

test("the host's own approval settings still apply", async (t) => {
  for (const [overrides, amount, asksUser] of [
    [{ toolSettings: { needsApproval: true } }, 5, true],
    [{ toolApproval: { refund: ({ amount }) => (amount === 5 ? 'user-approval' : undefined) } }, 5, true],
    [{ toolApproval: () => 'denied' }, 120, false],
    [{ toolApproval: { refund: 'approved' } }, 120, true],
    [{ toolApproval: { refund: 'approved' } }, 900, false],
  ]) {
    const { guarded, executed } = await createAgent(t, [[makeRefund(amount)]], overrides);
    const request = await findApprovalRequest(await generateText({ ...guarded, prompt }));
    assert.deepEqual([executed, request !== undefined], [[], asksUser]);
  }
});

test('a stream shows no unchecked fragments of arguments', async (t) => {
  const { guarded } = await createAgent(t, [[makeRefund(5)]]);
  const types = await Array.fromAsync(streamText({ ...guarded, prompt }).fullStream, ({ type }) => type);
  assert.deepEqual([types.includes('tool-result'), types.includes('tool-input-delta')], [true, false]);
});

test('settings that would skip the check are errors', async (t) => {
  const { guarded, executed, unguardedModel } = await createAgent(t, [[makeRefund(900)]]);
  await assert.rejects(generateText({ ...guarded, model: unguardedModel, prompt }), /"refund" was not checked/);
  assert.deepEqual(executed, []);
  await assert.rejects(createAgent(t, [], { repairToolCall: async () => null }), /repairToolCall is not allowed/);
  await assert.rejects(createAgent(t, [], { model: 'a/model' }), /settings\.model/);
  await assert.rejects(createAgent(t, [], { tools: { refnud: guarded.tools.refund } }), /refund/);
});
