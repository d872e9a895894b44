// Only compiled, by `npm run lint`: the types of partial values and of sources.

import Anthropic from '@anthropic-ai/sdk';
import { type BedrockRuntimeClient, ConverseStreamCommand } from '@aws-sdk/client-bedrock-runtime';
import { Ladder, Tools, load } from 'gatelang';

type Recipe = { title: string; steps: { body: string; minutes: number }[] };
const guard = load('recipe.guard').guard<Recipe, { stock: number }>();
const stream = guard.stream({ given: { stock: 3 } });

export const minutes: number | undefined = stream.value?.steps?.[0].minutes;
// @ts-expect-error A field may not have arrived.
export const title: string = stream.value!.title;
// @ts-expect-error A given is misspelt.
guard.stream({ given: { stok: 3 } });

const events = new Anthropic().messages.create({ model: 'm', messages: [], max_tokens: 9, stream: true });
for await (const value of stream.consume(events)) value?.title?.trim();
// @ts-expect-error An asynchronous source needs `for await`.
for (const value of stream.consume(events)) value?.title?.trim();
for (const value of stream.consume(['{', '}'])) value?.title?.trim();
declare const bedrock: BedrockRuntimeClient;
stream.consume(bedrock.send(new ConverseStreamCommand({ modelId: 'm' })));
stream.consume(fetch('http://127.0.0.1'));

const result = stream.finish();
export const finalTitle: string = result.ok ? result.value.title : '';
for (const patch of stream.patches) if (patch.op === 'append') patch.value.trim();

for await (const value of new Ladder(guard).stream(() => events)) value?.steps?.at(0)?.body?.trim();
export const toolName: string | null | undefined = new Tools([]).stream().value?.[0].name;
// @ts-expect-error Tool calls come only as events.
new Tools([]).stream().feed('{');
