'use strict';

// Random formulas must match exact fractions, and give the same digits and errors on every back end.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { addon, formulasOnly, wasm } = require('./backends');

let state = 1;
const generateInteger = (count) => (state = (state * 48271) % 2147483647) % count;
const choose = (items) => items[generateInteger(items.length)];

/** Evaluates on every back end. The result is text, which keeps all of its digits. */
function evaluateEverywhere(text) {
  const [expected, ...others] = [addon, wasm, formulasOnly].map(({ Formula }) =>
    new Formula(`str(${text})`).tryEvaluate(),
  );
  for (const actual of others) assert.deepEqual(actual, expected, text);
  return expected;
}

/** A fraction is a numerator and a positive denominator. */
function parseFraction(text) {
  const [mantissa, exponent = '0'] = text.split('e');
  const [integerPart, decimals = ''] = mantissa.split('.');
  const shift = BigInt(exponent) - BigInt(decimals.length);
  const digits = BigInt(integerPart + decimals);
  return shift < 0 ? [digits, 10n ** -shift] : [digits * 10n ** shift, 1n];
}

const getMagnitude = (integer) => (integer < 0 ? -integer : integer);

/** Each format, with its exact operation on a/b and c/d, which returns undefined for a division by zero. */
const OPERATIONS = [
  [(x, y) => `(${x} + ${y})`, (a, b, c, d) => [a * d + c * b, b * d]],
  [(x, y) => `(${x} - ${y})`, (a, b, c, d) => [a * d - c * b, b * d]],
  [(x, y) => `(${x} * ${y})`, (a, b, c, d) => [a * c, b * d]],
  [(x, y) => `(${x} % ${y})`, (a, b, c, d) => (c === 0n ? undefined : [(a * d) % (c * b), b * d])],
  [(x, y) => `(${x} / 8 - ${y})`, (a, b, c, d) => [a * d - 8n * c * b, 8n * b * d]],
  [(x, y) => `max(${x}, ${y})`, (a, b, c, d) => (a * d > c * b ? [a, b] : [c, d])],
  [
    (x, y) => `round(${x} * ${y}, 2)`,
    (a, b, c, d) => [(200n * a * c + (a * c < 0 ? -b * d : b * d)) / (2n * b * d), 100n],
  ],
];

function generateTerm(depth) {
  if (depth === 0) {
    const decimal = `${choose(['', '-'])}${generateInteger(1000)}.${generateInteger(1000)}`;
    const text = choose([decimal, decimal, decimal, `${generateInteger(20)}`, '9007199254740993']);
    return { text, value: parseFraction(text) };
  }
  const [left, right] = [generateTerm(depth - 1), generateTerm(generateInteger(depth))];
  const [formatOperation, compute] = choose(OPERATIONS);
  const value = left.value && right.value && compute(...left.value, ...right.value);
  return { text: formatOperation(left.text, right.text), value };
}

test('exact arithmetic matches fractions, and a quotient matches to 15 digits', () => {
  let quotientCount = 0;
  for (let index = 0; index < 1500; index++) {
    const [dividend, divisor] = [generateTerm(3), generateTerm(2)];
    const exact = evaluateEverywhere(dividend.text);
    assert.equal(exact.ok, dividend.value !== undefined, dividend.text);
    if (!exact.ok) continue;
    const [a, b] = dividend.value;
    const [numerator, denominator] = parseFraction(exact.value);
    assert.equal(numerator * b, a * denominator, dividend.text);

    const quotient = evaluateEverywhere(`${dividend.text} / ${divisor.text}`);
    assert.equal(quotient.ok, divisor.value !== undefined && divisor.value[0] !== 0n);
    if (!quotient.ok) continue;
    const [c, d] = divisor.value;
    const [p, q] = parseFraction(quotient.value);
    assert.ok(getMagnitude(p * b * c - a * d * q) * 10n ** 14n <= getMagnitude(a * d * q));
    quotientCount++;
  }
  assert.ok(quotientCount > 1000);
});

function generateReal() {
  const digits = `${choose(['', '', '-'])}${generateInteger(10)}.${generateInteger(10 ** (1 + generateInteger(9)))}`;
  const exponent = choose([0, 0, -1, -1, 1, generateInteger(20) - 10, generateInteger(600) - 300]);
  return `(${digits}e${exponent}${choose(['', '', ' / 7'])})`;
}

const UNARY_FUNCTIONS = 'sqrt cbrt exp ln log10 log2 sin cos tan asin acos atan radians degrees'.split(' ');
for (const template of [
  ...UNARY_FUNCTIONS.map((name) => `${name}(#)`),
  ...['hypot(#, #)', 'atan2(#, #)', 'log(#, #)', '# ^ #', '# ^ 360', '# ^ -17', 'round(exp(#) * #, 4)'],
]) {
  test(`${template} has the same digits on every back end`, () => {
    const results = Array.from({ length: 500 }, () => evaluateEverywhere(template.replaceAll('#', generateReal)));
    assert.ok(results.filter(({ ok }) => ok).length > 100);
  });
}

test('an exact argument close to 1 keeps its precision', () => {
  assert.equal(evaluateEverywhere('acos(0.99999999999999999999)').value, '0.00000000014142135623731');
  assert.equal(evaluateEverywhere('ln(1.00000000000000000003) * 1e20').value, '3');
});
