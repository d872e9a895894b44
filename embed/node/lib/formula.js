'use strict';

const { requireKnownKeys, requireObject, requireString } = require('./argument_validation');
const { FormulaError } = require('./errors');
const { NativeObject, getHandle } = require('./handles');
const { toJsonText } = require('./json');
const { native } = require('./native');
const { makeFormulaSettings } = require('./options');
const { formulaGetters, openTape } = require('./tape');

/** @import {Evaluation, FormulaOptions} from './index' */
/** @import {Handle} from './native' */
/** @import {Result} from './tape' */

/** @type {(message: string) => Error} */
const makeInputError = (message) => new FormulaError(message, 'bad_input');

class CompiledFormula extends NativeObject {
  /** @param {unknown} inputs */
  evaluate(inputs = {}) {
    return openTape(native.evaluateFormula(getHandle(this), toJsonText(inputs, 'inputs', makeInputError))).next();
  }

  /**
   * @param {unknown} inputs
   * @returns {Evaluation}
   */
  tryEvaluate(inputs = {}) {
    let json;
    try {
      json = toJsonText(inputs, 'inputs', makeInputError);
    } catch (error) {
      if (error instanceof FormulaError) return { ok: false, code: error.code, message: error.message };
      throw error;
    }
    const tape = openTape(native.tryEvaluateFormula(getHandle(this), json));
    return tape.next() ? { ok: true, value: tape.next() } : { ok: false, code: tape.next(), message: tape.next() };
  }
}

class ReleasedFormula extends CompiledFormula {
  /**
   * @param {[Handle, string]} nativeFormula the handle and the description
   * @param {unknown} owner
   */
  constructor([handle, description], owner) {
    super(handle, owner);
    this.name = '';
    Object.assign(this, JSON.parse(description));
  }

  toJSON() {
    return JSON.parse(native.serializeFormula(getHandle(this)));
  }
}

class Formula extends CompiledFormula {
  /**
   * @param {unknown} json
   * @param {FormulaOptions} options
   */
  static fromJSON(json, options = {}) {
    const settings = makeFormulaSettings(requireKnownKeys(options, ['today', 'functions']));
    const text = toJsonText(json, 'the serialized formula', makeInputError);
    return new ReleasedFormula(native.deserializeFormula(text, settings), settings);
  }

  /**
   * @param {string} text
   * @param {Record<string, string>} inputs
   * @param {FormulaOptions} options
   */
  constructor(text, inputs = {}, options = {}) {
    const typedInputs = Object.entries(requireObject(inputs, 'inputs'));
    for (const [name, type] of typedInputs) requireString(type, `the type of ${name}`);
    const settings = makeFormulaSettings(options);
    super(native.compileFormula(requireString(text, 'the formula'), typedInputs, settings), settings);
  }
}

/**
 * Makes `result.formulas` call `compileFormulas` on first access.
 * @param {InstanceType<typeof Result>} result
 * @param {() => [Handle, string][]} compileFormulas returns the handle and the description of each formula
 * @param {unknown} owner keeps alive the host functions that the formulas may call
 */
function attachFormulas(result, compileFormulas, owner) {
  /** @type {(pair: [Handle, string]) => [string, CompiledFormula]} */
  const makeEntry = (pair) => {
    const formula = new ReleasedFormula(pair, owner);
    return [formula.name, formula];
  };
  /** @type {object | undefined} */
  let formulas;
  formulaGetters.set(result, () => (formulas ??= Object.fromEntries(compileFormulas().map(makeEntry))));
  return result;
}

module.exports = { Formula, attachFormulas };
