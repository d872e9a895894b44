// The result of a check.

import type { Json, ReleasedFormula } from './index';

export type Outcome = 'accepted' | 'repaired' | 'fallback' | 'rejected' | 'escalated';
export type Gate = 'call' | 'parse' | 'schema' | 'junk' | 'rule' | 'sandbox' | 'limit';
export type Action =
  | 'rejected'
  | 'warned'
  | 'salvaged'
  | 'coerced'
  | 'dropped'
  | 'clamped'
  | 'defaulted'
  | 'filled'
  | 'reordered'
  | 'downgraded'
  | 'converted'
  | 'redacted'
  | 'escalated';

/** A defect in an answer, and the action that the guard took. */
export interface Finding {
  gate: Gate;
  code: string;
  /** The location in the answer, such as `$.verdicts[2].risk`. */
  path: string;
  action: Action;
  message: string;
  was?: Json;
  now?: Json;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  /** Subsets of `input_tokens`, read from and written to the prompt cache. */
  cache_read_tokens?: number;
  cache_write_tokens?: number;
}

interface ResultDetails {
  guard: string;
  version: number;
  /** True if repeating the same request may succeed. */
  retry: boolean;
  findings: Finding[];
  /** The number of findings that exceeded `limits.findings`; absent if none did. */
  findings_omitted?: number;
  /** The text to send back to the model; null if the result is ok or the model call failed. */
  feedback: string | null;
  /** The formulas in `value`, by their `defines` name or else their path without `$.`. A getter: not in the JSON. */
  readonly formulas: Record<string, ReleasedFormula>;
  /** From the provider's response, if the answer came as one. */
  model?: string;
  usage?: Usage;
}

/** The result of checking one answer. `gate` and `code` identify the first unhandled failure or escalation. */
export type Result<Value = any> = ResultDetails &
  (
    | { ok: true; outcome: 'accepted' | 'repaired'; value: Value; gate: null; code: null; posture?: undefined }
    | { ok: false; outcome: 'fallback'; value: Value; gate: Gate; code: string; posture: 'degrade' | 'escalate' }
    | { ok: false; outcome: 'escalated'; value: Value; gate: 'rule'; code: string; posture: 'escalate' }
    | { ok: false; outcome: 'rejected'; value: null; gate: Gate; code: string; posture?: undefined }
  );
