'use strict';

// Answers and tool calls that are checked as they arrive. streams.d.ts documents the API.

const { requireBoolean, requireKnownKeys, requireStatus, requireString, requireText } = require('./argument_validation');
const { APPENDED_TEXT, CHANGE_FORM_WORD, CHUNK_SIZE_WORD, CHUNK_WORD, NO_CHANGES } = require('./cells');
const { describeException } = require('./exceptions');
const { NativeObject, getHandle } = require('./handles');
const { native, shared } = require('./native');
const { PartialValue } = require('./partial_value');
const { serializeEvent } = require('./response_json');
const { feedAsyncSource, feedSyncSource } = require('./stream_sources');
const { openTape } = require('./tape');

/** @import {Handle} from './native' */
/** @import {Patch, StreamOptions} from './streams' */
/** @import {TapeReader as Tape} from './tape' */
/**
 * Finishes the native stream, passes the tape to `readChanges`, and returns the result that follows the changes.
 * @typedef {(handle: Handle, readChanges: (tape: Tape) => void) => unknown} Finisher
 */

// V8 calls a constant directly, and `native` has too many members for a fast lookup.
const { feedText } = native;

const STREAM_KEYS = ['tool', 'startsInReasoning'];
/** Up to this length, a loop copies a chunk faster than Node-API does. */
const MAX_SHORT_CHUNK_LENGTH = 16;
/** @type {readonly Patch[]} */
const NO_PATCHES = Object.freeze([]);

/** @param {StreamOptions} options */
function convertStreamOptions({ tool = '', startsInReasoning = false }) {
  requireString(tool, 'tool');
  requireBoolean(startsInReasoning, 'startsInReasoning');
  return tool === '' && !startsInReasoning ? undefined : { tool, startsInReasoning };
}

/**
 * Copies `text` to the shared block. Returns false if it is long or not ASCII.
 * @param {string} text
 */
function writeShortChunk(text) {
  const { length } = text;
  if (length > MAX_SHORT_CHUNK_LENGTH) return false;
  const { bytes, words } = shared;
  let combinedBits = 0;
  for (let index = 0; index < length; index++) {
    const unit = text.charCodeAt(index);
    combinedBits |= unit;
    bytes[4 * CHUNK_WORD + index] = unit;
  }
  words[CHUNK_SIZE_WORD] = length;
  return combinedBits < 0x80;
}

/** The members that Stream and ToolStream have in common. */
class EventStream extends NativeObject {
  #partial = new PartialValue();
  #patches = NO_PATCHES;
  /** @type {string | null} */
  #abortGate = null;
  /** @type {string | null} */
  #abortCode = null;
  /** @type {AbortController | undefined} */
  #controller;
  /** @type {unknown} */
  #result = null;
  #finisher;
  /** A high surrogate that ended the last string, and the function that will take it. */
  #heldText = '';
  #feedHeldText = feedText;

  /**
   * @param {Handle} handle
   * @param {unknown} owner
   * @param {Finisher} finisher
   */
  constructor(handle, owner, finisher) {
    super(handle, owner);
    this.#finisher = finisher;
  }

  get value() {
    return this.#partial.holder.value;
  }

  get patches() {
    return this.#patches;
  }

  get shouldAbort() {
    return this.#abortGate !== null;
  }

  get abortGate() {
    return this.#abortGate;
  }

  get abortCode() {
    return this.#abortCode;
  }

  get result() {
    return this.#result;
  }

  get signal() {
    this.#controller ??= new AbortController();
    if (this.shouldAbort) this.#controller.abort();
    return this.#controller.signal;
  }

