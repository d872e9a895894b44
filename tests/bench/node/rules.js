// What the example guards do beyond their schemas, by hand: salvage, junk, rules and repairs. Every Node peer uses it.
// A clean answer costs one parse, one compiled check and the rules. Repairs are tried only once that check has failed.

import { readFileSync } from 'node:fs';

/** @typedef {{outcome: string, gate: string | null, value: any}} Result */
/** @typedef {(text: string, given?: any) => Result} Guard */
/** @typedef {(value: unknown) => boolean} Fits */

/** @type {Record<string, any>} JSON Schemas, by guard. */
export const shapes = JSON.parse(readFileSync(new URL('../shapes.json', import.meta.url), 'utf8'));

const verdictShape = shapes.invoices.properties.verdicts.items.properties;
const RISKS = new Set(verdictShape.risk.enum);
const REASONS = new Set(verdictShape.reasons.items.enum);
const CITABLE = new Set(verdictShape.evidence.items.properties.field.enum);

// Five junk patterns and the recipe's own. Those that open a string are joined with the test for a blank one.
const BAD_OPENING = /^\s*(?:$|[,;:]|(?:wait|hmm+)\s*[,—…]|I(?:'m| am) sorry, but|buy now\b)/i;
const FORMAT_TALK = /\b(?:output|response) (?:must|should) be (?:\w+ )?JSON\b/;
const DISCLAIMER = /\b[Aa]s an AI\b/;
const NUMERAL = /^-?\d+(?:\.\d+)?$/;

/** @type {(text: string) => boolean} */
export const isUnusable = (text) =>
  BAD_OPENING.test(text) ||
  (text.includes('JSON') && FORMAT_TALK.test(text)) ||
  (text.includes('AI') && DISCLAIMER.test(text));

/** @type {(value: any, repaired: boolean) => Result} */
const released = (value, repaired) => ({ outcome: repaired ? 'repaired' : 'accepted', gate: null, value });
/** @type {(gate: string) => Result} */
const rejected = (gate) => ({ outcome: 'rejected', gate, value: null });
/** @type {(value: any) => boolean} */
const isRecord = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
/** @type {(value: any) => any} */
const unquoted = (value) => (typeof value === 'string' && NUMERAL.test(value) ? Number(value) : value);
/** @type {(value: any) => any[]} */
const listed = (value) => (Array.isArray(value) ? value : []);

// Most of the cost of a failed parse is its stack trace.
Error.stackTraceLimit = 0;

/**
 * @param {Fits} fits
 * @param {string} brackets those round the answer
 * @param {(value: any) => any} mend
 * @param {(value: any, repaired: boolean, given: any) => Result} finish
 * @param {(gate: string, given: any) => Result} fail
 * @returns {Guard}
 */
function guard(fits, [open, close], mend, finish, fail = rejected) {
  return (text, given) => {
    const isBare = text[0] === open && text[text.length - 1] === close;
    const json = isBare ? text : text.slice(text.indexOf(open), text.lastIndexOf(close) + 1);
    if (json === '') return fail('parse', given);
    let value;
    try {
      value = JSON.parse(json);
    } catch {
      return fail('parse', given);
    }
    if (fits(value)) return finish(value, !isBare && json !== text.trim(), given);
    value = mend(value);
    return fits(value) ? finish(value, true, given) : fail('schema', given);
  };
}

/** Drops unknown keys and unquotes numbers and truth values. @type {(shape: any, value: any) => any} */
function coerced(shape, value) {
  if (shape.type === 'array') return Array.isArray(value) ? value.map((item) => coerced(shape.items, item)) : value;
  if (shape.type === 'integer' || shape.type === 'number') return unquoted(value);
  if (shape.type === 'boolean') return /^(?:true|false)$/i.test(value) ? /^t/i.test(value) : value;
  if (shape.type !== 'object' || !isRecord(value)) return value;
  /** @type {Record<string, any>} */
  const known = {};
  for (const key in shape.properties) if (key in value) known[key] = coerced(shape.properties[key], value[key]);
  return known;
}

/** @type {(order: any) => any} */
function repairOrder(order) {
  for (const key of ['quantity', 'unit_cents', 'total_cents']) order[key] = unquoted(order[key]);
  return order;
}

/** @type {(order: any, repaired: boolean) => Result} */
const finishOrder = (order, repaired) =>
  order.total_cents === order.quantity * order.unit_cents ? released(order, repaired) : rejected('rule');

/** @type {(recipe: any) => string | undefined} */
function findFirstUnusable(recipe) {
  if (isUnusable(recipe.title)) return recipe.title;
  if (isUnusable(recipe.summary)) return recipe.summary;
  for (const step of recipe.steps) {
    if (isUnusable(step.heading)) return step.heading;
    if (isUnusable(step.body)) return step.body;
  }
  return recipe.tips?.find(isUnusable);
}

/** @type {(recipe: any, repaired: boolean) => Result} */
function finishRecipe(recipe, repaired) {
  const unusable = findFirstUnusable(recipe);
  if (unusable === undefined) return released(recipe, repaired);
  return rejected(unusable.trim() === '' ? 'schema' : 'junk');
}

/** @type {(verdict: any) => any} */
function repairVerdict(verdict) {
  const confidence = unquoted(verdict.confidence);
  return {
    doc_id: verdict.doc_id,
    risk: RISKS.has(verdict.risk) ? verdict.risk : 'review',
    reasons: listed(verdict.reasons).filter((reason) => REASONS.has(reason)),
    explanation: typeof verdict.explanation === 'string' ? verdict.explanation : '',
    evidence: listed(verdict.evidence)
      .filter((cited) => typeof cited?.doc_id === 'string' && CITABLE.has(cited.field))
      .map(({ doc_id, field }) => ({ doc_id, field })),
    confidence: typeof confidence === 'number' ? Math.min(1, Math.max(0, confidence)) : 0,
  };
}

/** @type {(answer: any) => any} */
const mendInvoices = (answer) =>
  Array.isArray(answer.verdicts)
    ? { verdicts: answer.verdicts.filter((verdict) => typeof verdict?.doc_id === 'string').map(repairVerdict) }
    : answer;

/** Quotes the evidence and applies the rules. True if that repaired anything.
 * @type {(verdict: any, documents: Map<string, any>) => boolean} */
function settle(verdict, documents) {
  const { risk, explanation, evidence: claimed } = verdict;
  const evidence = [];
  for (const { doc_id, field } of claimed) {
    const document = documents.get(doc_id);
    const value = document?.[field];
    if (!value?.trim()) continue;
    evidence.push({ doc_id, field, quote: `${document.invoice_number ?? document.vendor ?? doc_id} · ${value}` });
  }
  verdict.evidence = evidence;
  if (isUnusable(explanation)) {
    verdict.risk = 'review';
    if (explanation.trim() !== '') verdict.explanation = '';
    return true;
  }
  if (risk === 'block' && evidence.length === 0) verdict.risk = 'review';
  return verdict.risk !== risk || evidence.length !== claimed.length;
}

/** @type {(invoice: any) => any} */
const unchecked = ({ doc_id }) => ({
  doc_id,
  risk: 'review',
  reasons: [],
  explanation: 'This invoice was not checked.',
  evidence: [],
  confidence: 0,
});

/** @type {(answer: any, repaired: boolean, given: any) => Result} */
function finishInvoices(answer, repaired, { invoices, history }) {
  const documents = new Map();
  for (const document of invoices) documents.set(document.doc_id, document);
  for (const document of history) documents.set(document.doc_id, document);
  const { verdicts } = answer;
  let inOrder = verdicts.length === invoices.length;
  for (let at = 0; at < verdicts.length; at++) {
    if (settle(verdicts[at], documents)) repaired = true;
    inOrder &&= verdicts[at].doc_id === invoices[at].doc_id;
  }
  if (inOrder) return released(answer, repaired);
  const first = new Map();
  for (const verdict of verdicts) if (!first.has(verdict.doc_id)) first.set(verdict.doc_id, verdict);
  return released({ verdicts: invoices.map((invoice) => first.get(invoice.doc_id) ?? unchecked(invoice)) }, true);
}

/** @type {(gate: string, given: any) => Result} */
const escalated = (gate, given) => ({ outcome: 'fallback', gate, value: { verdicts: given.invoices.map(unchecked) } });

/** The named guard, round a peer's compiled check of its shape. @type {(name: string, fits: Fits) => Guard} */
export function makeGuard(name, fits) {
  if (name === 'order') return guard(fits, '{}', repairOrder, finishOrder);
  if (name === 'invoices') return guard(fits, '{}', mendInvoices, finishInvoices, escalated);
  const shape = shapes[name];
  const finish = name === 'recipe' ? finishRecipe : released;
  return guard(fits, shape.type === 'array' ? '[]' : '{}', (value) => coerced(shape, value), finish);
}
