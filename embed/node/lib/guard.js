'use strict';

const { Counters } = require('./accounts');
const { requireKnownKeys, requireStatus, requireString, requireText } = require('./argument_validation');
const { locateFindings } = require('./editing');
const { exportJson } = require('./export');
const { attachFormulas } = require('./formula');
const { convertGiven, convertUnpackableGiven, parseGivenShapes, prepareGiven } = require('./given');
const { NativeObject, requireHandle, getHandle } = require('./handles');
const { native } = require('./native');
const { BILL_KEYS, convertBill } = require('./options');
const { pack } = require('./pack');
const { serializeResponse } = require('./response_json');
const { createStandardProps } = require('./standard_schema');
const { STREAM_KEYS, Stream, convertStreamOptions } = require('./stream');
const { openTape, readResultOf } = require('./tape');
const { makeReplayRequest, readReport } = require('./tooling');

/** @import {CheckOptions, ExportOptions, ReplayOptions} from './index' */
/** @import {StreamOptions} from './streams' */
/** @import {ResultObject as Result, TapeReader as Tape} from './tape' */
/** @import {Handle} from './native' */
/** @import {GivenShapes} from './given' */

// V8 calls a constant directly, and `native` has too many members for a fast lookup.
const { checkText } = native;

const CHECK_KEYS = ['given', 'record'];
const GUARD_STREAM_KEYS = [...CHECK_KEYS, ...STREAM_KEYS];

/** @param {CheckOptions['record']} record */
function convertRecordOption(record) {
  if (record === undefined) return undefined;
  const {
    counters,
    tier = '',
    model = '',
  } = requireKnownKeys(record, ['counters', 'tier', 'model', ...BILL_KEYS], 'record');
  return {
    counters: requireHandle(counters, Counters, 'record.counters'),
    tier: requireString(tier, 'record.tier'),
    model: requireString(model, 'record.model'),
    ...convertBill(record),
  };
}

class Guard extends NativeObject {
  /** @type {GivenShapes | undefined} */
  #givenShapes;
  #hasFormulas;
  #callsHost;

  /** @param {Guard} guard */
  static getGivenShapes(guard) {
    return (guard.#givenShapes ??= parseGivenShapes(native.getGivenShapes(getHandle(guard))));
  }

  /**
   * @param {[Handle, string, number, number, number]} nativeGuard
   * @param {unknown} owner
   * @param {boolean} callsHost true if a check may call JavaScript, and so must run on this thread
   */
  constructor([handle, name, version, hasFormulas, isFreeText], owner, callsHost) {
    super(handle, owner);
    this.name = name;
    this.version = version;
    this.isFreeText = Boolean(isFreeText);
    this.#hasFormulas = Boolean(hasFormulas);
    this.#callsHost = callsHost;
  }

  /**
   * @param {string | Uint8Array} text
   * @param {CheckOptions} [options]
   */
  check(text, options) {
    requireText(text, 'the answer');
    const message =
      options === undefined
        ? checkText(getHandle(this), text)
        : this.#runCheck(checkText, text, requireKnownKeys(options, CHECK_KEYS));
    return this.#readResult(message, typeof text === 'string' ? text : '');
  }

  /**
   * @param {unknown} response
   * @param {CheckOptions & {tool?: string}} options
   */
  checkResponse(response, options = {}) {
    const { tool = '' } = requireKnownKeys(options, [...CHECK_KEYS, 'tool']);
    const message = this.#runCheck(
      native.checkResponse,
      serializeResponse(response),
      options,
      requireString(tool, 'tool'),
    );
    return this.#readResult(message);
  }

  /**
   * @param {number} status
   * @param {CheckOptions & {detail?: string}} options
   */
  callFailed(status, options = {}) {
    const { detail = '' } = requireKnownKeys(options, [...CHECK_KEYS, 'detail']);
    const message = this.#runCheck(
      native.reportFailedCall,
      requireStatus(status),
      options,
      requireString(detail, 'detail'),
    );
    return this.#readResult(message);
  }

  /** @param {CheckOptions & StreamOptions} options */
  stream(options = {}) {
    const { given, record } = requireKnownKeys(options, GUARD_STREAM_KEYS);
    const recordSettings = convertRecordOption(record);
    const data = convertGiven(given, Guard.getGivenShapes(this));
    return new Stream(native.startStream(getHandle(this), data, convertStreamOptions(options)), this, (handle, readChanges) =>
      this.#readResult(native.finishStream(handle, recordSettings), '', readChanges),
    );
  }

  /**
   * @param {(...values: unknown[]) => any} check
   * @param {unknown} answer
   * @param {CheckOptions} options
   * @param {string} [extraArgument]
   */
  #runCheck(check, answer, { given, record }, extraArgument) {
    const recordSettings = convertRecordOption(record);
    const shapes = Guard.getGivenShapes(this);
    const handle = getHandle(this);
    const packed = typeof given === 'object' ? pack(given, shapes.root) : undefined;
    if (packed === undefined)
      return check(handle, answer, convertUnpackableGiven(given, shapes), undefined, undefined, recordSettings, extraArgument);
    const cells = packed.getOverflowCells();
    // The addon makes a Node-API call to test each argument that is passed.
    if (cells === undefined && recordSettings === undefined && extraArgument === undefined)
      return check(handle, answer, packed.text, shapes.handle);
    return check(handle, answer, packed.text, shapes.handle, cells, recordSettings, extraArgument);
  }

  /**
   * @param {any} message the tape, or the tape and the result's handle if the rules have formulas
   * @param {string} [answer]
   * @param {(tape: Tape) => void} [readChanges] reads the changes of a stream, which precede the result
   */
  #readResult(message, answer, readChanges) {
    const tape = openTape(this.#hasFormulas ? message[0] : message, answer);
    readChanges?.(tape);
    const result = readResultOf(tape, this.name);
    return this.#hasFormulas ? this.#attachFormulas(result, message[1]) : result;
  }

  /** @type {(result: Result, handle: Handle) => Result} */
  #attachFormulas(result, handle) {
    return attachFormulas(result, () => native.getResultFormulas(handle), this);
  }

  /** @param {unknown} given */
  prepare(given) {
    return prepareGiven(getHandle(this), given, Guard.getGivenShapes(this));
  }

  /**
   * @param {string} text
   * @param {CheckOptions} options
   */
  locateFindings(text, options = {}) {
    const { given } = requireKnownKeys(options, ['given']);
    return locateFindings(getHandle(this), text, convertGiven(given, Guard.getGivenShapes(this)));
  }

  /** @param {ExportOptions} options */
  exportSchema(options = {}) {
    return exportJson(native.exportSchema, getHandle(this), Guard.getGivenShapes(this), options);
  }

  get '~standard'() {
    return createStandardProps(this);
  }

  /** @param {CheckOptions} options */
  toStandardSchema(options = {}) {
    return { '~standard': createStandardProps(this, requireKnownKeys(options, CHECK_KEYS)) };
  }

  /**
   * @param {unknown} paths
   * @param {ReplayOptions} options
   */
  replay(paths, options = {}) {
    const request = makeReplayRequest(paths, options);
    const { given, against } = options;
    const previous = against instanceof Guard ? against : undefined;
    return readReport(
      native.replayLog(getHandle(this), {
        ...request,
        given: convertGiven(given, Guard.getGivenShapes(this)),
        against: against === undefined ? undefined : requireHandle(against, Guard, 'against'),
        againstGiven: previous && convertGiven(given, Guard.getGivenShapes(previous)),
        callsHost: this.#callsHost || (previous !== undefined && previous.#callsHost),
      }),
    );
  }
}

module.exports = { Guard };
