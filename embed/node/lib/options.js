'use strict';

// Turns users' options into the settings that addon/options.cpp reads.

const { CallbackRegistry } = require('./callbacks');
const {
  requireBoolean,
  requireCount,
  requireFunction,
  requireKnownKeys,
  requireObject,
  requireString,
  requireStrings,
  requireText,
  toMoneyText,
} = require('./argument_validation');
const { toJson } = require('./json');
const { serializeSchema } = require('./schema_json');
const { openTape } = require('./tape');

/** @import {Bill, FormulaOptions, HostFunction, Limits, Options, SchemaOptions, ToolOptions} from './index' */
/** @import {Validator} from './schema_json' */

const encoder = new TextEncoder();
const SCHEMA_KEYS = ['dialect', 'formats', 'resolve'];
const BILL_KEYS = ['usage', 'cost'];

/** @type {(limits?: Limits) => [string, number][]} */
const convertLimits = (limits = {}) =>
  Object.entries(requireObject(limits, 'limits')).map(([name, value]) => [name, requireCount(value, `limits.${name}`)]);

/**
 * The wrapper returns the result as JSON bytes, or an error message as a string.
 * @type {(call: Function) => (message: any) => unknown}
 */
const wrapHostFunction = (call) => (message) => {
  const values = openTape(message).readArray((tape) => tape.next());
  try {
    return encoder.encode(toJson(call(...values), 'return value'));
  } catch (error) {
    return String(error);
  }
};

/** @type {(functions: Record<string, HostFunction> | undefined, callbacks: InstanceType<typeof CallbackRegistry>) => object[]} */
const convertFunctions = (functions = {}, callbacks) =>
  Object.entries(requireObject(functions, 'functions')).map(([name, declaration]) => {
    const optionPath = `functions.${name}`;
    const { parameters, returns, call } = requireKnownKeys(declaration, ['parameters', 'returns', 'call'], optionPath);
    return {
      name,
      parameters: requireStrings(parameters, `${optionPath}.parameters`),
      returns: requireString(returns, `${optionPath}.returns`),
      callback: callbacks.add(wrapHostFunction(requireFunction(call, `${optionPath}.call`))),
    };
  });

/**
 * Registers a callback that returns a document for a name, and returns the callback's id.
 * @param {unknown} source
 * @param {string} name
 * @param {InstanceType<typeof CallbackRegistry>} callbacks
 * @param {(found: unknown, name: string) => unknown} read
 */
function registerReader(source, name, callbacks, read) {
  if (source === undefined) return undefined;
  const find = requireFunction(source, name);
  return callbacks.add((requestedName) => {
    const found = find(requestedName);
    return found == null ? undefined : read(found, `the result of ${name}`);
  });
}

/**
 * Returns the callback's id. The callback returns undefined, a failure, or an error message as a string.
 * @type {(validate: Validator | undefined, callbacks: InstanceType<typeof CallbackRegistry>) => number | undefined}
 */
function registerValidator(validate, callbacks) {
  if (validate === undefined) return undefined;
  return callbacks.add((message) => {
    const value = openTape(message).next();
    try {
      return validate(value);
    } catch (error) {
      return String(error);
    }
  });
}

/** @type {(options: SchemaOptions, callbacks: InstanceType<typeof CallbackRegistry>) => object} */
function convertSchemaOptions({ dialect = '2020-12', formats, resolve }, callbacks) {
  return {
    dialect: requireString(dialect, 'dialect'),
    formats: formats === undefined ? undefined : requireBoolean(formats, 'formats'),
    resolve: registerReader(resolve, 'resolve', callbacks, serializeSchema),
  };
}

/**
 * Each schema option can be at the top level, which takes precedence, or under `schemas`.
 * @type {(options: SchemaOptions & {schemas?: SchemaOptions}) => SchemaOptions}
 */
function mergeSchemaOptions({ schemas = {}, dialect, formats, resolve }) {
  requireKnownKeys(schemas, SCHEMA_KEYS, 'schemas');
  return {
    dialect: dialect ?? schemas.dialect,
    formats: formats ?? schemas.formats,
    resolve: resolve ?? schemas.resolve,
  };
}

/**
 * Returns the settings that rules and formulas have in common.
 * @param {FormulaOptions} options
 */
function makeCommonSettings({ limits, today = '', functions }) {
  const callbacks = new CallbackRegistry();
  return {
    limits: convertLimits(limits),
    today: requireString(today, 'today'),
    functions: convertFunctions(functions, callbacks),
    callbacks,
  };
}

/** @param {Options} options */
function makeRuleSettings(options) {
  const { readImport, allowUnregisteredFunctions = false } = requireKnownKeys(options, [
    'limits',
    'today',
    'functions',
    'readImport',
    'allowUnregisteredFunctions',
    'schemas',
    ...SCHEMA_KEYS,
  ]);
  const shared = makeCommonSettings(options);
  return {
    ...shared,
    readImport: registerReader(readImport, 'readImport', shared.callbacks, requireText),
    allowUnregisteredFunctions: requireBoolean(allowUnregisteredFunctions, 'allowUnregisteredFunctions'),
    schemas: convertSchemaOptions(mergeSchemaOptions(options), shared.callbacks),
  };
}

/** @param {FormulaOptions} options */
function makeFormulaSettings(options) {
  const { calls } = requireKnownKeys(options, ['limits', 'today', 'functions', 'calls']);
  return { ...makeCommonSettings(options), calls: calls === undefined ? undefined : requireStrings(calls, 'calls') };
}

/** @param {SchemaOptions & {limits?: Limits}} options */
function makeValidatorSettings(options) {
  const { limits } = requireKnownKeys(options, [...SCHEMA_KEYS, 'limits']);
  const callbacks = new CallbackRegistry();
  return { ...convertSchemaOptions(options, callbacks), limits: convertLimits(limits), callbacks };
}

/** @param {ToolOptions} options */
function makeToolSettings(options) {
  const {
    limits,
    exact = false,
    junk = true,
  } = requireKnownKeys(options, ['limits', 'exact', 'junk', 'rules', 'schemas', ...SCHEMA_KEYS]);
  const callbacks = new CallbackRegistry();
  return {
    limits: convertLimits(limits),
    exact: requireBoolean(exact, 'exact'),
    junk: requireBoolean(junk, 'junk'),
    schemas: convertSchemaOptions(mergeSchemaOptions(options), callbacks),
    callbacks,
  };
}

/** @type {(bill: Bill) => object} */
const convertBill = ({ usage, cost }) => ({
  usage:
    usage === undefined
      ? undefined
      : {
          input_tokens: requireCount(requireObject(usage, 'usage').input_tokens, 'usage.input_tokens'),
          output_tokens: requireCount(usage.output_tokens, 'usage.output_tokens'),
          cache_read_tokens: requireCount(usage.cache_read_tokens ?? 0, 'usage.cache_read_tokens'),
          cache_write_tokens: requireCount(usage.cache_write_tokens ?? 0, 'usage.cache_write_tokens'),
        },
  cost: cost === undefined ? undefined : toMoneyText(cost, 'cost'),
});

module.exports = {
  BILL_KEYS,
  convertBill,
  makeFormulaSettings,
  makeRuleSettings,
  makeToolSettings,
  makeValidatorSettings,
  registerValidator,
};
