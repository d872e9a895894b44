'use strict';

// Selects the back end in Node. Bundles for other runtimes replace this file with embed/wasm/lib/web_backend.js.

// Unlike `require`, this also works in a bundle that is an ES module.
const { existsSync } = process.getBuiltinModule('node:fs');
const { fileURLToPath } = process.getBuiltinModule('node:url');
const { SHARED_BYTES } = require('./shared_block');

/** @typedef {{readonly handle: unique symbol}} Handle An opaque reference to a native object. */
/**
 * @typedef {object} Backend
 * @property {'addon' | 'wasm'} backend
 * @property {Record<string, (...values: unknown[]) => any>} native The functions of addon/.
 * @property {{bytes: Uint8Array, words: Int32Array, doubles: Float64Array}} shared Views of the block that both sides
 *   read and write. Any call of `native` may replace them, because growing WebAssembly's memory detaches its buffer.
 */

/** @returns {Backend} */
function loadAddon() {
  const buffer = new ArrayBuffer(SHARED_BYTES);
  const shared = { bytes: new Uint8Array(buffer), words: new Int32Array(buffer), doubles: new Float64Array(buffer) };
  try {
    const root = `${__dirname}/../../..`;
    const built = `${root}/build/gatelang.node`;
    const path = existsSync(built) ? built : `${root}/prebuilds/${process.platform}-${process.arch}/gatelang.node`;
    return { backend: 'addon', native: require(path), shared };
  } catch (cause) {
    const advice = 'It is built by the install script: allow that script, and run `npm rebuild gatelang`.';
    throw new Error(`Gatelang's addon cannot be loaded. ${advice}`, { cause });
  }
}

/**
 * @param {unknown} [addonError] is thrown if the package has no WebAssembly module either
 * @returns {Backend}
 */
function loadWasm(addonError) {
  let encodedModule;
  try {
    // @ts-ignore The file exists only after scripts/build-wasm. A bundler includes it, because its path is a literal.
    encodedModule = require('../../../build/wasm/package/encoded_module.js');
  } catch (cause) {
    throw addonError ?? new Error("Gatelang's WebAssembly module is missing: run scripts/build-wasm.", { cause });
  }
  return require('../../wasm/lib/node_backend').loadModule(encodedModule);
}

/** @returns {Backend} */
function loadBackend() {
  const requested = process.env.GATELANG_BACKEND;
  if (requested && requested !== 'addon' && requested !== 'wasm')
    throw new Error(`GATELANG_BACKEND must be "addon" or "wasm", not ${JSON.stringify(requested)}`);
  if (requested) return requested === 'wasm' ? loadWasm() : loadAddon();
  try {
    return loadAddon();
  } catch (error) {
    return loadWasm(error);
  }
}

/**
 * Returns undefined if the process runs with --disallow-code-generation-from-strings.
 * @returns {((...parametersAndBody: string[]) => any) | undefined}
 */
function findFunctionConstructor() {
  try {
    Function('');
    return Function;
  } catch (error) {
    if (error instanceof EvalError) return undefined;
    throw error;
  }
}

module.exports = { ...loadBackend(), createFunction: findFunctionConstructor(), fileURLToPath };
