'use strict';

// The package and the command give the same results for the same answers.

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { backend, load } = require('gatelang');
const { root, runProcess, makeTempDirectory } = require('./support');

const parseJsonLines = (text) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

async function assertMatchesCli(t, rulesPath, lines, given) {
  const log = path.join(makeTempDirectory(t), 'log.jsonl');
  fs.writeFileSync(log, lines.map((line) => JSON.stringify({ ...line, given })).join('\n'));
  const { stdout, stderr } = await runProcess(path.join(root, 'build/gatelang'), ['replay', '--each', rulesPath, log]);
  assert.equal(stderr, '');
  // JSON.parse would round the integers that the package returns as BigInts.
  const expected = parseJsonLines(stdout.replace(/(?<=":)\d{16,}(?=[,}])/g, '"$&"'));
  assert.equal(expected.length, lines.length);
  const guard = load(rulesPath).guard();
  const prepared = guard.prepare(given);
  lines.forEach(({ content, response }, index) => {
    const results = response
      ? [guard.checkResponse(response, { given }), guard.checkResponse(JSON.stringify(response), { given })]
      : [guard.check(content, { given }), guard.check(Buffer.from(content), { given: prepared })];
    for (const result of results) assert.equal(JSON.stringify(result), JSON.stringify(expected[index]));
  });
}

for (const name of fs.readdirSync(path.join(root, 'examples'))) {
  const file = (base) => path.join(root, 'examples', name, base);
  if (!fs.existsSync(file('answers.jsonl')) || !fs.existsSync(file(`${name}.guard`))) continue;
  const skip = name === 'query' && backend === 'wasm' && 'WebAssembly has no SQL';
  test(`examples/${name}`, { skip }, (t) => {
    const given = fs.existsSync(file('given.json')) ? JSON.parse(fs.readFileSync(file('given.json'))) : undefined;
    const lines = parseJsonLines(fs.readFileSync(file('answers.jsonl'), 'utf8'));
    return assertMatchesCli(
      t,
      file(`${name}.guard`),
      lines.map(({ content, response }) => ({ content, response })),
      given,
    );
  });
}

const outputs = {
  salvage: '{ name: string, count: int, tags?: [string] }',
  junk: '{ text: string }',
  responses: '{ n: int }',
};
for (const [name, output] of Object.entries(outputs)) {
  test(`tests/data/${name}.jsonl`, (t) => {
    const rulesPath = path.join(makeTempDirectory(t), 'rules.guard');
    fs.writeFileSync(rulesPath, `guard g v1 { output ${output} }`);
    const lines = parseJsonLines(fs.readFileSync(path.join(root, `tests/data/${name}.jsonl`), 'utf8'));
    // The command takes only an object as a response.
    const answers = lines.filter(({ content, response }) => content !== undefined || response?.constructor === Object);
    return assertMatchesCli(
      t,
      rulesPath,
      answers.map(({ content, response }) => ({ content, response })),
    );
  });
}
