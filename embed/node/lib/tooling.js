'use strict';

// The options and reports of `test`, `lint` and `replay`.

const {
  requireCount,
  requireKnownKeys,
  requireObject,
  requireString,
  throwTypeError,
  toFilePath,
  toMoneyText,
} = require('./argument_validation');
const { openTape } = require('./tape');

const THRESHOLD_KEYS = ['minOk', 'minAccepted', 'maxEscalated', 'maxFilled', 'maxCost'];
const COUNT_KEYS = ['jobs', 'maxBroken', 'maxChanged'];
const REPLAY_KEYS = ['given', 'field', 'tool', 'groupBy', 'against', 'prices', ...THRESHOLD_KEYS, ...COUNT_KEYS];

/**
 * Returns the argument of the command's `--price`.
 * @param {[string, unknown]} entry
 */
function formatPrice([model, amounts]) {
  const name = `prices[${JSON.stringify(model)}]`;
  if (!Array.isArray(amounts)) return throwTypeError(name, 'an array of amounts', amounts);
  return `${model}=${amounts.map((amount, index) => toMoneyText(amount, `${name}[${index}]`))}`;
}

/**
 * Returns the part of the request for addon/tooling.cpp that does not depend on the guards.
 * @param {unknown} paths
 * @param {Record<string, any>} options
 */
function makeReplayRequest(paths, options) {
  const { field = 'content', tool = '', groupBy = '', prices = {} } = requireKnownKeys(options, REPLAY_KEYS);
  /** @type {(keys: string[], convert: (value: unknown, key: string) => unknown, unset?: string) => object} */
  const convertOptions = (keys, convert, unset) =>
    Object.fromEntries(keys.map((key) => [key, options[key] === undefined ? unset : convert(options[key], key)]));
  return {
    paths: [paths].flat().map((path) => toFilePath(path)),
    field: requireString(field, 'field'),
    tool: requireString(tool, 'tool'),
    groupBy: requireString(groupBy, 'groupBy'),
    prices: Object.entries(requireObject(prices, 'prices')).map(formatPrice),
    ...convertOptions(THRESHOLD_KEYS, toMoneyText, ''),
    ...convertOptions(COUNT_KEYS, requireCount),
  };
}

/** @param {import('./tape').TapeMessage} message */
const readReport = (message) => openTape(message).next();

module.exports = { makeReplayRequest, readReport };
