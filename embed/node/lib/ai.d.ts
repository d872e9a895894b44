// Adapters for the Vercel AI SDK, version 7. docs/node-frameworks.md has examples.

import type { LanguageModel, OutputInterface, ToolSet } from 'ai' with { 'resolution-mode': 'import' };
import type { CheckOptions, ExportOptions, Guard, PartialOf, Result, ToolOptions } from './index';

export interface GuardOutputOptions<Value = any> extends CheckOptions, Pick<ExportOptions, 'target'> {
  /** Receives each result, ok or not, with its findings. */
  onResult?: (result: Result<Value>) => unknown;
}

/**
 * The `output` of `generateText`, `streamText` or an agent: the guard's value. A result that is not ok throws the SDK's
 * NoObjectGeneratedError, whose `cause` is that Result. Partial values are checked, and null retracts the earlier ones.
 */
export function guardOutput<Value>(
  guard: Guard<Value, any>,
  options?: GuardOutputOptions<Value>,
): OutputInterface<Value, PartialOf<Value> | null, never>;

export interface GuardToolsOptions extends ToolOptions {
  /** The data for `rules`, or a function that returns it for each response and for each approved call. */
  given?: CheckOptions['given'] | (() => CheckOptions['given'] | PromiseLike<CheckOptions['given']>);
}

/**
 * Returns the settings of `generateText`, `streamText` or an agent, with `model`, `toolApproval` and `repairToolCall`
 * replaced so that every tool call is checked. The `toolApproval` of `settings` still applies.
 */
export function guardTools<Settings extends { model: Exclude<LanguageModel, string>; tools: ToolSet }>(
  settings: Settings,
  options?: GuardToolsOptions,
): Promise<Omit<Settings, 'model'> & { model: Exclude<LanguageModel, string> }>;
