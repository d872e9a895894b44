// cel.js parse_and_evaluate|evaluate LOG: formulas in cel-js, with their inputs' types declared beforehand.

import { Environment } from '@marcbachmann/cel-js';
import { readLog, serve } from './serve.js';

/** @type {(inputs: Record<string, number | boolean>) => Environment} */
function makeEnvironment(inputs) {
  const environment = new Environment()
    .registerFunction('sqrt(double): double', Math.sqrt)
    .registerFunction('round(double): double', Math.round)
    .registerFunction('pow(double, double): double', Math.pow)
    .registerFunction('max(double, double): double', Math.max);
  for (const [name, value] of Object.entries(inputs)) {
    environment.registerVariable(name, typeof value === 'boolean' ? 'bool' : 'double');
  }
  return environment;
}

const [job, logPath] = process.argv.slice(2);
const formulas = new Map();
const samples = readLog(logPath).map(({ content, given }) => {
  if (!formulas.has(content)) {
    const environment = makeEnvironment(given);
    formulas.set(content, { environment, compiled: environment.parse(content) });
  }
  const { environment, compiled } = formulas.get(content);
  return { environment, compiled, content, given };
});

await serve(
  samples,
  job === 'evaluate'
    ? ({ compiled, given }) => ({ value: compiled(given) })
    : ({ environment, content, given }) => ({ value: environment.evaluate(content, given) }),
);
