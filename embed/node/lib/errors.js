'use strict';

/** @import {Diagnostic} from './index' */

class GatelangError extends Error {
  name = 'GatelangError';
}

class RuleError extends GatelangError {
  name = 'RuleError';

  /**
   * @param {string} message
   * @param {Diagnostic[]} diagnostics
   */
  constructor(message, diagnostics) {
    super(message);
    this.diagnostics = diagnostics;
  }
}

class GivenError extends GatelangError {
  name = 'GivenError';
}

class FormulaError extends GatelangError {
  name = 'FormulaError';

  /**
   * @param {string} message
   * @param {string} code
   */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/** @type {(row: any[]) => Diagnostic} */
const makeDiagnostic = ([file, line, column, message, hint, excerpt, begin, end]) => ({
  file,
  line,
  column,
  message,
  hint,
  excerpt,
  begin,
  end,
});

/**
 * Creates the JavaScript error for a C++ exception.
 * @type {(kind: string, message: string, detail: any) => Error}
 */
function makeError(kind, message, detail) {
  if (kind === 'rule') return new RuleError(message, detail.map(makeDiagnostic));
  if (kind === 'formula') return new FormulaError(message, detail);
  return kind === 'given' ? new GivenError(message) : new GatelangError(message);
}

module.exports = { GatelangError, RuleError, GivenError, FormulaError, makeError };
