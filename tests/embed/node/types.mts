// Only compiled, by `npm run lint`: a result must be tested before its value is used.

import { type Guard, Ladder, fromSchema, load } from 'gatelang';
import { z } from 'zod';

const guard = load('order.guard').guard<{ quantity: number }>('order');
const { result } = await new Ladder(guard).run(async () => '{}');

export const quantity: number = result.ok ? result.value.quantity : 0;
// @ts-expect-error The value of a rejected answer is null.
export const unchecked = result.value.quantity;
// @ts-expect-error The data belongs under `given`.
guard.check('{}', { invoices: [] });

const rules = load('order.guard');
const typed = rules.guard<{ quantity: number }, { stock: number }>();
typed.check('{}', { given: { stock: 3 } });
typed.check('{}', { given: typed.prepare('{"stock": 3}') });
// @ts-expect-error A given is misspelt.
typed.check('{}', { given: { stok: 3 } });
// @ts-expect-error A ladder has the data type of its guard.
new Ladder(typed).climb({ given: { stock: 'three' } });
// A typed guard can be passed where any guard is expected.
export const untyped: Guard = typed;

const inferred = fromSchema(z.object({ total: z.number() })).guard().check('{}');
export const total: number = inferred.ok ? inferred.value.total : 0;
// @ts-expect-error A field is misspelt.
export const misspelt = inferred.ok && inferred.value.totl;
// A plain JSON Schema has no type to infer.
export const anything: string = fromSchema({ type: 'object' }).guard().check('{}').value.name;

export const lintNames: string[] = rules.lint().findings.map(({ check }) => check);
export const guardNames: string[] = rules.lint({ explain: true }).guards.map(({ guard }) => guard);
export const okCount: number = typed.replay('log.jsonl', { against: guard, minOk: 0.9 }).ok;
