'use strict';

// train.js NPM_PACKAGE STREAM_INTERVAL CHUNK_LENGTH: the Node part of train.py, which writes the samples to stdin.

const fs = require('node:fs');

const gatelang = require(process.argv[2]);
const [streamInterval, chunkLength] = process.argv.slice(3).map(Number);

/** @type {{rules: string, guard: string, content: string, given?: object}[]} */
const samples = JSON.parse(fs.readFileSync(0, 'utf8'));
const ruleFiles = new Map();
for (const [index, { rules, guard: name, content, given }] of samples.entries()) {
  const guard = ruleFiles.getOrInsertComputed(rules, (path) => gatelang.load(path)).guard(name);
  void guard.check(content, { given }).value;
  if (index % streamInterval !== 0) continue;
  const stream = guard.stream({ given });
  for (let start = 0; start < content.length; start += chunkLength) stream.feed(content.slice(start, start + chunkLength));
  stream.finish();
}
