// Gatelang for Node: rules between a language model and its readers.
//
// Text is a string or its UTF-8 bytes. A JSON parameter takes a string or bytes as JSON text, and anything else as the
// value itself. Data that is shared with the other hosts, such as results and limits, keeps its snake_case names.

import type { FindingLocation } from './editing_types';
import type { ExplainReport, LintReport, ReplayOptions, ReplayReport, TestReport } from './reports';
import type { Gate, Outcome, Result, Usage } from './results';
import type { StandardSchema, StandardSource } from './standard_schema_types';
import type { LadderStream, PartialOf, Source, Stream, StreamOptions, ToolStream } from './streams';

export type * from './reports';
export { format, type FindingLocation } from './editing_types';
export type { Action, Finding, Gate, Outcome, Result, Usage } from './results';
export type { StandardSchema };
export type { LadderStream, PartialOf, PartialToolCall, Patch, Source, StreamOptions, SyncSource } from './streams';
export { Stream, ToolStream } from './streams';

/** What runs the rules: the native addon, or WebAssembly. */
export const backend: 'addon' | 'wasm';

export type Text = string | Uint8Array;

/** An integer whose magnitude is at least 2^53 is a BigInt. A fraction is the nearest double. */
export type Json = null | boolean | number | bigint | HugeNumber | string | Json[] | { [key: string]: Json };

/** A number outside the range of a double, such as 1e999999999, unless it is written out in up to 10,000 digits. */
export class HugeNumber {
  #private;
  private constructor();
  /** The number as JSON text. */
  readonly text: string;
}

/** Like JSON.stringify, but it writes a BigInt or a HugeNumber as a number, and throws on a value that is not JSON. */
export function stringify(value: unknown): string;

// Errors. An invalid answer never throws: it is reported in a Result. An argument of the wrong type throws TypeError.

export class GatelangError extends Error {}

export interface Diagnostic {
  file: string;
  /** 1-based; 0 means the whole file. Columns count code points. */
  line: number;
  column: number;
  message: string;
  /** A suggested fix; it may be empty. */
  hint: string;
  /** The source line, with carets under the error. */
  excerpt: string;
  /** The offsets of the error in the UTF-8 of the file. */
  begin: number;
  end: number;
}

/** Rules or a schema cannot be read, or do not compile. The message lists every diagnostic. */
export class RuleError extends GatelangError {
  readonly diagnostics: Diagnostic[];
}

/** The host's `given` data is not JSON, or does not match the guard's declarations. */
export class GivenError extends GatelangError {}

export class FormulaError extends GatelangError {
  /** Such as `syntax`, `unknown_name`, `bad_input`, `not_evaluable` or `steps`. */
  readonly code: string;
}

// Rules and guards

export interface Limits {
  answer_bytes?: number;
  answer_depth?: number;
  rule_file_bytes?: number;
  rule_file_depth?: number;
  formula_bytes?: number;
  formula_depth?: number;
  formula_steps?: number;
  formula_memory?: number;
  steps?: number;
  steps_per_byte?: number;
  memory?: number;
  memory_per_byte?: number;
  findings?: number;
}

/** A date is its `YYYY-MM-DD` string. */
export type TypeName = 'number' | 'int' | 'string' | 'text' | 'bool' | 'date' | 'any';

/** If it throws or returns a value of the wrong type, the answer is rejected with the code `host_function`. */
export interface HostFunction {
  /** At most four. */
  parameters: TypeName[];
  returns: TypeName;
  call: (...values: any[]) => unknown;
}

export interface SchemaOptions {
  /** For a schema that has no `$schema`. The default is 2020-12. */
  dialect?: '2020-12' | '2019-09' | 'draft7' | 'draft-07' | 'draft6' | 'draft4';
  /** Whether `format` is an assertion. By default, guards and tools enforce it, and `Schema` does not. */
  formats?: boolean;
  /** Returns the JSON of the document at `uri`, or undefined. Nothing is ever fetched. */
  resolve?: (uri: string) => unknown;
}

export interface Options extends SchemaOptions {
  limits?: Limits;
  /** Fixes `today()`, as `YYYY-MM-DD`. By default it is the system's day in UTC. */
  today?: string;
  functions?: Record<string, HostFunction>;
  /** Returns an imported file's text, or undefined. By default `load` reads files, and `compile` reads none. */
  readImport?: (path: string) => Text | null | undefined;
  /** For `lint` or stubbed tests: an `extern fn` that `functions` lacks throws only when a check calls it. */
  allowUnregisteredFunctions?: boolean;
  /** The same as `dialect`, `formats` and `resolve` at the top level, which take precedence. */
  schemas?: SchemaOptions;
}

