// The options and reports of `test`, `lint` and `replay`. A report is the JSON that the command prints with `--json`.

import type { Action, Diagnostic, Gate, GivenOptions, Guard, Json, Money, Outcome, Result } from './index';

type SourceLocation = Pick<Diagnostic, 'file' | 'line' | 'column'>;

export interface TestCase {
  name: string;
  line: number;
  passed: boolean;
  failures: (SourceLocation & { message: string })[];
  result: Omit<Result, 'formulas'> | null;
}

export interface TestReport {
  passed: number;
  failed: number;
  files: { file: string; tests: TestCase[] }[];
}

export interface LintReport {
  findings: (SourceLocation & { check: string; message: string; hint: string })[];
}

export interface ExplainReport {
  guards: {
    guard: string;
    version: number;
    file: string;
    fields: {
      path: string;
      variant: string;
      expected: string;
      cases: { cause: string; when: string; then: string; steps: { action: string; at: string }[] }[];
    }[];
  }[];
}

/** A share, such as `0.95` or `'95%'`. */
export type Share = number | string;

/** The options of `gatelang replay`. A threshold that is not met does not throw: see the report's `thresholds`. */
export interface ReplayOptions<Data = object> extends GivenOptions<Data> {
  /** The member of a log line that holds the answer. The default is `content`. */
  field?: string;
  tool?: string;
  groupBy?: string;
  /** The previous guard, to compare outcomes with. */
  against?: Guard<any, any>;
  /** Per million tokens, by model. */
  prices?: Record<string, readonly [input: Money, output: Money, cacheRead?: Money, cacheWrite?: Money]>;
  /** The maximum number of threads. It is 1 if a guard has host functions or a schema library's validation. */
  jobs?: number;
  minOk?: Share;
  minAccepted?: Share;
  maxEscalated?: Share;
  maxFilled?: Share;
  /** Per usable answer. */
  maxCost?: Money;
  maxBroken?: number;
  maxChanged?: number;
}

export interface ReplayStatistics {
  answers: number;
  ok: number;
  ok_rate: number | null;
  outcomes: Record<Outcome, number>;
  input_tokens: number;
  output_tokens: number;
  priced: number;
  spent: string;
  cost_per_usable: string | null;
}

export interface LogExample {
  file: string;
  line: number;
  item?: number;
  message: string;
}

export interface CheckStatistics {
  gate: Gate;
  code?: string;
  reached: number;
  passed: number;
  repaired: number;
  failed: number;
}

export interface FindingStatistics {
  field: string;
  action: Action;
  gate: Gate;
  code: string;
  count: number;
  answers: number;
  rate: number | null;
  example?: LogExample;
}

export interface ReplayReport extends ReplayStatistics {
  guard: string;
  version: number;
  lines: number;
  models: (ReplayStatistics & { model: string | null; tier: string | null })[];
  /** Both are present with `groupBy`. */
  group_by?: string;
  groups?: (ReplayStatistics & { group: string | null })[];
  /** Both are present if the answers have rows of a `one per` list. */
  rows?: number;
  filled_rows?: number;
  gates: CheckStatistics[];
  checks: CheckStatistics[];
  findings: FindingStatistics[];
  coercions: FindingStatistics[];
  /** How much of the text of the failed answers an abort would have saved. */
  streaming: { failed: number; aborted: number; bytes: number; saved_bytes: number; saved_rate: number | null };
  broken: number;
  broken_lines: LogExample[];
  /** Both are present with `against`. */
  changed?: number;
  changes?: { before: Outcome | null; now: Outcome; answers: number; examples: LogExample[] }[];
  thresholds: { threshold: string; met: boolean; message: string }[];
  /** For `Counters.merge`. */
  counters: { [key: string]: Json };
}
