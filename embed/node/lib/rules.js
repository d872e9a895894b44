'use strict';

const {
  requireBoolean,
  requireKnownKeys,
  requireObject,
  requireString,
  requireText,
  toFilePath,
} = require('./argument_validation');
const { exportJson } = require('./export');
const { parseGivenShapes } = require('./given');
const { Guard } = require('./guard');
const { NativeObject, requireHandle, getHandle } = require('./handles');
const { native } = require('./native');
const { makeRuleSettings, registerValidator } = require('./options');
const { convertSchema } = require('./schema_json');
const { readReport } = require('./tooling');

/** @import {GivenShapes} from './given' */
/** @import {ExportOptions, Options} from './index' */
/** @import {Handle} from './native' */

class Rules extends NativeObject {
  /** @type {Map<string, InstanceType<typeof Guard>>} */
  #guards = new Map();
  /** @type {GivenShapes | undefined} */
  #givenShapes;
  #validatorId;
  #callsHost;

  /**
   * @param {Handle} handle
   * @param {ReturnType<typeof makeRuleSettings>} settings
   * @param {number} [validatorId] the callback that validates each value before a guard releases it
   */
  constructor(handle, settings, validatorId) {
    super(handle, settings);
    this.#callsHost = settings.functions.length > 0 || validatorId !== undefined;
    this.#validatorId = validatorId;
  }

  /** @param {Rules} rules */
  static getValidatorId(rules) {
    return rules.#validatorId;
  }

  /**
   * Selects what any of the guards reads.
   * @param {Rules} rules
   */
  static getGivenShapes(rules) {
    return (rules.#givenShapes ??= parseGivenShapes(native.getPolicyShapes(getHandle(rules))));
  }

  /** @returns {string[]} */
  get guardNames() {
    return native.getGuardNames(getHandle(this));
  }

  guard(name = '') {
    const createGuard = () =>
      new Guard(native.findGuard(getHandle(this), name, this.#validatorId), this, this.#callsHost);
    return this.#guards.getOrInsertComputed(requireString(name, "the guard's name"), createGuard);
  }

  /** @param {ExportOptions} options */
  exportTools(options = {}) {
    const { schema, local } = exportJson(native.exportTools, getHandle(this), Rules.getGivenShapes(this), options);
    return { tools: schema, local };
  }

  /** @param {{filter?: string}} options */
  test(options = {}) {
    const { filter = '' } = requireKnownKeys(options, ['filter']);
    return readReport(native.runTests(getHandle(this), requireString(filter, 'filter')));
  }

  /** @param {{explain?: boolean}} options */
  lint(options = {}) {
    const { explain = false } = requireKnownKeys(options, ['explain']);
    return readReport(native.lintRules(getHandle(this), requireBoolean(explain, 'explain')));
  }
}

/** @type {(path: string | URL, options?: Options) => Rules} */
function load(path, options = {}) {
  const settings = makeRuleSettings(options);
  return new Rules(native.loadRules(toFilePath(path), settings), settings);
}

/** @type {(text: string | Uint8Array, options?: Options & {name?: string}) => Rules} */
function compile(text, options = {}) {
  const { name = '<rules>', ...ruleOptions } = requireObject(options, 'options');
  const settings = makeRuleSettings(ruleOptions);
  return new Rules(
    native.compileRules(requireText(text, 'the rules'), requireString(name, 'name'), settings),
    settings,
  );
}

/** @type {(schema: unknown, options?: Options & {name?: string}) => Rules} */
function fromSchema(schema, options = {}) {
  const { name = 'schema', ...ruleOptions } = requireObject(options, 'options');
  const settings = makeRuleSettings(ruleOptions);
  const { json, validator } = convertSchema(schema);
  const handle = native.compileSchemaRules(json, requireString(name, 'name'), settings);
  return new Rules(handle, settings, registerValidator(validator, settings.callbacks));
}

class LiveRules extends NativeObject {
  /** @type {Rules | undefined} The host's own Rules, with their callbacks, or those of the file once they are read. */
  #current;
  #settings;

  /**
   * @param {string | URL | Rules} source
   * @param {Options} options
   */
  constructor(source, options = {}) {
    if (source instanceof Rules && Object.keys(options).length > 0)
      throw new TypeError('options are only allowed with a path: compiled Rules already have their options');
    const settings = makeRuleSettings(options);
    const isRules = source instanceof Rules;
    super(isRules ? native.makeLiveRules(getHandle(source)) : native.loadLiveRules(toFilePath(source), settings));
    this.#settings = settings;
    if (isRules) this.#current = source;
  }

  get current() {
    return (this.#current ??= new Rules(native.getCurrentRules(getHandle(this)), this.#settings));
  }

  guard(name = '') {
    native.requireLiveGuard(getHandle(this), requireString(name, "the guard's name"));
    return this.current.guard(name);
  }

  reload() {
    native.reloadRules(getHandle(this));
    this.#current = undefined;
  }

  /** @param {Rules} rules */
  replace(rules) {
    native.replaceRules(getHandle(this), requireHandle(rules, Rules, 'rules'));
    this.#current = rules;
  }
}

module.exports = { LiveRules, Rules, compile, fromSchema, load };
