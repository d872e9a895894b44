'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { backend, load } = require('gatelang');
const { makeTempDirectory, root, runProcess } = require('./support.js');

const usage = `import { load } from 'gatelang';
import { getOrderGuard } from './order.mjs';
const result = getOrderGuard(load('order.guard')).check('');
if (result.ok) void (result.value.quantity + 1);
if (result.ok) void result.value.quantty;
`;

test('real results satisfy the generated types, and a misspelt field does not compile', async (t) => {
  const directory = makeTempDirectory(t, __dirname);
  for (const log of fs.globSync(path.join(root, 'examples/*/answers.jsonl'))) {
    const example = path.dirname(log);
    const name = path.basename(example);
    if (name === 'query' && backend === 'wasm') continue; // It needs SQL.
    const rulesPath = path.join(example, `${name}.guard`);
    const givenPath = path.join(example, 'given.json');
    const given = fs.existsSync(givenPath) ? fs.readFileSync(givenPath) : undefined;
    const guard = load(rulesPath).guard();
    const lines = fs.readFileSync(log, 'utf8').trim().split('\n');
    const texts = lines.flatMap((line) => JSON.parse(line).content ?? []);
    const values = texts.map((text) => guard.check(text, { given })).flatMap((result) => (result.ok ? [result.value] : []));
    const { stdout } = await runProcess('build/gatelang', ['types', rulesPath, '--for', 'typescript']);
    const declaration = `export const values: ${stdout.match(/type (\w+Output) =/)[1]}[] = ${JSON.stringify(values)};`;
    fs.writeFileSync(path.join(directory, `${name}.mts`), stdout + declaration);
  }
  fs.writeFileSync(path.join(directory, 'usage.mts'), usage);
  const options = ['--ignoreConfig', '--strict', '--noEmit', '--module', 'nodenext', '--types', 'node'];
  const { stdout } = await runProcess('node_modules/.bin/tsc', [...options, ...fs.globSync(`${directory}/*.mts`)]);
  assert.match(stdout, /^\S*usage\.mts\(5,\d+\): error [^\n]*quantty[^\n]*\n$/);
});
