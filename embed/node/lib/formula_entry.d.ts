// The entry point `gatelang/formula`, whose WebAssembly module has only the formula compiler and evaluator.

export { Formula, FormulaError, GatelangError, HugeNumber, stringify } from './index';
export type { Evaluation, FormulaOptions, HostFunction, Limits } from './index';
