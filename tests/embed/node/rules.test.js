'use strict';

const assert = require('node:assert/strict');
const { once } = require('node:events');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { Worker } = require('node:worker_threads');
const gatelang = require('gatelang');
const { makeCompletion, compileGuard, root, runProcess, makeTempDirectory } = require('./support');

const { Formula, GatelangError, LiveRules, RuleError, Schema, Tools, compile, fromSchema, load } = gatelang;
const countGuard = compileGuard('{ n: int }');
const makeFunctionOptions = (call, returns = 'int') => ({
  functions: { host: { parameters: ['any'], returns, call } },
});

test('ESM and the types have every name that CommonJS has', async () => {
  const imported = await import('gatelang');
  for (const name in gatelang) assert.equal(imported[name], gatelang[name], name);
  const types = fs.readFileSync(path.join(root, 'embed/node/lib/index.d.ts'), 'utf8');
  const declared = [...types.matchAll(/^export (?:(?:class|function|const) (\w+)|\{ (.*) \} from)/gm)]
    .flatMap(([, name, reexports]) => name ?? reexports.split(', '))
    .filter((name) => !name.startsWith('type '));
  assert.deepEqual(declared.sort(), Object.keys(gatelang).sort());
});

test('compile errors have diagnostics', () => {
  assert.throws(
    () => compile('guard g v1 {\n  output { n: intt }\n}', { name: 'mine.guard' }),
    (error) => {
      assert.ok(error instanceof RuleError && error instanceof GatelangError);
      const [{ file, line, column, hint }] = error.diagnostics;
      assert.deepEqual([file, line, column], ['mine.guard', 2, 15]);
      assert.match(hint, /`int`/);
      return true;
    },
  );
  assert.throws(() => load('no/such.guard'), { name: 'RuleError', message: /cannot read/ });
  assert.throws(() => compile('guard g v1 { output { n: int } }').guard('h'), { name: 'GatelangError' });
});

test('an error names the invalid argument', () => {
  const table = [
    [() => countGuard.check(null), /the answer must be a string or a Uint8Array, not null/],
    [() => countGuard.check({ n: 1 }), /not Object/],
    [() => countGuard.check('{}', { invoices: [] }), /unknown key "invoices"; the valid keys are given/],
    [() => countGuard.check('{}', { record: { counters: countGuard } }), /instance of Counters/],
    [() => countGuard.checkResponse(Promise.resolve()), /response: Promise is not/],
    [() => countGuard.callFailed(1.5), /status must be/],
    [() => compile('', { limits: { steps: -1 } }), /limits.steps must be/],
    [() => compile('', { limits: { stesp: 1 } }), /there is no limit `stesp`/],
    [() => compile('', { today: 'soon' }), /today must be a date/],
    [() => load('a\0b'), /null character/],
  ];
  for (const [call, message] of table) assert.throws(call, { message });
});

test('imports come from the callback, whose errors pass through', () => {
  const rules = 'import "sizes.guard"\nguard g v1 { output { size: Size } }';
  const readImport = (name) => ({ 'app/sizes.guard': 'set Size { small }' })[name];
  assert.equal(compile(rules, { name: 'app/main.guard', readImport }).guard().check('{"size": "small"}').ok, true);
  assert.throws(() => compile(rules, { readImport }), RuleError);
  assert.throws(() => compile(rules, { readImport: () => JSON.parse('') }), SyntaxError);
  assert.throws(() => compile(rules, { readImport: async () => '' }), /readImport must be .* not Promise/);
});

test('limits and today', () => {
  assert.equal(compileGuard('{ n: int }', { limits: { answer_bytes: 4 } }).check('{"n": 1}').code, 'size');
  assert.equal(compileGuard('{ day = today() }', { today: '2026-03-01' }).check('{}').value.day, '2026-03-01');
  const truncated = compileGuard('[int]', { limits: { findings: 2 } }).check('["1", "2", "3"]');
  assert.deepEqual([truncated.findings.length, truncated.findings_omitted], [2, 1]);
});

test('responses and failed calls', () => {
  const { value, model, usage } = countGuard.checkResponse(makeCompletion('{"n": 1}'));
  assert.deepEqual([value, model, usage], [{ n: 1 }, 'm', { input_tokens: 1000, output_tokens: 200 }]);
  const { gate, retry, findings } = countGuard.callFailed(503, { detail: 'busy' });
  assert.deepEqual([gate, retry], ['call', true]);
  assert.match(findings[0].message, /busy/);
});

test('a failing host function rejects the answer', () => {
  const check = (call) => compileGuard('{ n: int, m = host(n) }', makeFunctionOptions(call)).check('{"n": 2}');
  assert.equal(check((n) => BigInt(n) ** 70n).value.m, 2n ** 70n);
  for (const call of [() => 'two', () => undefined, () => NaN, async () => 1, () => JSON.parse('')]) {
    assert.deepEqual([check(call).gate, check(call).code], ['limit', 'host_function']);
  }
});

test('a host function may check another answer, even while given data is read', () => {
  const options = makeFunctionOptions((n) => countGuard.check(`{"n": ${n}}      `).value.n);
  const rules = 'type Row { id: int, copy = host(id) }\ngiven row: Row';
  const guard = compileGuard('{ n: int, sum = host(n) + row.copy }', options, rules);
  assert.deepEqual(guard.check('{"n": 1}', { given: { row: { id: 20 } } }).value, { n: 1, sum: 21 });
});

