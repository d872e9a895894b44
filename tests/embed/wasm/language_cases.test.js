'use strict';

const assert = require('node:assert/strict');
const { globSync } = require('node:fs');
const { test } = require('node:test');
const { addon, root, wasm } = require('./backends');

process.chdir(root);

/** Returns the reports of a rule file without their timings, or its diagnostics. */
function runRuleFile(gatelang, file) {
  try {
    const rules = gatelang.load(file, { allowUnregisteredFunctions: true });
    const tests = rules.test();
    return JSON.parse(JSON.stringify({ tests, lint: rules.lint() }, (key, value) => (key === 'seconds' ? 0 : value)));
  } catch (error) {
    return { message: error.message, diagnostics: error.diagnostics };
  }
}

test('the two packages have different back ends', () => {
  assert.deepEqual([addon.backend, wasm.backend], ['addon', 'wasm']);
});

for (const file of globSync(['tests/cases/*/*.guard', 'examples/*/*.guard'])) {
  test(file, (t) => {
    const actual = runRuleFile(wasm, file);
    if (/has no SQLite/.test(actual.message)) return t.skip('the module has no SQL');
    assert.deepEqual(actual, runRuleFile(addon, file));
    if (file.includes('passing')) assert.equal(actual.tests.failed, 0);
  });
}
