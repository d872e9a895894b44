'use strict';

// Presents a guard as a Standard Schema and a Standard JSON Schema (https://standardschema.dev).

const { toJson } = require('./json');

/** @import {CheckOptions, Finding, Guard} from './index' */

const VENDOR = 'gatelang';
const DIALECT_URIS = new Map([
  ['draft-2020-12', 'https://json-schema.org/draft/2020-12/schema'],
  ['draft-07', 'http://json-schema.org/draft-07/schema#'],
]);
const PATH_SEGMENT = /\.(?<name>[^.[]+)|\[(?<json>\d+|"(?:[^"\\]|\\.)*")\]/g;

class NotJsonError extends Error {}

/** @type {(finding: Finding) => {message: string, path: (string | number)[]}} */
const convertFinding = ({ message, path }) => ({
  message,
  path: Array.from(path.matchAll(PATH_SEGMENT), ([, name, json]) => name ?? JSON.parse(json)),
});

/**
 * @param {Guard} guard
 * @param {unknown} value
 * @param {CheckOptions} options
 */
function validateValue(guard, value, options) {
  if (guard.isFreeText && typeof value !== 'string') return { issues: [{ message: 'expected a string' }] };
  let text;
  try {
    text = guard.isFreeText ? String(value) : toJson(value, 'value', (message) => new NotJsonError(message));
  } catch (error) {
    if (error instanceof NotJsonError) return { issues: [{ message: error.message }] };
    throw error;
  }
  const result = guard.check(text, options);
  if (result.ok) return { value: result.value };
  const failures = result.findings.filter(({ action }) => action === 'rejected' || action === 'escalated');
  return { issues: failures.length > 0 ? failures.map(convertFinding) : [{ message: result.code }] };
}

/** @type {(guard: Guard, target: string, options: CheckOptions) => Record<string, unknown>} */
function exportInputSchema(guard, target, { given }) {
  const $schema = DIALECT_URIS.get(target);
  if ($schema === undefined) throw new TypeError(`target must be "draft-2020-12" or "draft-07", not "${target}"`);
  const schema = guard.isFreeText ? { type: 'string' } : guard.exportSchema({ given }).schema;
  // Draft 7 ignores the other newer keywords, but it would apply `items` to the elements under `prefixItems` too.
  if (target === 'draft-07' && toJson(schema, 'schema').includes('"prefixItems":['))
    throw new TypeError(`the schema of the guard "${guard.name}" has prefixItems, which draft-07 lacks`);
  return { ...schema, $schema };
}

/**
 * Returns the `~standard` property of `guard`. The `libraryOptions` of a call override `defaults`.
 * @type {(guard: any, defaults?: CheckOptions) => object}
 */
const createStandardProps = (guard, defaults = {}) => ({
  version: 1,
  vendor: VENDOR,
  /** @type {(value: unknown, options?: {libraryOptions?: CheckOptions}) => unknown} */
  validate: (value, options) => validateValue(guard, value, { ...defaults, ...options?.libraryOptions }),
  jsonSchema: {
    /** @param {{target: string, libraryOptions?: CheckOptions}} options */
    input: ({ target, libraryOptions }) => exportInputSchema(guard, target, { ...defaults, ...libraryOptions }),
    output() {
      throw new TypeError('a guard exports only the JSON Schema of its input; `gatelang types` describes its output');
    },
  },
});

module.exports = { VENDOR, createStandardProps };
