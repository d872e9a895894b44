'use strict';

// Replaces embed/node/lib/native.js outside Node. bundle.mjs resolves the module for each runtime.

const { GatelangError } = require('../../node/lib/errors');
const { instantiateBackend } = require('./instantiate');

// @ts-expect-error The bundler generates this module.
const backend = instantiateBackend(require('gatelang:wasm').default);

/** @type {(call: string, alternative: string) => () => never} */
const createFileStub = (call, alternative) => () => {
  throw new GatelangError(`${call} reads files, which only Node can do; ${alternative}`);
};

Object.assign(backend.native, {
  loadRules: createFileStub('load(path)', 'use compile(text)'),
  loadLiveRules: createFileStub('new LiveRules(path)', 'pass it the result of compile(text)'),
  loadSchema: createFileStub('Schema.load(path)', 'use Schema.compile(schema)'),
  replayLog: createFileStub('guard.replay(paths)', 'use guard.check(text) on each answer'),
});

module.exports = { ...backend, createFunction: undefined, fileURLToPath: String };
