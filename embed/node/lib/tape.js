'use strict';

// Builds values from the cells that addon/tape.cpp writes. A tape is read to its end before the addon is called again.

const { builders, cachedStrings, defineShape } = require('./builders');
const {
  ABSENT,
  BIG_NUMBER,
  BOOLEAN,
  CACHED_STRING,
  ENTRIES,
  FLOAT64,
  HAS_DEFINITIONS_WORD,
  INTEGER,
  LIST,
  NULL,
  SHAPED,
  STRING,
  TAG_BITS,
  TAPE_WORD,
} = require('./cells');
const { native, shared } = require('./native');
const { parseBigNumber, stringifyBigInts } = require('./numbers');

/** @import {Finding} from './index' */
/**
 * The text, and the cells if they do not fit in the shared block.
 * @typedef {string | undefined | [string, ArrayBuffer]} TapeMessage
 */

/** @typedef {Tape} TapeReader */
/** @typedef {Result} ResultObject */

/** Fetches the shapes and strings that the addon has defined since the last call. */
function updateDefinitions() {
  /** @type {[[number, string[]][], [number, string][]]} */
  const [shapes, strings] = native.getTapeDefinitions();
  for (const [shape, keys] of shapes) defineShape(shape, keys);
  for (const [slot, text] of strings) cachedStrings[slot] = text;
  shared.words[HAS_DEFINITIONS_WORD] = 0;
}

class Tape {
  /**
   * @param {TapeMessage} message
   * @param {string} answer
   */
  constructor(message, answer) {
    if (shared.words[HAS_DEFINITIONS_WORD] !== 0) updateDefinitions();
    const isShared = typeof message !== 'object';
    this.words = isShared ? shared.words : new Int32Array(message[1]);
    this.doubles = isShared ? shared.doubles : new Float64Array(message[1]);
    /** The index of the next cell's first word. */
    this.index = isShared ? TAPE_WORD : 0;
    this.text = isShared ? (message ?? '') : message[0];
    this.textOffset = 0;
    this.answer = answer;
  }

  /** @returns {any} */
  next() {
    const { words, index } = this;
    this.index = index + 2;
    const head = words[index];
    const payload = words[index + 1];
    return head === NULL ? null : head === CACHED_STRING ? cachedStrings[payload] : this.readCell(head, payload);
  }

  /** Like `next`, and faster if the value is an object. */
  nextObject() {
    return this.words[this.index] === SHAPED ? builders[this.nextInteger()](this) : this.next();
  }

  /** Reads a count or a flag that fits in 31 bits. */
  nextInteger() {
    return this.words[(this.index += 2) - 1];
  }

  /** @type {(head: number, payload: number) => unknown} */
  readCell(head, payload) {
    switch (head) {
      case ABSENT:
        return undefined;
      case NULL:
        return null;
      case BOOLEAN:
        return payload === 1;
      case INTEGER:
        return payload;
      case FLOAT64:
        return this.doubles[((this.index += 2) >> 1) - 1];
      case BIG_NUMBER:
        return parseBigNumber(this.readString(payload));
      case STRING:
        return this.readString(payload);
      case LIST:
        return this.readValues(payload);
      case SHAPED:
        return builders[payload](this);
      case ENTRIES:
        return Object.fromEntries(Array.from({ length: payload }, () => this.readValues(2)));
      case CACHED_STRING:
        return cachedStrings[payload];
      default:
        return this.answer.substring(payload, payload + (head >> TAG_BITS));
    }
  }

  /** @param {number} length */
  readString(length) {
    return this.text.substring(this.textOffset, (this.textOffset += length));
  }

  /** @type {(length: number) => any} */
  readValues(length) {
    const items = new Array(length);
    for (let index = 0; index < length; index++) items[index] = this.next();
    return items;
  }

  /**
   * Reads a count, and then calls `read` that many times.
   * @type {<T>(read: (tape: Tape) => T) => T[]}
   */
  readArray(read) {
    const items = [];
    for (let remaining = this.next(); remaining > 0; remaining--) items.push(read(this));
    return items;
  }
}

/** @type {(message: TapeMessage, answer?: string) => Tape} */
const openTape = (message, answer = '') => new Tape(message, answer);

/** @type {(tape: Tape) => Finding} */
function readFinding(tape) {
  /** @type {Finding} */
  const finding = {
    gate: tape.next(),
    code: tape.next(),
    path: tape.next(),
    action: tape.next(),
    message: tape.next(),
  };
  const was = tape.next();
  const now = tape.next();
  if (was !== undefined) finding.was = was;
  if (now !== undefined) finding.now = now;
  return finding;
}

/** @type {WeakMap<Result, () => object>} For a result that may have formulas, the function that returns them. */
const formulaGetters = new WeakMap();

/** Has the same members, in the same order, as the result JSON of the other hosts. */
class Result {
  /**
   * @param {string} guard
   * @param {number} version
   * @param {string} outcome
   * @param {boolean} ok
   * @param {any} value
   */
  constructor(guard, version, outcome, ok, value) {
    this.guard = guard;
    this.version = version;
    this.outcome = outcome;
    this.ok = ok;
    this.value = value;
  }

  get formulas() {
    return formulaGetters.get(this)?.() ?? {};
  }

  toJSON() {
    return stringifyBigInts(this);
  }
}

/** @type {(tape: Tape, guard: string, version: number, value: unknown, outcome: string) => Result} */
function readDetails(tape, guard, version, value, outcome) {
  /** @type {any} */
  const result = new Result(guard, version, outcome, tape.nextInteger() === 1, value);
  const posture = tape.next();
  if (posture !== null) result.posture = posture;
  result.gate = tape.next();
  result.code = tape.next();
  result.retry = tape.nextInteger() === 1;
  const model = tape.next();
  if (model !== null) result.model = model;
  if (tape.nextInteger() === 1) result.usage = { input_tokens: tape.next(), output_tokens: tape.next() };
  const findings = new Array(tape.nextInteger());
  for (let index = 0; index < findings.length; index++) findings[index] = readFinding(tape);
  result.findings = findings;
  const omitted = tape.next();
  if (omitted > 0) result.findings_omitted = omitted;
  result.feedback = tape.next();
  return result;
}

/** @type {(tape: Tape, guard: string) => Result} */
function readResultOf(tape, guard) {
  const version = tape.nextInteger() >>> 0;
  const value = tape.nextObject();
  const outcome = tape.next();
  if (outcome !== null) return readDetails(tape, guard, version, value, outcome);
  /** @type {any} */
  const result = new Result(guard, version, 'accepted', true, value);
  result.gate = null;
  result.code = null;
  result.retry = false;
  result.findings = [];
  result.feedback = null;
  return result;
}

/** @type {(tape: Tape) => Result} */
const readNamedResult = (tape) => readResultOf(tape, tape.next());

/** @type {(message: TapeMessage) => Result} */
const readResult = (message) => readNamedResult(openTape(message));

module.exports = { Result, formulaGetters, openTape, readNamedResult, readResult, readResultOf };
