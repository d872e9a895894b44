'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { backend } = require('gatelang');
const { runProcess } = require('./support');

const SETUP = `
const { Formula, Ladder, LiveRules, Schema, Tools, compile } = require('gatelang');
const padding = 'x'.repeat(500_000);
const rules = 'given text: any\\nguard g v1 { output { copy = text } }';
const guard = compile(rules).guard();
const given = Buffer.from(JSON.stringify({ text: 'x'.repeat(4_000_000) }));
const schema = JSON.stringify({ type: 'object', description: padding });
const tools = Buffer.from('{"name": "save", "input_schema": ' + schema + '}');
const ladder = new Ladder(guard, { plan: { steps: [{ tier: 'small', model: 'small-1' }] } });
const live = new LiveRules(compile(rules));`;
const MAX_GROWTH_MIB = 160;
const skip = backend === 'wasm' && 'WebAssembly frees handles only between tasks';

// Each loop allocates more than MAX_GROWTH_MIB of native memory, and never returns to the event loop.
for (const [statement, count] of [
  ['guard.prepare(given)', 80],
  ['ladder.climb({ given })', 80],
  ['Schema.compile(schema)', 400],
  ['new Tools(tools)', 400],
  ['live.replace(compile(rules + " #" + padding)), live.guard()', 400],
  ['new Formula("a + 1", { a: "int" })', 40_000],
]) {
  test(`a synchronous loop frees ${statement}`, { skip }, async () => {
    const code = `${SETUP}
      const start = process.memoryUsage.rss();
      for (let index = 0; index < ${count}; index++) ${statement};
      console.log((process.memoryUsage.rss() - start) / 2 ** 20);`;
    const { status, stdout, stderr } = await runProcess(process.execPath, ['-e', code]);
    assert.equal(status, 0, stderr);
    assert.ok(Number(stdout) < MAX_GROWTH_MIB, `the process grew by ${stdout.trim()} MiB`);
  });
}
