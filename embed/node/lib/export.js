'use strict';

const { requireKnownKeys, requireString } = require('./argument_validation');
const { convertGiven } = require('./given');
const { openTape } = require('./tape');

/**
 * Exports a guard's schema or the tool definitions of rules.
 * @param {(...values: unknown[]) => any} nativeExport
 * @param {import('./native').Handle} handle
 * @param {import('./given').GivenShapes} shapes
 * @param {import('./index').ExportOptions} options
 */
function exportJson(nativeExport, handle, shapes, options) {
  const { target = 'json-schema', given } = requireKnownKeys(options, ['target', 'given']);
  const tape = openTape(nativeExport(handle, convertGiven(given, shapes), requireString(target, 'target')));
  return { schema: tape.next(), local: tape.readArray(() => ({ path: tape.next(), check: tape.next() })) };
}

module.exports = { exportJson };
