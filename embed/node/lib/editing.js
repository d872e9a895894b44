'use strict';

// What an editor of rule files needs, besides the diagnostics of `compile` and `lint`.

const { requireKnownKeys, requireString } = require('./argument_validation');
const { native } = require('./native');
const { openTape } = require('./tape');

/** @import {FindingLocation} from './editing_types' */

/** @type {(text: string, options?: {name?: string}) => string} */
function format(text, options = {}) {
  const { name = '<rules>' } = requireKnownKeys(options, ['name']);
  return native.formatRules(requireString(text, 'the rules'), requireString(name, 'name'));
}

/** @type {(guardHandle: import('./native').Handle, text: string, given: unknown) => FindingLocation[]} */
function locateFindings(guardHandle, text, given) {
  const tape = openTape(native.locateFindings(guardHandle, requireString(text, 'the answer'), given));
  return tape.readArray(() => ({
    answer: tape.next() ? { start: tape.next(), end: tape.next() } : null,
    rule: tape.next() ? { file: tape.next(), line: tape.next() } : null,
  }));
}

module.exports = { format, locateFindings };
