// Compiled by `npm run lint`, and never run.

import type { StandardJSONSchemaV1, StandardSchemaV1 } from '@standard-schema/spec';
import { Output, generateText, tool, type LanguageModel } from 'ai';
import { fromSchema, type Guard, type Rules } from 'gatelang';
import { guardOutput, guardTools } from 'gatelang/ai';
import { z } from 'zod';

declare const model: Exclude<LanguageModel, string>;
declare const guard: Guard<{ total: number }>;
declare const rules: Rules;

guard satisfies StandardSchemaV1<unknown, { total: number }> & StandardJSONSchemaV1;
(await generateText({ model, prompt: '', output: Output.object({ schema: guard }) })).output.total satisfies number;

const { output } = await generateText({ model, prompt: '', output: guardOutput(guard) });
output.total satisfies number;
// @ts-expect-error: the field is misspelt
output.totl;

const Refund = z.object({ amount: z.number() });
const tools = { refund: tool({ inputSchema: Refund, execute: ({ amount }) => amount }) };
const settings = await guardTools({ model, tools }, { rules, given: async () => ({ orders: [] }) });
(await generateText({ ...settings, prompt: '' })).staticToolResults[0].output satisfies number;

const result = fromSchema(Refund).guard().check('');
if (result.ok) result.value.amount satisfies number;
// @ts-expect-error: the field is misspelt
if (result.ok) result.value.amont;
