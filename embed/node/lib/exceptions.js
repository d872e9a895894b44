'use strict';

// Extracts the status, body and headers from an SDK's exception. The core classifies them, so no SDK is imported.

const MAX_CAUSE_DEPTH = 4;

/** @type {(value: unknown) => value is string} */
const isString = (value) => typeof value === 'string';

/** @param {any} error */
function extractNames(error) {
  const names = [error.name, error.code];
  for (let base = Object.getPrototypeOf(error); base !== null; base = Object.getPrototypeOf(base)) {
    names.push(base.constructor?.name);
  }
  return names.filter(isString);
}

/** @param {any} error */
function extractBody(error) {
  // The AWS SDK spreads the body over the exception.
  if (error.$fault) return JSON.stringify({ code: error.name, message: error.message });
  const body = error.error ?? error.responseBody ?? error.data ?? error.response?.data;
  try {
    return isString(body) ? body : JSON.stringify(body ?? undefined);
  } catch {
    return undefined; // A member with a cycle or a BigInt is not a provider's body.
  }
}

/** @param {any} error */
function extractHeaders(error) {
  const headers = error.headers ?? error.responseHeaders ?? (error.$response ?? error.response)?.headers ?? {};
  const entries = headers instanceof Headers ? [...headers] : Object.entries(headers);
  return Object.fromEntries(
    entries.filter(([, value]) => isString(value)).map(([name, value]) => [name.toLowerCase(), value]),
  );
}

/**
 * The AI SDK copies the fields of the rejected step to the exception.
 * @param {any} error
 */
function extractResponse({ text = '', finishReason, usage }) {
  return isString(finishReason) ? { steps: [{ content: [{ type: 'text', text }], finishReason }], usage } : undefined;
}

/**
 * @param {any} error
 * @returns {object | undefined}
 */
function buildDescription(error, depth = 0) {
  if (typeof error !== 'object' || error === null || depth > MAX_CAUSE_DEPTH) return undefined;
  const { status, statusCode, status_code, $metadata, response } = error;
  return {
    names: extractNames(error),
    message: isString(error.message) ? error.message : undefined,
    origin: isString(error.stack) ? /^ +at (.*)/m.exec(error.stack)?.[1] : undefined,
    status: [status, statusCode, status_code, $metadata?.httpStatusCode, response?.status].find(Number.isInteger),
    body: extractBody(error),
    headers: extractHeaders(error),
    response: extractResponse(error),
    cause: buildDescription(error.lastError ?? error.cause, depth + 1),
  };
}

/**
 * Returns the JSON object that runtime/ladder/sdk_exception.hpp specifies.
 * @param {unknown} error
 * @param {number} [hostStatus]
 */
function describeException(error, hostStatus) {
  const description = { ...buildDescription(error), host_status: hostStatus };
  // The core requires valid UTF-8, so lone surrogates are replaced.
  return JSON.stringify(description, (_, value) => (isString(value) ? value.toWellFormed() : value));
}

module.exports = { describeException };
