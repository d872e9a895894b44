'use strict';

// Writes the host's data as JSON. JSON.stringify would throw on a BigInt, and would silently turn NaN, a Map or a
// Promise into null or {}.

const { HugeNumber } = require('./numbers');
const { COMPLETE } = require('./shapes');
const { Result } = require('./tape');

/** @import {Shape} from './shapes' */

const MAX_DEPTH = 256;

/** @type {(segment: string | number) => string} */
const formatPathSegment = (segment) =>
  typeof segment === 'string' && /^\w+$/.test(segment) ? `.${segment}` : `[${JSON.stringify(segment)}]`;

/** @type {(value: unknown) => string} */
const getTypeTag = (value) => Object.prototype.toString.call(value).slice('[object '.length, -1);

/** The depth to which `isPlainJson` looks, and the depth to which a value's children are tested if it fails. */
const MAX_PLAIN_DEPTH = 32;
const MAX_RETEST_DEPTH = 1;

/**
 * True if JSON.stringify, which is several times faster, writes `value` as `toJson` does.
 * @type {(value: any, depth: number) => boolean}
 */
function isPlainJson(value, depth) {
  if (typeof value !== 'object') return typeof value === 'string' || typeof value === 'boolean' || Number.isFinite(value);
  if (value === null) return true;
  if (depth === MAX_PLAIN_DEPTH || typeof value.toJSON === 'function') return false;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) if (!isPlainJson(value[index], depth + 1)) return false;
    return true;
  }
  if (value.constructor !== Object || Symbol.toStringTag in value) return false;
  for (const key in value) {
    const member = value[key];
    if (member !== undefined && !isPlainJson(member, depth + 1)) return false;
  }
  return true;
}

/** @type {(value: unknown, shape: Shape) => boolean} */
const canStringify = (value, shape) => shape === COMPLETE && isPlainJson(value, 0);

/**
 * @param {unknown} data
 * @param {string} subject the root of the path in an error message
 * @param {(message: string) => Error} createError
 * @param {Shape} rootShape selects the members to write
 */
function toJson(data, subject, createError = TypeError, rootShape = COMPLETE) {
  if (canStringify(data, rootShape)) return JSON.stringify(data);
  /** @type {(string | number)[]} */
  const path = [];
  /** @param {string} reason */
  const makePathError = (reason) =>
    createError(`${subject}${path.slice(0, 12).map(formatPathSegment).join('')}: ${reason}`);

  /** @type {(value: unknown, segment: string | number, shape: Shape) => string} */
  function writeChild(value, segment, shape) {
    if (path.push(segment) > MAX_DEPTH)
      throw makePathError(`the data contains itself, or is nested more than ${MAX_DEPTH} deep`);
    const json = path.length <= MAX_RETEST_DEPTH && canStringify(value, shape) ? JSON.stringify(value) : write(value, shape);
    path.pop();
    return json;
  }

  /** @type {(value: any, shape: Shape) => string} */
  function writeObject(value, shape) {
    const members = [];
    const unreadKeys = [];
    for (const key of Object.keys(value)) {
      const fieldShape = shape.fields.get(key);
      if (fieldShape === null) continue;
      const memberShape = fieldShape ?? shape.otherMembers;
      if (memberShape === null) {
        unreadKeys.push(key);
        continue;
      }
      const member = value[key];
      if (member !== undefined) members.push(`${JSON.stringify(key)}:${writeChild(member, key, memberShape)}`);
    }
    if (members.length < shape.fields.size) {
      for (const key of unreadKeys) if (key.isWellFormed()) members.push(`${JSON.stringify(key)}:null`);
    }
    return `{${members}}`;
  }

  /** @type {(value: any, shape: Shape) => string} */
  function write(value, shape) {
    if (value instanceof HugeNumber) return value.text;
    const error = shape.findError && Object(value) === value ? shape.findError(value) : undefined;
    if (error !== undefined) throw makePathError(error);
    if (typeof value?.toJSON === 'function' && typeof value === 'object' && !(value instanceof Result)) {
      value = value.toJSON();
    }
    if (typeof value === 'string') return JSON.stringify(value);
    if (Number.isFinite(value) || typeof value === 'boolean' || typeof value === 'bigint' || value === null) {
      return String(value);
    }
    if (typeof value !== 'object')
      throw makePathError(`${typeof value === 'number' ? value : typeof value} is not JSON`);
    if (Array.isArray(value)) return `[${Array.from(value, (item, index) => writeChild(item, index, shape.elements))}]`;
    if (getTypeTag(value) !== 'Object') throw makePathError(`${getTypeTag(value)} is not JSON`);
    return writeObject(value, shape);
  }

  return write(data, rootShape);
}

/** @type {(value: unknown) => value is string | Uint8Array} */
const isText = (value) => typeof value === 'string' || value instanceof Uint8Array;

/** @type {(...values: Parameters<typeof toJson>) => string | Uint8Array} */
const toJsonText = (value, subject, createError, shape) =>
  isText(value) ? value : toJson(value, subject, createError, shape);

/** @type {(value: unknown) => string} */
const stringify = (value) => toJson(value, 'value');

module.exports = { toJsonText, isText, stringify, toJson };
