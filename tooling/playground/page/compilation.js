// Compiles and lints the rule file, and converts its diagnostics to editor ranges.

import { RuleError, compile } from 'gatelang';

/** @import {Diagnostic, LintReport, Rules} from 'gatelang' */
/** @import {Text} from '@codemirror/state' */
/** @import {RuleDiagnostic} from './types.js' */

export const RULE_FILE_NAME = 'playground.guard';

const MAX_DIAGNOSTIC_COUNT = 100;

/** @typedef {Diagnostic | LintReport['findings'][number]} SourceDiagnostic */

/** @type {(source: Text, diagnostic: SourceDiagnostic) => {from: number, to: number}} */
function getDiagnosticRange(source, diagnostic) {
  if (diagnostic.file !== RULE_FILE_NAME || diagnostic.line === 0) return { from: 0, to: 0 };
  const line = source.line(Math.min(diagnostic.line, source.lines));
  // A column counts code points, except a byte-order mark.
  const markLength = line.number === 1 && line.text.startsWith('\uFEFF') ? 1 : 0;
  const from = line.from + [...line.text].slice(0, markLength + diagnostic.column - 1).join('').length;
  if ('begin' in diagnostic) {
    const byteCount = diagnostic.end - diagnostic.begin;
    const { read } = new TextEncoder().encodeInto(source.sliceString(from, from + byteCount), new Uint8Array(byteCount));
    return { from, to: from + read };
  }
  // A lint finding has no end, so its range is one word.
  return { from, to: from + (/^[\p{L}\p{M}\p{N}_]+|^./u.exec(source.sliceString(from, line.to))?.[0].length ?? 0) };
}

/** @type {(source: Text, diagnostics: SourceDiagnostic[], severity: 'error' | 'warning') => RuleDiagnostic[]} */
const convertDiagnostics = (source, diagnostics, severity) =>
  diagnostics.slice(0, MAX_DIAGNOSTIC_COUNT).map((diagnostic) => {
    const { file, line, column, message, hint } = diagnostic;
    return {
      ...getDiagnosticRange(source, diagnostic),
      severity,
      location: file === RULE_FILE_NAME ? `Line ${Math.max(line, 1)}:${Math.max(column, 1)}` : `${file}:${line}`,
      message: hint ? `${message}; ${hint}` : message,
    };
  });

/** @type {(source: Text) => {source: Text, rules: Rules | null, diagnostics: RuleDiagnostic[]}} */
export function compileRules(source) {
  try {
    const rules = compile(source.toString(), { name: RULE_FILE_NAME, allowUnregisteredFunctions: true });
    return { source, rules, diagnostics: convertDiagnostics(source, rules.lint().findings, 'warning') };
  } catch (error) {
    const diagnostics =
      error instanceof RuleError
        ? error.diagnostics
        : [{ file: RULE_FILE_NAME, line: 0, column: 0, message: String(error), hint: '', check: '' }];
    return { source, rules: null, diagnostics: convertDiagnostics(source, diagnostics, 'error') };
  }
}
