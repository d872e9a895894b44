/** Returns a rule file in the layout of `gatelang fmt`. A syntax error throws RuleError, with `name` as its file. */
export function format(text: string, options?: { name?: string }): string;

export interface FindingLocation {
  /**
   * The value's indexes in the answer's string; for a missing value, those of its parent. The range is empty at a
   * syntax error. It is null for free text, and for a finding that is about no part of the answer.
   */
  answer: { start: number; end: number } | null;
  /** The 1-based line of the check. It is null for a finding that no line of a rule file causes. */
  rule: { file: string; line: number } | null;
}