test('a host function lives as long as its guard, and no longer', async () => {
  const code = `
    const settle = async () => { for (const _ of [1, 2, 3]) { await new Promise(setImmediate); gc(); } };
    const box = {};
    function make() {
      const functions = { host: { parameters: [], returns: 'int', call: () => guard.version } };
      const guard = require('gatelang').compile('guard g v7 { output { n = host() } }', { functions }).guard();
      box.guard = guard;
      return new WeakRef(guard);
    }
    const weak = make();
    settle()
      .then(() => { console.log(box.guard.check('{}').value.n); delete box.guard; })
      .then(settle)
      .then(() => console.log(weak.deref()));`;
  assert.equal((await runProcess(process.execPath, ['--expose-gc', '-e', code])).stdout, '7\nundefined\n');
});

test('workers end cleanly, even when stopped inside a host function', async () => {
  const code = `
    const { parentPort, workerData } = require('node:worker_threads');
    const call = (n) => { parentPort.postMessage(n); while (workerData.spins); return n; };
    const functions = { host: { parameters: ['int'], returns: 'int', call } };
    const rules = require(workerData.main).compile('guard g v1 { output { n: int, m = host(n) } }', { functions });
    rules.guard().check('{"n": 5}');`;
  const runWorker = async (spins) => {
    const worker = new Worker(code, { eval: true, workerData: { spins, main: require.resolve('gatelang') } });
    const exit = once(worker, 'exit');
    assert.deepEqual(await once(worker, 'message'), [5]);
    if (spins) await worker.terminate();
    return (await exit)[0];
  };
  assert.deepEqual(await Promise.all([false, true, false, true].map(runWorker)), [0, 1, 0, 1]);
});

test('live rules are replaced atomically', (t) => {
  const file = path.join(makeTempDirectory(t), 'live.guard');
  fs.writeFileSync(file, 'guard g v1 { output { n: int } }');
  const live = new LiveRules(file);
  const first = live.guard('g');
  fs.writeFileSync(file, 'guard g v2 { output { n: bool } }');
  live.reload();
  fs.writeFileSync(file, 'guard g v3 {');
  assert.throws(() => live.reload(), RuleError);
  assert.deepEqual([first.check('{"n": 7}').ok, live.guard('g').check('{"n": 7}').ok], [true, false]);
  live.replace(compile('guard g v4 { output { n: int } }\nguard h v1 { output { n: int } }'));
  assert.deepEqual([live.guard('g').version, live.current.guardNames], [4, ['g', 'h']]);
  assert.equal(new LiveRules(live.current).guard('h').name, 'h');
});

test('formulas', () => {
  assert.equal(new Formula('a + b', { a: 'number', b: 'number' }).evaluate({ a: 0.1, b: 0.2 }), 0.3);
  assert.equal(new Formula('1 / 3 * 3').evaluate(), 1);
  assert.equal(
    new Formula(
      'host(2)',
      {},
      makeFunctionOptions((n) => n + 1),
    ).evaluate(),
    3,
  );
  assert.throws(() => new Formula('a +', { a: 'int' }), { name: 'FormulaError', code: 'syntax' });
  assert.throws(() => new Formula('sqrt(4)', {}, { calls: [] }), { name: 'FormulaError' });
  assert.throws(() => new Formula('a', { a: 'int' }).evaluate({ a: NaN }), { code: 'bad_input' });
});

test('export matches the command', async () => {
  const rules = 'examples/ranking/ranking.guard';
  const data = 'examples/ranking/given.json';
  const { stdout } = await runProcess('build/gatelang', ['export', rules, '--for', 'openai', '--given', data]);
  const given = fs.readFileSync(path.join(root, data));
  assert.deepEqual(
    load(path.join(root, rules)).guard().exportSchema({ target: 'openai', given }).schema,
    JSON.parse(stdout),
  );
  const { local } = compileGuard('{ a: int, b: int, rule ordered: a < b }').exportSchema();
  assert.match(local[0].check, /ordered/);
});

test('plain validation', (t) => {
  const resolve = (uri) => (uri === 'urn:day' ? { type: 'string', format: 'date' } : undefined);
  const validate = (options) => Schema.compile({ $ref: 'urn:day' }, { resolve, ...options }).validate('"soon"');
  assert.deepEqual([validate().ok, validate({ formats: true }).code], [true, 'format']);
  const file = path.join(makeTempDirectory(t), 'pair.json');
  fs.writeFileSync(file, '{"items": [{"type": "integer"}]}');
  assert.equal(Schema.load(file, { dialect: 'draft-07' }).validate('["1"]').code, 'type');
  assert.throws(() => Schema.compile({ type: 'intger' }), RuleError);
});

const days = { type: 'object', properties: { days: { type: 'integer' } }, required: ['days'] };

test('a bare schema salvages and coerces', () => {
  const { guard, outcome, value } = fromSchema(days, { name: 'trip' }).guard().check('Sure: {"days": "3"}');
  assert.deepEqual([guard, outcome, value], ['trip', 'repaired', { days: 3 }]);
});

test('tool calls', () => {
  const definitions = [{ name: 'forecast', input_schema: days }];
  const tools = new Tools(definitions);
  const content = ['forecast', 'launch'].map((name, index) => ({
    type: 'tool_use',
    id: `t${index}`,
    name,
    input: { days: '3' },
  }));
  const { ok, failure, calls } = tools.checkResponse({
    type: 'message',
    role: 'assistant',
    stop_reason: 'tool_use',
    content,
  });
  assert.deepEqual([ok, failure, tools.names], [false, null, ['forecast']]);
  assert.deepEqual(
    calls.map(({ id, name, result }) => [id, name, result.value ?? result.code]),
    [
      ['t0', 'forecast', { days: 3 }],
      ['t1', 'launch', 'unknown_tool'],
    ],
  );
  assert.equal(tools.checkResponse('<html>').failure.code, 'unknown_response');
  assert.equal(new Tools(definitions, { exact: true }).check('forecast', { days: '3' }).ok, false);
});