/** Throws RuleError. */
export function load(path: string | URL, options?: Options): Rules;
/** Throws RuleError. `name` is the file name in diagnostics, and imports are relative to it. */
export function compile(text: Text, options?: Options & { name?: string }): Rules;
/** One guard, called `name`, that salvages, coerces and checks for junk, and releases only what the schema allows. */
export function fromSchema<Input = any>(
  schema: StandardSource<Input> | object | boolean | Text,
  options?: Options & { name?: string },
): Rules<Input>;

/** `Output` is the default type of a guard's values. */
export class Rules<Output = any> {
  private constructor();
  readonly guardNames: string[];
  /** Returns the guard called `name`, or the file's first. `gatelang types` generates `Value` and `Data`. */
  guard<Value = Output, Data = object>(name?: string): Guard<Value, Data>;
  /** A tool definition for each guard, to send with a request. */
  exportTools(options?: ExportOptions): ExportedTools;
  /** Runs the file's tests whose names contain `filter`. Throws GatelangError if there is none. */
  test(options?: { filter?: string }): TestReport;
  /** With `explain`, it returns what each guard does on each failure instead of the findings. */
  lint(options: { explain: true }): ExplainReport;
  lint(options?: { explain?: false }): LintReport;
  lint(options: { explain?: boolean }): LintReport | ExplainReport;
}

/** Rules that can be replaced while the host runs. A guard keeps its rules, so call `guard` for each answer. */
export class LiveRules {
  constructor(path: string | URL, options?: Options);
  constructor(rules: Rules);
  readonly current: Rules;
  /** Afterwards, `reload` and `replace` reject rules that lack this guard. */
  guard<Value = any, Data = object>(name?: string): Guard<Value, Data>;
  /** Reads the file and its imports again. If it throws RuleError, the previous rules stay active. */
  reload(): void;
  replace(rules: Rules): void;
}

/** Data that `Guard.prepare` has typed and indexed. */
export class Given {
  #private;
  private constructor();
}

export interface GivenOptions<Data = object> {
  /** JSON with a key for each `given` that the rules use, or a Given. Invalid data throws GivenError. */
  given?: Data | Given | Text;
}

export interface CheckOptions<Data = object> extends GivenOptions<Data> {
  /** Counts the result. The model and the usage default to the response's. */
  record?: Bill & { counters: Counters; tier?: string; model?: string };
}

export interface ExportOptions<Data = object> {
  target?: 'json-schema' | 'openai' | 'anthropic' | 'gemini';
  /** With data, each `ref` and each `one per` key becomes an enum of the real ids. */
  given?: Data | Given | Text;
}

export interface ExportedSchema {
  schema: { [keyword: string]: Json };
  /** The checks that the schema cannot express, so only the guard enforces them. */
  local: { path: string; check: string }[];
}

export interface ExportedTools extends Pick<ExportedSchema, 'local'> {
  /** In the target's format. Each path in `local` starts with the name of its tool. */
  tools: any[];
}

/** `Value` is the type of a released value, and `Data` is the type of the `given` data. */
export class Guard<Value = any, Data = object> {
  private constructor();
  readonly name: string;
  readonly version: number;
  /** True if the answer is free text, and not JSON. */
  readonly isFreeText: boolean;
  /** Checks the text that a model wrote. */
  check(text: Text, options?: CheckOptions<Data>): Result<Value>;
  /** Checks a provider's response: its text, or the arguments of its call of `tool`. */
  checkResponse(response: object | Text, options?: CheckOptions<Data> & { tool?: string }): Result<Value>;
  /** The result for a call with no response. `status` is the HTTP status, or 0 for a timeout or a lost connection. */
  callFailed(status: number, options?: CheckOptions<Data> & { detail?: string }): Result<Value>;
  /** Starts checking an answer that arrives in parts. `record` counts its result. */
  stream(options?: CheckOptions<Data> & StreamOptions): Stream<Value>;
  /** Copies, types and indexes the members that the guard reads once, for many checks. */
  prepare(given: Data | Given | Text): Given;
  /** Checks `text`, and returns the location of each finding of the result, in the same order. */
  locateFindings(text: string, options?: GivenOptions<Data>): FindingLocation[];
  /** The schema to send with a request. */
  exportSchema(options?: ExportOptions<Data>): ExportedSchema;
  /** Checks every answer in the log files. Throws GatelangError if a file cannot be read. */
  replay(paths: string | URL | readonly (string | URL)[], options?: ReplayOptions<Data>): ReplayReport;
  readonly '~standard': StandardSchema<Value>['~standard'];
  /** A Standard Schema that checks with these options, such as `given`. */
  toStandardSchema(options?: CheckOptions<Data>): StandardSchema<Value>;
}

