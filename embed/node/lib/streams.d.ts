// Answers and tool calls that are checked as they arrive. docs/streaming.md states the guarantees.

import type { HugeNumber, Json, Receipt, Text, ToolCalls } from './index';
import type { Gate, Result } from './results';

/** `Value` with every field optional, at every depth. A string may be incomplete if it is free text. */
export type PartialOf<Value> = 0 extends 1 & Value
  ? any
  : Value extends HugeNumber
    ? Value
    : Value extends readonly (infer Element)[]
      ? PartialOf<Element>[]
      : Value extends object
        ? { [Key in keyof Value]?: PartialOf<Value[Key]> }
        : Value;

/** One change of a partial value: a JSON Patch operation, or `append`, which extends a string. */
export type Patch =
  | { op: 'add' | 'replace'; path: string; value: Json }
  | { op: 'append'; path: string; value: string }
  | { op: 'remove'; path: string; value?: undefined };

export interface StreamOptions {
  /** For a response or its events: the tool whose call holds the answer. */
  tool?: string;
  /** The prompt opened a reasoning block, so the answer starts after the first closing tag. */
  startsInReasoning?: boolean;
}

/** Each item is a chunk of text or a provider's event. */
export type SyncSource = Iterable<Text | object>;
/** An SDK's stream, a result of Bedrock or the AI SDK, which has a `stream`, or the `Response` of `fetch`. */
export type Source =
  | SyncSource
  | AsyncIterable<Text | object>
  | { readonly stream?: AsyncIterable<object> | undefined }
  | { readonly ok: boolean; readonly body: object | null };

declare class EventStream<Final, Partial> {
  protected constructor();
  /** The checked part so far. It is changed in place, so copy it to keep a snapshot, and do not modify it. */
  readonly value: Partial | null;
  /** The changes that the last call of a `feed` method or of `finish` made. */
  readonly patches: readonly Patch[];
  /** True if the answer has failed, so the call should be cancelled. */
  readonly shouldAbort: boolean;
  /** The failure that set `shouldAbort`. */
  readonly abortGate: Gate | null;
  readonly abortCode: string | null;
  /** For the SDK's request. It is aborted with `shouldAbort`, or when a loop over `consume` ends early. */
  readonly signal: AbortSignal;
  /** The return value of `finish`; null before that. */
  readonly result: Final | null;
  /** Takes the next event of a provider's stream, as an object or as JSON. Returns `patches`. */
  feedEvent(event: object | Text): readonly Patch[];
  /** Takes the next part of an HTTP body of server-sent events or JSON Lines. Returns `patches`. */
  feedBody(bytes: Text): readonly Patch[];
  /** Ends the call with an HTTP status, or with 0 for a timeout or a lost connection. Call `finish` next. */
  fail(status: number, options?: { detail?: string }): void;
  /** Like `fail`, for an SDK or network error. Returns false, and reports nothing, for any other error. */
  reportException(error: unknown): boolean;
  /** Returns the result for the whole input. Afterwards `feed` methods throw, and `finish` returns the same result. */
  finish(): Final;
  /**
   * Feeds each item of `source`, and yields `value` after each change. At an abort, an SDK error or the end, it closes
   * `source` and calls `finish`.
   */
  consume(source: SyncSource): Iterable<Partial | null> & AsyncIterable<Partial | null>;
  consume(source: Source | PromiseLike<Source>): AsyncIterable<Partial | null>;
}

/** One answer. After `finish`, `value` equals the result's value. */
export class Stream<Value = any, Partial = PartialOf<Value>> extends EventStream<Result<Value>, Partial> {
  private constructor();
  /** Takes the next part of the model's text, which may end anywhere, also within a character. Returns `patches`. */
  feed(text: Text): readonly Patch[];
}

export interface PartialToolCall {
  id: string;
  /** Null for a tool that does not exist. */
  name: string | null;
  /** The checked part so far. For a tool with a policy it is null until `finish`. */
  arguments: any;
}

/** The tool calls of one response. A call is safe to execute only after `finish`. */
export class ToolStream extends EventStream<ToolCalls, PartialToolCall[]> {
  private constructor();
}

/** Iterating makes the calls, and yields `value` after each change. It is null between two calls. */
export interface LadderStream<Value = any, Partial = PartialOf<Value>> extends AsyncIterable<Partial | null> {
  readonly value: Partial | null;
  /** The changes since the previous value. */
  readonly patches: readonly Patch[];
  /** Both are null until the climb has stopped. Leaving the loop early abandons it. */
  readonly result: Result<Value> | null;
  readonly receipt: Receipt | null;
}

export {};
