'use strict';

// Serializes schemas and tool definitions. A Standard Schema becomes its JSON Schema and a validator. The members of any
// other schema object are not a JSON Schema, and as one they would accept any value, so such an object is an error.

const { toJsonText } = require('./json');
const { createShape } = require('./shapes');
const { VENDOR } = require('./standard_schema');

/** @typedef {(value: unknown) => {path: string[], message: string} | undefined} Validator Returns the first issue. */

const AI_SDK_SCHEMA = Symbol.for('vercel.ai.schema');
const PARAMETER_KEYS = ['parameters', 'input_schema', 'inputSchema', 'parametersJsonSchema', 'parameters_json_schema'];
/** No format nests a tool's schema deeper. The serializer reports a cycle. */
const MAX_DEFINITION_DEPTH = 8;

/**
 * True for an object literal of any realm, and for an object with no prototype.
 * @param {object} value
 */
const isPlainObject = (value) => Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null;

/** @type {(found: string, replacement: string) => string} */
const formatError = (found, replacement) => `expected a JSON Schema, but found ${found}; pass ${replacement}`;

/**
 * Returns the `~standard` property of a library's schema. It is ignored on the result of z.toJSONSchema, a plain object
 * on which it is not enumerable.
 * @param {any} value
 */
function getStandardProperties(value) {
  if (Object(value) !== value) return undefined;
  const isJsonSchema = isPlainObject(value) && !Object.prototype.propertyIsEnumerable.call(value, '~standard');
  return isJsonSchema && typeof value !== 'function' ? undefined : value['~standard'];
}

/** @type {(value: any) => string | undefined} */
function findLibrarySchemaError(value) {
  if (AI_SDK_SCHEMA in value) return formatError("the AI SDK's schema wrapper", 'its `jsonSchema` property');
  const props = getStandardProperties(value);
  const vendor = props?.vendor ?? (!isPlainObject(value) && '_def' in value ? 'zod' : undefined);
  if (vendor === undefined) return undefined;
  if (vendor === VENDOR) return formatError('a guard', 'its rules to Tools as the option `rules`, or its exported schema');
  if (props?.jsonSchema !== undefined)
    return formatError(
      `a ${vendor} schema`,
      'it as the whole schema of fromSchema or of a tool, or convert it to JSON Schema',
    );
  if (vendor === 'zod') return formatError('a Zod schema without Standard JSON Schema', 'a schema of `zod` 4.2 or later');
  const found = `a ${vendor} schema without Standard JSON Schema`;
  return formatError(found, "the result of that library's conversion to JSON Schema");
}

/** @type {(value: any) => string | undefined} */
function findSchemaError(value) {
  if (Array.isArray(value) || value instanceof Date) return undefined;
  const error = findLibrarySchemaError(value);
  if (error !== undefined || isPlainObject(value)) return error;
  const found = typeof value === 'function' ? 'a function' : `an instance of ${value.constructor?.name || 'a class'}`;
  return formatError(found, 'a plain object or JSON text');
}

/** The value of a keyword such as `default` is data, which may be a class's instance or a HugeNumber. */
const INSTANCE = createShape({}, { findError: findLibrarySchemaError });
const INSTANCE_KEYWORDS = ['const', 'default', 'enum', 'example', 'examples'];
const SCHEMA = createShape(Object.fromEntries(INSTANCE_KEYWORDS.map((key) => [key, INSTANCE])), {
  findError: findSchemaError,
});
const TOOLS = createShape(Object.fromEntries(PARAMETER_KEYS.map((key) => [key, SCHEMA])), {
  findError: findLibrarySchemaError,
});

/** @type {(schema: unknown, subject?: string) => string | Uint8Array} */
const serializeSchema = (schema, subject = 'schema') => toJsonText(schema, subject, TypeError, SCHEMA);

