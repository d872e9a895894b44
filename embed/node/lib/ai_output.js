'use strict';

// A guard as the `output` of the AI SDK's generateText and streamText.

const { NoObjectGeneratedError } = require('ai');
const { requireFunction, requireKnownKeys } = require('./argument_validation');
const { stringifyBigInts } = require('./numbers');

/** @import {Stream} from './index' */

/** A request that is cancelled or fails never reports its end, so the oldest streams are dropped past this count. */
const MAX_OPEN_STREAMS = 256;

/**
 * The SDK passes the whole text so far, and does not say which request it belongs to. A stream's state depends only on
 * its text, so any stream that has read a prefix can continue.
 */
class PartialOutputReader {
  /** @type {{text: string, stream: Stream}[]} The most recently used is the last. */
  #entries = [];
  #startStream;

  /** @param {() => Stream} startStream */
  constructor(startStream) {
    this.#startStream = startStream;
  }

  /**
   * Returns undefined if there is no partial value yet. The SDK skips one that equals the last.
   * @param {string} text
   * @returns {{partial: any} | undefined}
   */
  read(text) {
    const entry = this.removeEntry(text) ?? { text: '', stream: this.#startStream() };
    if (this.#entries.push(entry) > MAX_OPEN_STREAMS) this.#entries.shift();
    const { stream } = entry;
    const chunk = text.slice(entry.text.length);
    entry.text = text;
    if (!stream.shouldAbort) stream.feed(chunk);
    if (stream.shouldAbort) return { partial: null };
    // The SDK queues partial values, so each must be a copy, and compares them with JSON.stringify.
    return stream.value === null && stream.patches.length === 0 ? undefined : { partial: stringifyBigInts(stream.value) };
  }

  /** A request that is still in flight then starts a new stream, which reads its text again. */
  clearEntries() {
    this.#entries = [];
  }

  /**
   * Removes and returns the entry with the longest text that is a prefix of `text`.
   * @param {string} text
   */
  removeEntry(text) {
    let best = -1;
    for (const [index, entry] of this.#entries.entries()) {
      if (entry.text.length >= (this.#entries[best]?.text.length ?? 0) && text.startsWith(entry.text)) best = index;
    }
    return best < 0 ? undefined : this.#entries.splice(best, 1)[0];
  }
}

/** @type {typeof import('./ai').guardOutput} */
function guardOutput(guard, options = {}) {
  requireKnownKeys(options, ['given', 'record', 'target', 'onResult']);
  const { target, onResult = () => {}, ...checkOptions } = options;
  requireFunction(onResult, 'onResult');
  const schema = guard.isFreeText ? undefined : guard.exportSchema({ target, given: options.given }).schema;
  /** @type {ReturnType<typeof guardOutput>['responseFormat']} */
  const responseFormat = Promise.resolve(schema ? { type: 'json', name: guard.name, schema } : { type: 'text' });
  const partialReader = new PartialOutputReader(() => guard.stream({ given: options.given }));
  return {
    name: 'gatelang',

    // The SDK reads this before each model call, which must not continue a stream that has copied older `given` data.
    get responseFormat() {
      if (options.given !== undefined) partialReader.clearEntries();
      return responseFormat;
    },

    async parseCompleteOutput({ text }, context) {
      partialReader.removeEntry(text);
      const { finishReason, usage, response } = context;
      const step = { text, finishReason, usage: { ...usage, raw: undefined }, response: { modelId: response.modelId } };
      const result = guard.checkResponse(step, checkOptions);
      await onResult(result);
      if (result.ok) return result.value;
      const message = `No object generated: the guard "${guard.name}" reported ${result.gate}: ${result.code}.`;
      throw new NoObjectGeneratedError({ ...context, message, text, cause: /** @type {any} */ (result) });
    },

    parsePartialOutput: async ({ text }) => partialReader.read(text),
    // An element that has been emitted could not be retracted.
    createElementStreamTransform: () => undefined,
  };
}

module.exports = { guardOutput };
