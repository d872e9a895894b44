'use strict';

const { CallStack } = require('./call_stack');
const { Heap } = require('./heap');
const { createNodeApi } = require('./node_api');
const { createSystemImports } = require('./system');

function generateHashSeed() {
  try {
    return crypto.getRandomValues(new BigUint64Array(1))[0];
  } catch {
    // workerd allows only Math.random while a worker's modules load. The engine seeds it from the system's entropy.
    return (BigInt(Math.floor(Math.random() * 2 ** 32)) << 32n) | BigInt(Math.floor(Math.random() * 2 ** 32));
  }
}

/**
 * @param {WebAssembly.Module} wasmModule
 * @param {import('./system').FileSystem} [fileSystem]
 * @returns {import('../../node/lib/native').Backend}
 */
function instantiateBackend(wasmModule, fileSystem) {
  const heap = new Heap();
  const stack = new CallStack(heap);
  const imports = createSystemImports(heap, fileSystem);
  Object.assign(imports.env, createNodeApi(heap, stack));
  /** @type {Record<string, any>} */
  const exports = new WebAssembly.Instance(wasmModule, imports).exports;
  heap.attach(exports);
  const environment = exports.configure(generateHashSeed());
  exports._initialize();
  stack.saveStackPointer();
  const native = {};
  exports.napi_register_wasm_v1(environment, stack.pushValue(native));
  // The copy has fast properties in V8, unlike an object that had them added one by one.
  return { backend: 'wasm', native: { ...native }, shared: heap.shared };
}

module.exports = { instantiateBackend };
