'use strict';

// Connects Tools to the AI SDK. A model middleware checks all the calls of a response together, before the SDK parses
// them. The SDK's `toolApproval` and `repairToolCall` then report each call's result.

const { asSchema, wrapLanguageModel } = require('ai');
const { requireObject } = require('./argument_validation');
const { Tools, stringify } = require('./index');

/** @import {Result} from './index' */
/** @typedef {(calls: any[], finishReason: unknown) => Promise<any[]>} CallChecker */

/**
 * Each checked call's result, by its `providerMetadata` object, which the SDK passes on by reference. Call ids are not
 * unique across requests, and a member of the metadata would be saved in a history that the client can edit.
 * @type {WeakMap<object, Result>}
 */
const callResults = new WeakMap();

/** @param {any} part */
const isHostCall = (part) => part.type === 'tool-call' && !part.providerExecuted;

/**
 * Sorts the keys of every object, so that equal values have equal texts.
 * @param {string} json
 */
const toCanonicalJson = (json) =>
  JSON.stringify(JSON.parse(json), (_, value) =>
    typeof value === 'object' && value !== null && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([left], [right]) => (left < right ? -1 : 1)))
      : value,
  );

/** @param {Result} result */
const isUsable = (result) => result.ok || result.outcome === 'escalated';

/**
 * A failed model call has no `feedback`.
 * @param {Result} result
 */
const getFeedback = (result) => result.feedback ?? `The call was not run: ${result.code}.`;

/** @type {(call: any, result: Result) => object} */
function attachResult(call, result) {
  const providerMetadata = { ...call.providerMetadata };
  callResults.set(providerMetadata, result);
  return { ...call, providerMetadata, input: isUsable(result) ? stringify(result.value) : call.input };
}

/** @type {(checkCalls: CallChecker) => import('ai').LanguageModelMiddleware} */
const createMiddleware = (checkCalls) => ({
  async wrapGenerate({ doGenerate }) {
    const response = await doGenerate();
    const checked = (await checkCalls(response.content.filter(isHostCall), response.finishReason)).values();
    return { ...response, content: response.content.map((part) => (isHostCall(part) ? checked.next().value : part)) };
  },

  async wrapStream({ doStream }) {
    const response = await doStream();
    /** @type {unknown[]} Held until the stop reason is known. */
    const pendingCalls = [];
    const transform = new TransformStream({
      async transform(part, controller) {
        if (part.type === 'finish')
          for (const call of await checkCalls(pendingCalls.splice(0), part.finishReason)) controller.enqueue(call);
        if (isHostCall(part)) pendingCalls.push(part);
        else if (part.type !== 'tool-input-delta') controller.enqueue(part);
      },
    });
    return { ...response, stream: response.stream.pipeThrough(transform) };
  },
});

/**
 * Returns the approval request of a call that the last of `messages` approves. Throws for any other call, since it did
 * not pass through the middleware.
 * @param {any} approvalOptions
 */
function findApprovalRequest({ toolCall, messages }) {
  /** @type {(message: any, type: string) => any[]} */
  const getParts = ({ content }, type) => (Array.isArray(content) ? content.filter((part) => part.type === type) : []);
  const approvalIds = new Set(getParts(messages.at(-1), 'tool-approval-response').map((part) => part.approvalId));
  const request = messages
    .flatMap((/** @type {unknown} */ message) => getParts(message, 'tool-approval-request'))
    .findLast((/** @type {any} */ part) => part.toolCallId === toolCall.toolCallId && approvalIds.has(part.approvalId));
  if (request === undefined)
    throw new Error(`the call of "${toolCall.toolName}" was not checked: use the \`model\` that guardTools returned`);
  return request;
}

/**
 * Returns the status that the host's `toolApproval` or the tool's `needsApproval` gives. The SDK consults neither once
 * `toolApproval` is the function of guardTools.
 * @type {(hostApproval: any, approvalOptions: any) => Promise<any>}
 */
