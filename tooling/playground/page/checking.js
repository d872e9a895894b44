// Checks the answer, and pairs each finding with its locations.

import { GatelangError, GivenError } from 'gatelang';
import { RULE_FILE_NAME } from './compilation.js';

/** @import {Action} from 'gatelang' */
/** @import {Failure, GuardCall, LocatedFinding, Severity, Verdict} from './types.js' */

/** @type {Partial<Record<Action, Severity>>} Every other action is a repair, with the severity `info`. */
const SEVERITIES = { rejected: 'error', escalated: 'warning', warned: 'warning' };

/** @type {(call: GuardCall, answer: string) => Verdict} */
function createVerdict({ guard, options }, answer) {
  const result = guard.check(answer, options);
  const locations = guard.locateFindings(answer, options);
  // A finding in free text is about the whole answer.
  const defaultRange = guard.isFreeText ? { from: 0, to: answer.length } : null;
  /** @type {LocatedFinding[]} */
  const findings = result.findings.map((finding, index) => {
    const { answer: range, rule } = locations[index];
    return {
      ...finding,
      number: index + 1,
      severity: SEVERITIES[finding.action] ?? 'info',
      answerRange: range ? { from: range.start, to: range.end } : defaultRange,
      ruleLine: rule?.file === RULE_FILE_NAME ? rule.line : null,
      importedLocation: rule && rule.file !== RULE_FILE_NAME ? `${rule.file}:${rule.line}` : null,
    };
  });
  return { guard, options, result, findings };
}

/** @type {(call: GuardCall, answer: string) => Verdict | Failure} */
export function checkAnswer(call, answer) {
  try {
    return createVerdict(call, answer);
  } catch (error) {
    if (!(error instanceof GatelangError)) throw error;
    return { title: error instanceof GivenError ? 'Invalid given data' : 'The check failed', message: error.message };
  }
}
