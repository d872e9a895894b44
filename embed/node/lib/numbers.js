'use strict';

/** A number that is outside the range of a double and too long for a BigInt, such as 1e999999999. */
class HugeNumber {
  /** @param {string} text */
  constructor(text) {
    this.text = text;
  }

  toString() {
    return this.text;
  }

  toJSON() {
    return this.text;
  }

  /** @returns {never} */
  valueOf() {
    throw new RangeError('a HugeNumber is too large for arithmetic');
  }
}

const MAX_DIGITS = 10_000;

/**
 * Parses a JSON number that is an integer or is outside the range of a double.
 * @type {(text: string) => bigint | HugeNumber}
 */
function parseBigNumber(text) {
  const [mantissa, exponent = '0'] = text.split(/e/i);
  const [integerPart, fraction = ''] = mantissa.split('.');
  if (integerPart === text && text.length <= MAX_DIGITS) return BigInt(text);
  if (!Number.isFinite(Number(text))) return new HugeNumber(text);
  const shift = Number(exponent) - fraction.length;
  return BigInt(shift < 0 ? (integerPart + fraction).slice(0, shift) : integerPart + fraction + '0'.repeat(shift));
}

/**
 * Returns a copy that JSON.stringify accepts, with each BigInt as a string.
 * @type {(value: unknown) => unknown}
 */
function stringifyBigInts(value) {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'object' || value === null || value instanceof HugeNumber) return value;
  if (Array.isArray(value)) return value.map(stringifyBigInts);
  return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, stringifyBigInts(member)]));
}

module.exports = { HugeNumber, parseBigNumber, stringifyBigInts };
