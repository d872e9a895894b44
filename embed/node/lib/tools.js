'use strict';

const { requireKnownKeys, requireString } = require('./argument_validation');
const { GatelangError } = require('./errors');
const { convertGiven } = require('./given');
const { NativeObject, getHandle, requireHandle } = require('./handles');
const { toJsonText } = require('./json');
const { native } = require('./native');
const { makeToolSettings, registerValidator } = require('./options');
const { serializeResponse } = require('./response_json');
const { Rules } = require('./rules');
const { convertTools } = require('./schema_json');
const { ToolStream } = require('./stream');
const { openTape, readNamedResult, readResult } = require('./tape');

/** @import {GivenOptions, ToolOptions} from './index' */

/** @param {ReturnType<typeof openTape>} tape */
function readToolCall(tape) {
  const call = { id: tape.next() ?? '', name: tape.next() ?? '', result: readNamedResult(tape) };
  const namespace = tape.next();
  return namespace === null ? call : { ...call, namespace };
}

/** @param {ReturnType<typeof openTape>} tape */
const readToolCalls = (tape) => ({
  ok: tape.next(),
  failure: tape.next() ? readNamedResult(tape) : null,
  calls: tape.readArray(readToolCall),
});

class Tools extends NativeObject {
  /** @type {InstanceType<typeof Rules> | undefined} */
  #rules;

  /**
   * @param {unknown} definitions
   * @param {Omit<ToolOptions, 'rules'> & {rules?: any}} options
   */
  constructor(definitions, options = {}) {
    const settings = makeToolSettings(options);
    const { rules } = options;
    const rulesHandle = rules === undefined ? undefined : requireHandle(rules, Rules, 'rules');
    const { json, validators } = convertTools(definitions);
    const validatorIds = Array.from(validators, ([name, validate]) => [
      name,
      registerValidator(validate, settings.callbacks),
    ]);
    // Rules from `fromSchema` have one guard, and may have a validator of their own.
    const policyValidatorId = rules && Rules.getValidatorId(rules);
    if (policyValidatorId !== undefined) validatorIds.push([rules.guardNames[0], policyValidatorId]);
    super(native.compileTools(json, settings, rulesHandle, validatorIds), settings);
    this.#rules = rules;
    const [unmatchedName] = validators.size > 0 ? new Set(validators.keys()).difference(new Set(this.names)) : [];
    if (unmatchedName !== undefined)
      throw new GatelangError(`tools: a schema is given under "${unmatchedName}", which is not the name of a tool`);
  }

  /** @returns {string[]} */
  get names() {
    return native.getToolNames(getHandle(this));
  }

  /**
   * @param {string} name
   * @returns {string | undefined}
   */
  definitionError(name) {
    return native.getDefinitionError(getHandle(this), requireString(name, 'name'));
  }

  /**
   * @param {string} name
   * @param {unknown} values
   * @param {GivenOptions} options
   */
  check(name, values, options = {}) {
    const json = toJsonText(values, 'arguments');
    return readResult(
      native.checkToolCall(getHandle(this), requireString(name, 'name'), json, this.#convertGiven(options)),
    );
  }

  /**
   * @param {unknown} response
   * @param {GivenOptions} options
   */
  checkResponse(response, options = {}) {
    return readToolCalls(
      openTape(native.checkToolCalls(getHandle(this), serializeResponse(response), this.#convertGiven(options))),
    );
  }

  /** @param {GivenOptions} options */
  stream(options = {}) {
    const handle = native.startToolStream(getHandle(this), this.#convertGiven(options));
    return new ToolStream(handle, this, (streamHandle, readChanges) => {
      const tape = openTape(native.finishToolStream(getHandle(this), streamHandle));
      readChanges(tape);
      return readToolCalls(tape);
    });
  }

  /**
   * Without rules, nothing reads the data.
   * @param {GivenOptions} options
   */
  #convertGiven(options) {
    const { given } = requireKnownKeys(options, ['given']);
    return this.#rules && convertGiven(given, Rules.getGivenShapes(this.#rules));
  }
}

module.exports = { Tools };
