'use strict';

const { requireKnownKeys, requireStatus, requireString, requireText, throwTypeError, toUnixSeconds } = require('./argument_validation');
const { describeException } = require('./exceptions');
const { attachFormulas } = require('./formula');
const { NativeObject, getHandle, getOwner } = require('./handles');
const { native } = require('./native');
const { BILL_KEYS, convertBill } = require('./options');
const { serializeResponse } = require('./response_json');
const { EventStream, STREAM_KEYS, Stream, convertStreamOptions } = require('./stream');
const { openTape, readNamedResult, readResult } = require('./tape');

/** @import {Bill, ModelCall, Receipt} from './index' */
/** @import {StreamOptions} from './streams' */

class Climb extends NativeObject {
  /** @returns {ModelCall | null} */
  next(now = new Date()) {
    return JSON.parse(native.getNextCall(getHandle(this), toUnixSeconds(now)));
  }

  /**
   * @param {string | Uint8Array} text
   * @param {Bill} bill
   */
  answer(text, bill = {}) {
    const report = [convertBill(requireKnownKeys(bill, BILL_KEYS)), requireText(text, 'the answer')];
    return readAttemptResult(this, openTape(native.reportAnswer(getHandle(this), ...report)));
  }

  /**
   * @param {unknown} response
   * @param {Bill & {tool?: string}} options
   */
  respond(response, options = {}) {
    const { tool = '' } = requireKnownKeys(options, [...BILL_KEYS, 'tool']);
    const report = [convertBill(options), serializeResponse(response), requireString(tool, 'tool')];
    return readAttemptResult(this, openTape(native.reportResponse(getHandle(this), ...report)));
  }

  /**
   * @param {number} status
   * @param {Bill & {detail?: string, retryAfter?: string | number | null}} options
   */
  fail(status, options = {}) {
    const { detail = '', retryAfter } = requireKnownKeys(options, [...BILL_KEYS, 'detail', 'retryAfter']);
    const failure = [requireStatus(status), requireString(detail, 'detail'), String(retryAfter ?? '')];
    return readResult(native.reportFailure(getHandle(this), convertBill(options), ...failure));
  }

  /**
   * @param {unknown} error
   * @param {Bill} bill
   */
  reportException(error, bill = {}) {
    return Climb.reportDescription(this, describeException(error), requireKnownKeys(bill, BILL_KEYS));
  }

  /**
   * Returns the attempt's result, or null if the exception is not a failed call.
   * @param {Climb} climb
   * @param {string} description
   * @param {Bill} bill
   */
  static reportDescription(climb, description, bill) {
    const tape = native.reportException(getHandle(climb), convertBill(bill), description);
    return tape === undefined ? null : readResult(tape);
  }

  /** @param {StreamOptions} options */
  stream(options = {}) {
    const handle = native.startClimbStream(getHandle(this), convertStreamOptions(requireKnownKeys(options, STREAM_KEYS)));
    return new Stream(handle, this, this.#makeFinisher({}));
  }

  /**
   * @param {unknown} stream
   * @param {Bill} bill
   */
  reportStream(stream, bill = {}) {
    if (!(stream instanceof Stream) || getOwner(stream) !== this)
      return throwTypeError('stream', 'a stream of this climb', stream);
    return EventStream.finishWith(stream, this.#makeFinisher(requireKnownKeys(bill, BILL_KEYS)));
  }

  /** @type {(bill: Bill) => import('./stream').Finisher} */
  #makeFinisher(bill) {
    return (streamHandle, readChanges) => {
      const tape = openTape(native.reportStream(getHandle(this), convertBill(bill), streamHandle));
      readChanges(tape);
      return readAttemptResult(this, tape);
    };
  }

  /** @returns {number | null} */
  get retryDelay() {
    const delayMs = native.getRetryDelayMs(getHandle(this));
    return delayMs === undefined ? null : delayMs / 1000;
  }

  /** @param {Bill} bill */
  abandon(bill = {}) {
    native.abandonClimb(getHandle(this), convertBill(requireKnownKeys(bill, BILL_KEYS)));
  }

  result() {
    return attachClimbFormulas(this, readResult(native.getClimbResult(getHandle(this))));
  }

  /** @returns {Receipt} */
  receipt() {
    return JSON.parse(native.getReceiptJson(getHandle(this)));
  }
}

/** @type {(climb: Climb, result: ReturnType<typeof readResult>) => ReturnType<typeof readResult>} */
const attachClimbFormulas = (climb, result) =>
  attachFormulas(result, () => native.getClimbFormulas(getHandle(climb)), climb);

/**
 * A usable or escalated answer stops the climb, so its formulas are those of the climb's result.
 * @param {Climb} climb
 * @param {import('./tape').TapeReader} tape
 */
function readAttemptResult(climb, tape) {
  const result = readNamedResult(tape);
  return result.ok || result.outcome === 'escalated' ? attachClimbFormulas(climb, result) : result;
}

module.exports = { Climb };
