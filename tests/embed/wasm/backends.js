'use strict';

// The package over each back end, in one process.

const path = require('node:path');

const root = path.join(__dirname, '..', '..', '..');

function loadPackage(backend) {
  for (const file of Object.keys(require.cache)) if (file.startsWith(path.join(root, 'embed'))) delete require.cache[file];
  process.env.GATELANG_BACKEND = backend;
  try {
    return require('gatelang');
  } finally {
    delete process.env.GATELANG_BACKEND;
  }
}

module.exports = {
  root,
  addon: loadPackage('addon'),
  wasm: loadPackage('wasm'),
  /** What a page gets from `gatelang/formula`. */
  formulasOnly: require('../../../build/wasm/package/browser/formula.mjs'),
};