  /** @param {unknown} event */
  feedEvent(event) {
    const { type, error } = Object(event);
    // The AI SDK passes an exception as a part.
    if (type === 'error' && error instanceof Error && this.reportException(error)) return (this.#patches = NO_PATCHES);
    return this.#applyChanges(native.feedEvent(getHandle(this), serializeEvent(event)));
  }

  /** @param {string | Uint8Array} bytes */
  feedBody(bytes) {
    return this.#feedChunk(native.feedBody, requireText(bytes, 'the body'));
  }

  /**
   * @param {number} status
   * @param {{detail?: string}} options
   */
  fail(status, options = {}) {
    const { detail = '' } = requireKnownKeys(options, ['detail']);
    this.#readReport(native.failStream(getHandle(this), requireStatus(status), requireString(detail, 'detail')));
  }

  /** @param {unknown} error */
  reportException(error) {
    return EventStream.reportDescription(this, describeException(error));
  }

  finish() {
    return this.#result ?? EventStream.finishWith(this, this.#finisher);
  }

  /** @param {any} source */
  consume(source) {
    const stream = this;
    /** @param {unknown} error */
    const reportError = (error) => stream.reportException(error);
    function* finishStream() {
      stream.finish();
      if (stream.patches.length > 0) yield stream.value;
    }
    return {
      *[Symbol.iterator]() {
        yield* feedSyncSource(stream, source, reportError);
        yield* finishStream();
      },
      async *[Symbol.asyncIterator]() {
        yield* feedAsyncSource(stream, source, reportError, () => stream.#controller?.abort());
        yield* finishStream();
      },
    };
  }

  /** @type {(stream: EventStream, text: unknown) => readonly Patch[]} */
  static feedText(stream, text) {
    if (typeof text === 'string' && stream.#heldText === '' && writeShortChunk(text))
      return stream.#applyChanges(feedText(getHandle(stream)));
    return stream.#feedChunk(feedText, requireText(text, 'the chunk'));
  }

  /**
   * Returns false, and reports nothing, if the exception is not a failed call.
   * @type {(stream: EventStream, description: string) => boolean}
   */
  static reportDescription(stream, description) {
    return stream.#readReport(native.reportStreamException(getHandle(stream), description));
  }

  /** @type {(stream: EventStream, finisher: Finisher) => any} */
  static finishWith(stream, finisher) {
    const earlierPatches = stream.#heldText === '' ? NO_PATCHES : stream.#flushHeldText();
    stream.#result = finisher(getHandle(stream), (tape) => stream.#readChanges(tape));
    if (earlierPatches.length > 0) stream.#patches = [...earlierPatches, ...stream.#patches];
    return stream.#result;
  }

  /**
   * A surrogate pair has no UTF-8 until both halves have arrived.
   * @type {(feed: typeof feedText, chunk: string | Uint8Array) => readonly Patch[]}
   */
  #feedChunk(feed, chunk) {
    if (typeof chunk !== 'string') {
      const earlierPatches = this.#heldText === '' ? NO_PATCHES : this.#flushHeldText();
      const patches = this.#applyChanges(feed(getHandle(this), chunk));
      return earlierPatches.length === 0 ? patches : (this.#patches = [...earlierPatches, ...patches]);
    }
    const text = this.#heldText + chunk;
    const endsInPair = text !== '' && (text.charCodeAt(text.length - 1) & 0xfc00) === 0xd800;
    const message = feed(getHandle(this), endsInPair ? text.slice(0, -1) : text);
    this.#heldText = endsInPair ? text.slice(-1) : '';
    this.#feedHeldText = feed;
    return this.#applyChanges(message);
  }

  #flushHeldText() {
    const text = this.#heldText;
    this.#heldText = '';
    // Feeding after an abort would tell the stream that the host did not stop there.
    return this.shouldAbort ? NO_PATCHES : this.#applyChanges(this.#feedHeldText(getHandle(this), text));
  }

  /** @param {any} message the return value of a function that feeds the stream */
  #applyChanges(message) {
    const form = shared.words[CHANGE_FORM_WORD];
    if (form === NO_CHANGES) return (this.#patches = NO_PATCHES);
    if (form === APPENDED_TEXT) return (this.#patches = [this.#partial.appendText(message)]);
    this.#readChanges(openTape(message));
    this.#signalAbort();
    return this.#patches;
  }

  /** @param {any} message */
  #readReport(message) {
    const tape = openTape(message);
    const isReported = tape.next();
    this.#readAbort(tape);
    this.#signalAbort();
    return isReported;
  }

  /** @param {Tape} tape */
  #readChanges(tape) {
    this.#readAbort(tape);
    const patches = new Array(tape.nextInteger());
    for (let index = 0; index < patches.length; index++) patches[index] = this.#partial.applyPatch(tape);
    this.#patches = patches;
  }

  /** @param {Tape} tape */
  #readAbort(tape) {
    if (tape.nextInteger() === 0) return;
    const isAborted = tape.nextInteger() !== 0;
    this.#abortGate = isAborted ? tape.next() : null;
    this.#abortCode = isAborted ? tape.next() : null;
  }

  /** The signal's listeners may call the addon, so the tape must have been read to its end. */
  #signalAbort() {
    if (this.#abortGate !== null) this.#controller?.abort();
  }
}

class Stream extends EventStream {
  /** @param {string | Uint8Array} text */
  feed(text) {
    return EventStream.feedText(this, text);
  }
}

class ToolStream extends EventStream {}

module.exports = { EventStream, STREAM_KEYS, Stream, ToolStream, convertStreamOptions };
