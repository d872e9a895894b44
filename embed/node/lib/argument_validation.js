'use strict';

// Each function returns the validated argument, or throws a TypeError that names it.

const { isText } = require('./json');
const { fileURLToPath } = require('./native');

/** @type {(name: string, expected: string, value: unknown) => never} */
function throwTypeError(name, expected, value) {
  const actual = typeof value === 'number' || value == null ? value : (Object(value).constructor?.name ?? 'an object');
  throw new TypeError(`${name} must be ${expected}, not ${actual}`);
}

/** @type {(value: unknown, name: string) => string} */
const requireString = (value, name) => (typeof value === 'string' ? value : throwTypeError(name, 'a string', value));

/** @type {(value: unknown, name: string) => string | Uint8Array} */
const requireText = (value, name) => (isText(value) ? value : throwTypeError(name, 'a string or a Uint8Array', value));

/** @type {(value: unknown, name: string) => boolean} */
const requireBoolean = (value, name) => (typeof value === 'boolean' ? value : throwTypeError(name, 'a boolean', value));

/** @type {(value: unknown, name: string) => Function} */
const requireFunction = (value, name) =>
  typeof value === 'function' ? value : throwTypeError(name, 'a function', value);

/** @type {(value: unknown, name: string) => string[]} */
const requireStrings = (value, name) =>
  Array.isArray(value)
    ? value.map((item, index) => requireString(item, `${name}[${index}]`))
    : throwTypeError(name, 'an array', value);

/** @type {(value: any, name: string) => number} */
const requireCount = (value, name) =>
  Number.isSafeInteger(value) && value >= 0 ? value : throwTypeError(name, 'a non-negative safe integer', value);

/** @type {(value: any) => number} */
const requireStatus = (value) =>
  Number.isInteger(value) && value >= 0 && value < 1000
    ? value
    : throwTypeError('status', 'an HTTP status or 0', value);

/** @type {<T>(value: T, name: string) => T} */
const requireObject = (value, name) =>
  typeof value === 'object' && value !== null && !Array.isArray(value)
    ? value
    : throwTypeError(name, 'an object', value);

/**
 * Rejects a key that is not in `keys`, so that a misspelt option is not ignored.
 * @type {<T>(value: T, keys: string[], name?: string) => T}
 */
function requireKnownKeys(value, keys, name = 'options') {
  for (const key in requireObject(value, name)) {
    if (!keys.includes(key)) {
      throw new TypeError(`${name} has the unknown key ${JSON.stringify(key)}; the valid keys are ${keys.join(', ')}`);
    }
  }
  return value;
}

/** @type {(value: unknown, name: string) => string} */
const toMoneyText = (value, name) =>
  typeof value === 'string' || Number.isFinite(value)
    ? String(value)
    : throwTypeError(name, 'a number or a string', value);

/** @type {(value: unknown) => number} */
const toUnixSeconds = (value) =>
  value instanceof Date && value.getTime() >= 0
    ? Math.floor(value.getTime() / 1000)
    : throwTypeError('now', 'a valid Date', value);

/** @type {(value: unknown) => string} */
function toFilePath(value) {
  const path = value instanceof URL ? fileURLToPath(value) : requireString(value, 'path');
  if (path.includes('\0')) throw new TypeError(`path ${JSON.stringify(path)} must not contain a null character`);
  return path;
}

module.exports = {
  requireBoolean,
  requireCount,
  requireFunction,
  requireKnownKeys,
  requireObject,
  requireStatus,
  requireString,
  requireStrings,
  requireText,
  throwTypeError,
  toFilePath,
  toMoneyText,
  toUnixSeconds,
};
