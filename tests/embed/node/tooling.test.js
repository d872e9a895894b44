'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { GatelangError, RuleError, compile, load } = require('gatelang');
const { makeTempDirectory, root, runProcess } = require('./support');

const SOURCE = `
extern fn in_stock(item: string): bool
guard pick v1 { output { item: string, rule stocked: in_stock(item) } }
test "a kettle passes" { answer { item: "kettle" } expect ok }
test "a torch passes" { answer { item: "torch" } expect ok }
test "a stubbed torch passes" { stub in_stock(item) = true answer { item: "torch" } expect ok }`;

const functions = { in_stock: { parameters: ['string'], returns: 'bool', call: (item) => item === 'kettle' } };
const rules = compile(SOURCE, { functions });

function writeLog(t, lines) {
  const logPath = path.join(makeTempDirectory(t), 'log.jsonl');
  fs.writeFileSync(logPath, lines.map((line) => JSON.stringify(line)).join('\n'));
  return logPath;
}

const runCommand = async (...args) =>
  JSON.parse((await runProcess(path.join(root, 'build/gatelang'), [...args, '--json'])).stdout);

test('tests call host functions, unless they have a stub', () => {
  const { passed, failed, files } = rules.test();
  assert.deepEqual([passed, failed], [2, 1]);
  assert.equal(files[0].tests[1].result.code, 'stocked');
  assert.equal(rules.test({ filter: 'kettle' }).files[0].tests.length, 1);
  assert.throws(() => rules.test({ filter: 'lantern' }), /no test .* `lantern`/);
});

test('allowUnregisteredFunctions loads rules for lint and stubbed tests only', () => {
  assert.throws(() => compile(SOURCE), RuleError);
  const unregistered = compile(SOURCE, { allowUnregisteredFunctions: true });
  assert.equal(unregistered.test({ filter: 'stubbed' }).passed, 1);
  assert.deepEqual(unregistered.lint(), rules.lint());
  assert.throws(() => unregistered.guard().check('{"item": "kettle"}'), /in_stock/);
});

test('lint reports findings', () => {
  const { findings } = compile('guard g v1 { output { count: int, rule constant: true } }').lint();
  assert.ok(findings.some(({ check }) => check === 'idle_rule'));
});

test('the reports equal those of the command', async () => {
  const [rulesPath, log, givenPath] = ['ranking.guard', 'answers.jsonl', 'given.json'].map((name) =>
    path.join(root, 'examples/ranking', name),
  );
  const ranking = load(rulesPath);
  assert.deepEqual(ranking.test(), await runCommand('test', rulesPath));
  assert.deepEqual(ranking.lint(), await runCommand('lint', rulesPath));
  assert.deepEqual(ranking.lint({ explain: true }), await runCommand('lint', '--explain', rulesPath));
  assert.deepEqual(
    ranking.guard().replay(pathToFileURL(log), { given: JSON.parse(fs.readFileSync(givenPath)), minOk: '99%' }),
    await runCommand('replay', rulesPath, log, '--given', givenPath, '--min-ok', '99%'),
  );
});

test('replay calls host functions for a log of many batches, whatever `jobs` is', (t) => {
  const padding = 'x'.repeat(2000);
  const lines = Array.from({ length: 1000 }, (_, index) => ({
    content: { item: index % 4 ? 'kettle' : 'torch' },
    padding,
  }));
  const log = writeLog(t, lines);
  const report = rules.guard().replay([log, log], { jobs: 4 });
  assert.deepEqual([report.answers, report.ok], [2000, 1500]);
});

test('replay takes the options of the command', (t) => {
  const usage = { input_tokens: 1_000_000, output_tokens: 1_000_000 };
  const log = writeLog(t, [
    { output: '{"item": "kettle"}', shop: 'north', model: 'm', usage },
    { output: '{"item": "torch"}', shop: 'south', model: 'm', usage },
  ]);
  const report = rules.guard().replay(log, {
    field: 'output',
    groupBy: 'shop',
    against: compile('given items: [string]\nguard pick v1 { output { item: ref items } }').guard(),
    given: { items: ['kettle', 'torch'] },
    prices: { m: [1, '2.5'] },
    minOk: 0.5,
    maxChanged: 0,
  });
  assert.deepEqual(Object.fromEntries(report.groups.map(({ group, ok }) => [group, ok])), { north: 1, south: 0 });
  assert.deepEqual([report.changed, report.spent], [1, '7']);
  assert.deepEqual(report.thresholds.map(({ met }) => met), [true, false]);
});

test('replay names an invalid argument', (t) => {
  const guard = rules.guard();
  const log = writeLog(t, [{ content: '{}' }]);
  assert.throws(() => guard.replay([]), GatelangError);
  assert.throws(() => guard.replay(`${log}.missing`), /log\.jsonl\.missing/);
  assert.throws(() => guard.replay(log, { min_ok: 1 }), /unknown key "min_ok"/);
  assert.throws(() => guard.replay(log, { minOk: 'most' }), /most/);
  assert.throws(() => guard.replay(log, { prices: { m: 1 } }), /prices\["m"\] must be an array/);
  assert.throws(() => guard.replay(log, { against: rules }), /against must be an instance of Guard/);
});
