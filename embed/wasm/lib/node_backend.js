'use strict';

const { instantiateBackend } = require('./instantiate');

/** @param {string} encodedModule compressed with Zstandard, in Base64 */
function loadModule(encodedModule) {
  const bytes = process.getBuiltinModule('node:zlib').zstdDecompressSync(Buffer.from(encodedModule, 'base64'));
  return instantiateBackend(new WebAssembly.Module(bytes), process.getBuiltinModule('node:fs'));
}

module.exports = { loadModule };
