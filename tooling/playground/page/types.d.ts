import type { Finding, Guard, Outcome, Result } from 'gatelang';

export interface Example {
  name: string;
  rules: string;
  given: string;
  answers: { note: string; outcome: Outcome; content: string }[];
  needsSql: boolean;
}

/** What a link stores. */
export interface PageState {
  rules: string;
  answer: string;
  given: string;
  /** If the rules have no guard of this name, the first is used. */
  guard: string;
  /** The format of the exported schema. */
  target: string;
}

/** UTF-16 offsets in an editor's text. */
export interface TextRange {
  from: number;
  to: number;
}

export type Severity = 'error' | 'warning' | 'info';

export interface RuleDiagnostic extends TextRange {
  severity: Severity;
  /** The position as it is displayed. */
  location: string;
  message: string;
}

export interface LocatedFinding extends Finding {
  /** The 1-based label of the finding in the list and in the editors. */
  number: number;
  severity: Severity;
  answerRange: TextRange | null;
  /** Null unless the line is in the editor's rule file. */
  ruleLine: number | null;
  /** The file and the line of a check in an imported file. */
  importedLocation: string | null;
}

/** The reason that there is no result. */
export interface Failure {
  title: string;
  message: string;
}

/** A guard, and the options that its methods take. */
export interface GuardCall {
  guard: Guard;
  options: { given?: string };
}

export interface Verdict extends GuardCall {
  result: Result;
  findings: LocatedFinding[];
}

declare global {
  /** Defined by the builder. */
  const EXAMPLES: Example[];
}