async function getHostStatus(hostApproval, approvalOptions) {
  if (typeof hostApproval === 'function') return hostApproval(approvalOptions);
  const { toolCall, tools, toolsContext, messages, runtimeContext } = approvalOptions;
  const { toolName, toolCallId, input } = toolCall;
  /** @type {(setting: unknown, options: object) => unknown} */
  const evaluate = (setting, options) =>
    typeof setting === 'function' ? setting(input, { toolCallId, messages, ...options }) : setting;
  const context = toolsContext?.[toolName];
  if (Object.hasOwn(hostApproval ?? {}, toolName) && hostApproval[toolName] != null)
    return evaluate(hostApproval[toolName], { toolContext: context, runtimeContext });
  return (await evaluate(tools[toolName]?.needsApproval, { context })) ? 'user-approval' : undefined;
}

/** @type {(settings: any, options?: import('./ai').GuardToolsOptions) => Promise<any>} */
async function guardTools(settings, options = {}) {
  const { given, ...toolOptions } = requireObject(options, 'options');
  requireObject(requireObject(settings, 'settings').model, 'settings.model');
  if (settings.repairToolCall ?? settings.experimental_repairToolCall)
    throw new TypeError('settings.repairToolCall is not allowed: its arguments would run unchecked');
  const definitions = await Array.fromAsync(
    Object.entries(requireObject(settings.tools, 'settings.tools')),
    async ([name, tool]) => ({ name, input_schema: await asSchema(tool.inputSchema).jsonSchema }),
  );
  const tools = new Tools(definitions, toolOptions);
  const getCheckOptions = async () => ({ given: typeof given === 'function' ? await given() : given });

  /** @type {CallChecker} */
  async function checkCalls(calls, finishReason) {
    if (calls.length === 0) return [];
    const checked = tools.checkResponse({ content: calls, finishReason }, await getCheckOptions());
    return calls.map((call, index) => attachResult(call, checked.failure ?? checked.calls[index].result));
  }

  /** @param {any} approvalOptions */
  async function toolApproval(approvalOptions) {
    const { toolCall } = approvalOptions;
    if (toolCall.providerExecuted) return getHostStatus(settings.toolApproval, approvalOptions);
    let result = callResults.get(toolCall.providerMetadata);
    if (result === undefined) {
      // A later request resumes an approved call. The history and the host's data may have changed since the check.
      const { isAutomatic, inputSchemaInput = toolCall.input } = findApprovalRequest(approvalOptions);
      if (isAutomatic) return { type: 'denied', reason: 'The call was not run: it was not waiting for approval.' };
      // `inputSchemaInput` has the arguments from before the tool's own schema transformed them.
      const input = stringify(inputSchemaInput);
      result = tools.check(toolCall.toolName, input, await getCheckOptions());
      if (isUsable(result) && toCanonicalJson(stringify(result.value)) !== toCanonicalJson(input))
        return { type: 'denied', reason: 'The call was not run: the policy no longer allows these exact arguments.' };
    }
    if (!isUsable(result)) return { type: 'denied', reason: getFeedback(result) };
    const status = await getHostStatus(settings.toolApproval, approvalOptions);
    if (result.ok || (status?.type ?? status) === 'denied') return status;
    const reasons = result.findings.filter(({ action }) => action === 'escalated').map(({ message }) => message);
    return { type: 'user-approval', reason: reasons.join('\n') };
  }

  /**
   * The SDK calls this for a call that it cannot parse, and sends the thrown text to the model.
   * @param {any} repairOptions
   */
  async function repairToolCall({ toolCall }) {
    const result = callResults.get(toolCall.providerMetadata);
    if (result === undefined || isUsable(result)) return null;
    throw getFeedback(result);
  }

  const model = wrapLanguageModel({ model: settings.model, middleware: createMiddleware(checkCalls) });
  return { ...settings, model, toolApproval, repairToolCall };
}

module.exports = { guardTools };
