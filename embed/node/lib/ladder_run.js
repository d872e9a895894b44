'use strict';

// Drives a climb with the host's function, which makes each model call.

const { requireFunction, requireKnownKeys, requireStatus, throwTypeError } = require('./argument_validation');
const { Climb } = require('./climb');
const { describeException } = require('./exceptions');
const { isText } = require('./json');
const { EventStream, STREAM_KEYS } = require('./stream');
const { feedAsyncSource, findSource } = require('./stream_sources');
const timers = require('./timers');

/** @import {Bill, ModelCall, Receipt, RunOptions} from './index' */
/** @import {Patch} from './streams' */
/** @typedef {(call: ModelCall, bill: Bill, signal: AbortSignal) => unknown} Ask */
/** @typedef {InstanceType<typeof Climb>} ClimbInstance */

const RUN_KEYS = ['given', 'signal', 'statusOf', 'now', 'pause', ...STREAM_KEYS];

/**
 * Returns undefined if the host's options say that `error` is not a failed call.
 * @type {(error: unknown, options: RunOptions) => string | undefined}
 */
function describeCallError(error, { signal, statusOf }) {
  if (signal?.aborted) return undefined;
  if (statusOf === undefined) return describeException(error);
  const status = statusOf(error);
  return status === undefined ? undefined : describeException(error, requireStatus(status));
}

/** One request, as the sequence of its partial values. */
class LadderStream {
  /** @type {unknown} */
  value = null;
  /** @type {readonly Patch[]} */
  patches = [];
  /** @type {any} */
  result = null;
  /** @type {Receipt | null} */
  receipt = null;
  #ask;
  #options;
  #values;

  /**
   * @param {{climb: (options: {given?: unknown}) => ClimbInstance}} ladder
   * @param {Ask} ask
   * @param {RunOptions} options
   */
  constructor(ladder, ask, options) {
    const { given, signal, pause = 0 } = requireKnownKeys(options, RUN_KEYS);
    if (!Number.isFinite(pause) || pause < 0) throwTypeError('pause', 'a non-negative number of seconds', pause);
    requireFunction(ask, 'ask');
    signal?.throwIfAborted();
    this.#ask = ask;
    this.#options = options;
    this.#values = this.#runClimb(ladder.climb({ given }));
  }

  [Symbol.asyncIterator]() {
    return this.#values;
  }

  /** @param {ClimbInstance} climb */
  async *#runClimb(climb) {
    const { signal, pause = 0, now = () => new Date() } = this.#options;
    try {
      for (let call = climb.next(now()); call !== null; call = climb.next(now())) {
        const { ok } = yield* this.#runAttempt(climb, call);
        if (ok) continue;
        const delay = climb.retryDelay === null ? 0 : Math.max(pause, climb.retryDelay);
        // An abort ends the wait, and the next line then throws the signal's own reason.
        if (delay) await timers.sleepUnlessAborted(delay, signal);
        signal?.throwIfAborted();
      }
    } finally {
      climb.abandon();
      this.result = climb.result();
      this.receipt = climb.receipt();
    }
    // No stream has shown an answer that came whole, or the fallback after a call that had no stream.
    if (this.value !== null || this.result.value === null) return;
    this.value = climb.result().value;
    this.patches = [{ op: 'add', path: '', value: climb.result().value }];
    yield this.value;
  }

  /**
   * Makes one model call, reports its outcome to `climb`, and returns its result.
   * @param {ClimbInstance} climb
   * @param {ModelCall} call
   */
  async *#runAttempt(climb, call) {
    const { signal, tool } = this.#options;
    const controller = new AbortController();
    /** @type {Bill} */
    const bill = {};
    let reply;
    try {
      reply = await this.#ask(call, bill, signal ? AbortSignal.any([signal, controller.signal]) : controller.signal);
    } catch (error) {
      const description = describeCallError(error, this.#options);
      const result = description === undefined ? null : Climb.reportDescription(climb, description, bill);
      if (result !== null) return result;
      climb.abandon(bill);
      throw error;
    }
    const source = findSource(reply);
    if (source !== undefined) return yield* this.#readStreamedCall(climb, source, bill, controller);
    return isText(reply) ? climb.answer(reply, bill) : climb.respond(reply, { ...bill, tool });
  }

  /**
   * @param {ClimbInstance} climb
   * @param {unknown} source
   * @param {Bill} bill
   * @param {AbortController} controller cancels the call
   */
  async *#readStreamedCall(climb, source, bill, controller) {
    const { signal, tool, startsInReasoning } = this.#options;
    const stream = climb.stream({ tool, startsInReasoning });
    /** @param {unknown} error */
    const reportError = (error) => {
      const description = describeCallError(error, this.#options);
      return description !== undefined && EventStream.reportDescription(stream, description);
    };
    let result;
    try {
      for await (const value of feedAsyncSource(stream, source, reportError, () => controller.abort())) {
        this.patches = stream.patches;
        yield (this.value = value);
        signal?.throwIfAborted();
      }
      // Some SDKs end their stream with no error when its signal is aborted.
      signal?.throwIfAborted();
      result = climb.reportStream(stream, bill);
    } finally {
      if (result === undefined) climb.abandon(bill);
    }
    if (stream.patches.length > 0) {
      this.patches = stream.patches;
      yield (this.value = stream.value);
    }
    return result;
  }
}

module.exports = { LadderStream };
