// A user's code, which every runtime runs.

import { backend, compile, load } from 'gatelang';
import { Formula } from 'gatelang/formula';

const rules = compile(`
  import "std/forms"
  guard form v1 { output Form }
  guard order v1 { output { quantity: int, code: string matches /^(?!X)[A-Z]+$/ } }
  guard anything v1 { output any }`);

const FORM = {
  fields: [{ id: 'bill', label: 'Bill', type: 'number', default: 80 }],
  outputs: [
    { id: 'tip', label: 'Tip', expression: 'bill * 0.15' },
    { id: 'total', label: 'Total', expression: 'bill + tip' },
  ],
};

const nest = (depth, inner = '') => '['.repeat(depth) + inner + ']'.repeat(depth);

function getErrorMessage(operation) {
  try {
    return operation();
  } catch (error) {
    return error.message;
  }
}

export function runChecks() {
  const { outcome, value } = rules.guard('order').check('Sure: {"quantity": "3", "code": "AB"}');
  const released = JSON.stringify(rules.guard('form').check(JSON.stringify(FORM)).formulas.total);
  const deepRule = `guard deep v1 { output ${nest(120, 'int')} }`;
  return {
    backend,
    outcome,
    value,
    total: Formula.fromJSON(released).evaluate({}),
    exponential: new Formula('exp(x)', { x: 'number' }).evaluate({ x: 1.5 }),
    isDeepAnswerOk: rules.guard('anything').check(nest(128)).ok && compile(deepRule).guard().check(nest(120)).ok,
    deepFormula: new Formula(`${'abs('.repeat(62)}-1${')'.repeat(62)}`).evaluate(),
    loadError: getErrorMessage(() => load('missing.guard')),
  };
}