// JSON Schema

export interface ValidatorOptions extends SchemaOptions {
  limits?: Limits;
}

/** An exact validator: no salvage, coercion or junk list. */
export class Schema {
  private constructor();
  /** Both throw RuleError. */
  static compile(schema: object | boolean | Text, options?: ValidatorOptions): Schema;
  static load(path: string | URL, options?: ValidatorOptions): Schema;
  validate(json: Text): Result<Json>;
}

// Tool calls

export interface ToolOptions extends Pick<Options, keyof SchemaOptions | 'schemas'> {
  limits?: Limits;
  /** Turns off coercion, so that `"3"` is not read as 3. */
  exact?: boolean;
  /** False turns off the junk list. */
  junk?: boolean;
  /** The policy: the guard that is named after a tool checks each of its calls, after the tool's schema. */
  rules?: Rules;
}

export interface ToolCalls {
  /** There is no failure, and every call is ok. */
  ok: boolean;
  /** Set if the response was truncated, refused or unreadable. It then has no calls. */
  failure: Result | null;
  /** A result's value is the arguments. The id is empty if the provider gave none. */
  calls: { id: string; name: string; namespace?: string; result: Result }[];
}

export class Tools {
  /** One definition or a list of them, in the shapes of OpenAI, Anthropic, Gemini, Bedrock or MCP. */
  constructor(definitions: object | Text, options?: ToolOptions);
  /** A member of a namespace is named `namespace.name`. */
  readonly names: string[];
  /** Compiles the tool now, and returns the reason if it is unusable. Its calls then have the code `bad_definition`. */
  definitionError(name: string): string | undefined;
  /** Checks one call's arguments. A tool that does not exist has the code `unknown_tool`. */
  check(name: string, values: object | Text, options?: GivenOptions): Result;
  /** Checks every call in a provider's response. */
  checkResponse(response: object | Text, options?: GivenOptions): ToolCalls;
  /** Starts checking the calls of a streamed response. */
  stream(options?: GivenOptions): ToolStream;
}

// Formulas

export interface FormulaOptions extends Pick<Options, 'limits' | 'today' | 'functions'> {
  /** The standard functions that it may call; by default, all of them. */
  calls?: string[];
}

/** A released formula, run in the sandbox. Compiling and evaluating throw FormulaError. */
export class Formula {
  constructor(text: string, inputs?: Record<string, TypeName | 'datetime'>, options?: FormulaOptions);
  /** Compiles what `toJSON` of a released formula returned, or its JSON text. */
  static fromJSON(json: object | Text, options?: Pick<FormulaOptions, 'today' | 'functions'>): ReleasedFormula;
  /** JSON with a key for each input that the formula uses. */
  evaluate(inputs?: object | Text): Json;
  /** Like `evaluate`, but a failure is returned and not thrown. */
  tryEvaluate(inputs?: object | Text): Evaluation;
}

export type Evaluation = { ok: true; value: Json } | { ok: false; code: string; message: string };

/** A formula of a result, with the inputs and the functions that its guard checked it with. */
export interface ReleasedFormula extends Formula {
  readonly name: string;
  /** The location in the value, such as `$.outputs[1].expression`. */
  readonly path: string;
  readonly text: string;
  readonly inputs: Record<string, TypeName | 'datetime' | 'time' | 'select'>;
  /** Null if every standard function is allowed. */
  readonly calls: string[] | null;
  /** Includes its form, its limits and the formulas that it reads. */
  toJSON(): object;
}

// The ladder

/** An exact decimal amount. It is returned as a string. */
export type Money = number | string;

export interface Plan {
  steps: {
    tier: string;
    model: string;
    /** All but `call` are per million tokens. */
    price?: { input?: Money; output?: Money; cache_read?: Money; cache_write?: Money; call?: Money };
    charge?: Money;
    retry?: number;
    correct?: number;
  }[];
  retry?: number;
  /** For one day in UTC. */
  budget?: Money | null;
}

/** The known cost of a call. `cost` overrides the step's price, and `usage` overrides the response's usage. */
export interface Bill {
  usage?: Usage;
  cost?: Money;
}

