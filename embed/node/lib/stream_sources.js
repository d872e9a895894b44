'use strict';

// Feeds a stream from an SDK's stream, a fetch Response, or any iterable of text chunks or events.

const { throwTypeError } = require('./argument_validation');
const { isText } = require('./json');

/** @typedef {(error: unknown) => boolean} ErrorReporter Returns true if it has reported `error` as a failed call. */

/** @param {any} value */
const isIterable = (value) =>
  typeof value?.[Symbol.asyncIterator] === 'function' ||
  (typeof value?.[Symbol.iterator] === 'function' && !isText(value));

/** @type {(value: unknown) => boolean} */
const isFetchResponse = (value) => Object.prototype.toString.call(value) === '[object Response]';

/**
 * Returns undefined if `source` is not a stream. The results of Bedrock and the AI SDK have their stream as a member.
 * @param {any} source
 */
function findIterable(source) {
  if (isIterable(source)) return source;
  // Each read of the AI SDK's getter makes a branch of the stream, which buffers until it is read.
  const stream = source?.stream;
  return isIterable(stream) ? stream : undefined;
}

/**
 * Returns what `feedAsyncSource` takes, or undefined if `reply` is a whole answer or response.
 * @param {unknown} reply
 */
const findSource = (reply) => (isFetchResponse(reply) ? reply : findIterable(reply));

/**
 * A ToolStream has no `feed`, and takes text as the JSON of an event.
 * @type {(stream: any, item: unknown) => unknown[]}
 */
const feedItem = (stream, item) => (isText(item) && stream.feed ? stream.feed(item) : stream.feedEvent(item));

/**
 * Yields the partial value after each change, until `source` ends or fails, or the stream aborts.
 * @type {(stream: any, source: any, reportError: ErrorReporter) => Generator<unknown>}
 */
function* feedSyncSource(stream, source, reportError) {
  if (typeof source?.[Symbol.iterator] !== 'function' || isText(source))
    throwTypeError('without `for await`, the source', 'an iterable of chunks or events', source);
  try {
    for (const item of source) {
      if (feedItem(stream, item).length > 0) yield stream.value;
      if (stream.shouldAbort) return;
    }
  } catch (error) {
    if (!reportError(error)) throw error;
  }
}

/**
 * Like `feedSyncSource`. If the source is not read to its end, it is closed, and `cancelCall` is called.
 * @type {(stream: any, source: any, reportError: ErrorReporter, cancelCall: () => void) => AsyncGenerator<unknown>}
 */
async function* feedAsyncSource(stream, pendingSource, reportError, cancelCall) {
  /** @type {any} */
  let source;
  let isExhausted = false;
  try {
    const reply = await pendingSource;
    source = findSource(reply) ?? throwTypeError('the source', 'an iterable of chunks or events', reply);
    const isBody = isFetchResponse(source);
    if (isBody && !source.ok) throw await makeStatusError(source);
    for await (const item of isBody ? (source.body ?? []) : source) {
      const patches = isBody ? stream.feedBody(item) : feedItem(stream, item);
      if (stream.shouldAbort) {
        // The call is cancelled before the consumer runs, which may take long.
        cancelCall();
        if (patches.length > 0) yield stream.value;
        return;
      }
      if (patches.length > 0) yield stream.value;
    }
    isExhausted = true;
  } catch (error) {
    // Closing a source whose call was cancelled can throw.
    if (!stream.shouldAbort && !reportError(error)) throw error;
  } finally {
    if (!isExhausted) {
      cancelCall();
      // Ollama's stream keeps its connection when its iterator is closed.
      source?.abort?.();
    }
  }
}

/**
 * Returns an error with the members that exceptions.js reads from an SDK's.
 * @param {Response} response
 */
async function makeStatusError(response) {
  const { status, headers } = response;
  return Object.assign(new Error(`HTTP ${status}`), { status, headers, responseBody: await response.text() });
}

module.exports = { feedAsyncSource, feedSyncSource, findSource };
