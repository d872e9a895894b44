'use strict';

// Serializes a provider's response. An AI SDK result also holds the request, errors, files and the outputs of tools.
// Those need not be JSON, can be larger than `limits.answer_bytes` and are not part of the answer, so they are left out.

const { requireObject } = require('./argument_validation');
const { isText, toJsonText } = require('./json');
const { COMPLETE, createShape } = require('./shapes');

/** @import {Shape} from './shapes' */

/** @type {(omittedKeys: string[], fields?: Record<string, Shape>) => Shape} */
const omitMembers = (omittedKeys, fields = {}) =>
  createShape({ ...Object.fromEntries(omittedKeys.map((key) => [key, null])), ...fields }, { otherMembers: COMPLETE });

const CONTEXT_KEYS = ['request', 'warnings', 'providerMetadata', 'runtimeContext', 'toolsContext', 'performance'];
const STEP_FIELDS = {
  content: omitMembers(['error', 'output', 'file', 'providerMetadata', 'toolMetadata']),
  response: omitMembers(['body', 'headers', 'messages']),
};
const AI_SDK_RESULT = omitMembers([...CONTEXT_KEYS, '_output', 'initialResponseMessages', 'stoppedBy'], {
  ...STEP_FIELDS,
  steps: omitMembers(CONTEXT_KEYS, STEP_FIELDS),
});

/** @param {any} response */
function serializeResponse(response) {
  const isAiSdkResult = typeof response?.finishReason === 'string';
  return toJsonText(response, 'response', TypeError, isAiSdkResult ? AI_SDK_RESULT : COMPLETE);
}

/** The parts of an AI SDK stream that hold such members. */
const AI_SDK_PART_TYPES = new Set(['start-step', 'finish-step', 'tool-call', 'tool-result', 'tool-error', 'file']);
const AI_SDK_PART = omitMembers([...CONTEXT_KEYS, 'error', 'output', 'file', 'toolMetadata'], STEP_FIELDS);

/**
 * Other events were parsed from JSON by their SDK, except for bytes such as Bedrock's, which no answer is read from.
 * @param {any} event
 */
function serializeEvent(event) {
  if (isText(event)) return event;
  if (AI_SDK_PART_TYPES.has(requireObject(event, 'event').type)) return toJsonText(event, 'event', TypeError, AI_SDK_PART);
  return typeof event.finishReason === 'string' ? serializeResponse(event) : JSON.stringify(event);
}

module.exports = { serializeEvent, serializeResponse };