export interface ModelCall {
  tier: string;
  model: string;
  /** 1-based, counted over the whole climb. */
  attempt: number;
  reason: 'first' | 'retry' | 'correction';
  /** Text to add to the request. */
  correction: string | null;
}

export interface Receipt {
  stop: 'answered' | 'escalated' | 'exhausted' | 'budget' | 'abandoned' | null;
  /** The known cost of every attempt, failed or not. */
  spent: string;
  /** What the user owes: only for the answer received. */
  charged: string;
  attempts: (ModelCall & {
    outcome: Outcome;
    gate: Gate | null;
    code: string | null;
    cost: string | null;
    usage?: Usage;
    /** The call ended before the provider's final counts, so `usage` and `cost` are estimates. */
    estimated?: true;
  })[];
}

/** The spend of one UTC day, which a ladder compares with its budget. */
export class Account {
  /** `saved` is the output of `toJSON`. */
  constructor(saved?: object | Text);
  spent(now?: Date): string;
  /** Records money that was spent elsewhere, such as in another process. */
  add(amount: Money, now?: Date): void;
  toJSON(): { format: number; day: string | null; spent: string };
}

/** Counts of answers by guard, version, tier, model, gate and code, and of findings by field. */
export class Counters {
  /** Adds other counters, or the output of their `toJSON`. */
  merge(other: Counters | object | Text): void;
  prometheus(): string;
  toJSON(): { [key: string]: Json };
}

export interface LadderOptions {
  /** Overrides the guard's `ladder` block. */
  plan?: Plan | Text;
  account?: Account;
  counters?: Counters;
}

export interface RunOptions<Data = object> extends GivenOptions<Data>, StreamOptions {
  /** Once it is aborted, no further call is made. */
  signal?: AbortSignal;
  /**
   * The HTTP status for an error that `ask` threw, 0 for a timeout or a lost connection, or undefined to abandon the
   * climb and rethrow. By default, the errors of the SDKs in docs/ladder.md are recognised.
   */
  statusOf?: (error: any) => number | undefined;
  now?: () => Date;
  /** The seconds to wait before a retry, unless the provider's `Retry-After` is longer. The default is 0. */
  pause?: number;
}

/**
 * Makes one model call. It returns the model's text, a response or a stream, and may fill in `bill`. Pass `signal` to
 * the SDK: it is aborted when a streamed answer has failed, or with the option `signal`.
 */
export type Ask = (call: ModelCall, bill: Bill, signal: AbortSignal) => Reply | PromiseLike<Reply>;
type Reply = object | Text | Source;

export class Ladder<Value = any, Data = object> {
  constructor(guard: Guard<Value, Data>, options?: LadderOptions);
  readonly plan: Plan;
  readonly account: Account;
  readonly counters: Counters;
  /** Calls `ask` until the climb stops. */
  run(ask: Ask, options?: RunOptions<Data>): Promise<{ result: Result<Value>; receipt: Receipt }>;
  /** Like `run`, with the partial values of each streamed call. */
  stream(ask: Ask, options?: RunOptions<Data>): LadderStream<Value>;
  /** For a host that drives the steps itself. */
  climb(options?: GivenOptions<Data>): Climb<Value>;
}

/** The state of one request. Report each call that `next` returns once, with `answer`, `respond`, `fail` or a stream. */
export class Climb<Value = any> {
  private constructor();
  /** Null once the climb has stopped. */
  next(now?: Date): ModelCall | null;
  answer(text: Text, bill?: Bill): Result<Value>;
  respond(response: object | Text, options?: Bill & { tool?: string }): Result<Value>;
  fail(status: number, options?: Bill & { detail?: string; retryAfter?: string | number | null }): Result<Value>;
  /** A stream for the call in flight. Its `finish` reports the call, and sets `value` to null if another follows. */
  stream(options?: StreamOptions): Stream<Value>;
  /** Like `stream.finish()`, with a bill. */
  reportStream(stream: Stream<Value, any>, bill?: Bill): Result<Value>;
  /** Seconds to wait before the next call; null unless that call is a retry. */
  readonly retryDelay: number | null;
  /** Reports an SDK or network error as a failed call. Returns null, and reports nothing, for any other error. */
  reportException(error: unknown, bill?: Bill): Result<Value> | null;
  abandon(bill?: Bill): void;
  /** Once the climb has stopped: the usable or escalated answer, or the last failure with the guard's `on failure` value. */
  result(): Result<Value>;
  receipt(): Receipt;
}