/** @type {(props: any) => Validator} */
const createValidator = (props) => (value) => {
  const result = props.validate(value);
  if (typeof result.then === 'function') {
    result.then(undefined, () => {}); // The error below reports it; an unhandled rejection would end the process.
    throw new TypeError(`the validation of the ${props.vendor} schema threw or is asynchronous; it must be synchronous`);
  }
  if (!result.issues) return undefined;
  const { message = 'the value is invalid', path = [] } = result.issues[0] ?? {};
  return { path: Array.from(path, (/** @type {any} */ segment) => String(segment?.key ?? segment)), message };
};

/**
 * Returns a copy of `schema` in which objects forbid undeclared keys unless they say otherwise. A library ignores such
 * keys, so they would be released unchecked. An intersection stays open: each operand lacks the keys of the others.
 * @type {(schema: any, closesDefinitions: boolean) => any}
 */
function closeObjects(schema, closesDefinitions) {
  /** @param {unknown} child */
  const close = (child) => closeObjects(child, closesDefinitions);
  if (Array.isArray(schema)) return schema.map(close);
  if (typeof schema !== 'object' || schema.allOf) return schema;
  const closed = { ...schema };
  for (const key of ['items', 'prefixItems', 'anyOf', 'oneOf', 'additionalProperties']) closed[key] &&= close(schema[key]);
  for (const key of closesDefinitions ? ['properties', '$defs'] : ['properties'])
    closed[key] &&= Object.fromEntries(Object.entries(schema[key]).map(([name, child]) => [name, close(child)]));
  if (schema.properties) closed.additionalProperties ??= false;
  return closed;
}

/**
 * Returns undefined unless `value` is another library's Standard JSON Schema.
 * @type {(value: unknown) => {schema: object, validator?: Validator} | undefined}
 */
function readStandardSchema(value) {
  const props = getStandardProperties(value);
  if (props?.jsonSchema === undefined || props.vendor === VENDOR) return undefined;
  const schema = props.jsonSchema.input({ target: 'draft-2020-12' });
  return { schema, validator: props.validate && createValidator(props) };
}

/** @type {(schema: unknown) => {json: string | Uint8Array, validator?: Validator}} */
function convertSchema(schema) {
  const standard = readStandardSchema(schema);
  if (standard === undefined) return { json: serializeSchema(schema) };
  const hasIntersection = JSON.stringify(standard.schema).includes('"allOf":[');
  return { json: serializeSchema(closeObjects(standard.schema, !hasIntersection)), validator: standard.validator };
}

/**
 * Replaces each Standard Schema in tool definitions, and adds its validator to `validators` under the tool's name.
 * `name` is that of the enclosing tool, or of the enclosing namespace with a dot.
 * @type {(value: any, validators: Map<string, Validator>, name?: string, depth?: number) => unknown}
 */
function replaceStandardSchemas(value, validators, name = '', depth = 0) {
  if (typeof value !== 'object' || value === null || depth > MAX_DEFINITION_DEPTH) return value;
  if (Array.isArray(value)) return value.map((item) => replaceStandardSchemas(item, validators, name, depth + 1));
  if (!isPlainObject(value) || findLibrarySchemaError(value) !== undefined) return value;
  if (typeof value.name === 'string')
    name = value.type === 'namespace' ? `${value.name}.` : (name.endsWith('.') ? name : '') + value.name;
  /** @param {any} schema */
  const replaceSchema = (schema) => {
    const standard = readStandardSchema(schema);
    if (standard?.validator) validators.set(name, standard.validator);
    return standard?.schema ?? schema;
  };
  const members = Object.entries(value).map(([key, member]) => {
    if (!PARAMETER_KEYS.includes(key)) return [key, replaceStandardSchemas(member, validators, name, depth + 1)];
    const isBedrockWrapper = key === 'inputSchema' && getStandardProperties(member?.json) !== undefined;
    if (isBedrockWrapper) return [key, { json: replaceSchema(member.json) }];
    return [key, replaceSchema(member)];
  });
  return Object.fromEntries(members);
}

/** @param {unknown} definitions */
function convertTools(definitions) {
  /** @type {Map<string, Validator>} */
  const validators = new Map();
  const converted = replaceStandardSchemas(definitions, validators);
  return { json: toJsonText(converted, 'tools', TypeError, TOOLS), validators };
}

module.exports = { convertSchema, convertTools, serializeSchema };
