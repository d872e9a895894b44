'use strict';

const assert = require('node:assert/strict');
const { retryAssertion } = require('./playground_page');
const { testPage } = require('./shared_page');

testPage('keywords, strings and comments have different colours', async (playground, page) => {
  await playground.loadState({ rules: '# note\nguard a v1 { output { size: string else "none" } }' });
  const getColour = (text) =>
    page.locator('#rules').getByText(text).first().evaluate((token) => globalThis.getComputedStyle(token).color);
  await retryAssertion(async () => {
    const colours = await Promise.all([/^# note$/, /^guard$/, /^string$/, /^"none"$/, /size/].map(getColour));
    assert.equal(new Set(colours).size, 5);
  });
});

testPage('a compile error is underlined after non-ASCII text, and cleared by the fix', async (playground, page) => {
  await playground.loadState({ answer: '{"n": 1}' });
  await playground.enterText('rules', '# é😀€\n\nguard a v1 { output { n: Missing } }');
  await playground.expectTexts('#rules .cm-lintRange-error', 'Missing');
  await playground.expectTexts('#outcome', 'The rules do not compile');
  await page.getByRole('button', { name: 'Line 3:26' }).click();
  assert.equal(await playground.getSelectedText(), 'Missing');

  await page.keyboard.type('int');
  await playground.expectTexts('#outcome', 'Accepted');
  await playground.expectTexts('#rules .cm-lintRange-error');
});

testPage('a byte-order mark and CRLF do not shift a diagnostic', async (playground) => {
  await playground.loadState({ rules: '\uFEFF# a\r\n\r\nguard a v1 { output { n: Missing } }\r\n' });
  await playground.expectTexts('#rules .cm-lintRange-error', 'Missing');
  await playground.loadState({ rules: '\uFEFFguard a v1 { output { s: "😀", n: Größe } }' });
  await playground.expectTexts('#rules .cm-lintRange-error', 'Größe');
});

testPage('a lint warning is underlined, and the answer is still checked', async (playground) => {
  const rules = 'guard a v1 { output { s: "😀😀", n: int, let unused = n } }';
  await playground.loadState({ rules, answer: '{"s": "😀😀", "n": 1}' });
  await playground.expectTexts('#rules .cm-lintRange-warning', 'unused');
  await playground.expectTexts('#diagnostics li', /warning .* `unused`/);
  await playground.expectTexts('#outcome', 'Accepted');
});

testPage('formatting works by button and by shortcut, and can be undone', async (playground, page) => {
  const rules = 'guard a v1 {output {n:int}}';
  const formatted = 'guard a v1 { output { n: int } }\n';
  await playground.loadState({ rules });
  await page.getByRole('button', { name: 'Format' }).click();
  assert.equal(await playground.getEditorText('rules'), formatted);
  await page.locator('#rules .cm-content').press('Control+z');
  assert.equal(await playground.getEditorText('rules'), rules);
  await page.keyboard.press('Shift+Alt+F');
  assert.equal(await playground.getEditorText('rules'), formatted);
});

testPage('formatting leaves a file with a syntax error unchanged', async (playground, page) => {
  await playground.loadState({ rules: 'guard a v1 {output {' });
  await page.getByRole('button', { name: 'Format' }).click();
  await playground.expectTexts('#format-status', 'Fix the syntax error first');
  assert.equal(await playground.getEditorText('rules'), 'guard a v1 {output {');
});

testPage('a file with no guard says so, and one with several has a menu', async (playground, page) => {
  await playground.loadState({ answer: 'Hello' });
  await playground.expectTexts('#outcome', 'No guard');
  await playground.enterText('rules', 'guard a v1 { output { n: int } }\nguard b v1 { output text }');
  await playground.expectTexts('#outcome', 'Rejected');
  await page.locator('#guard').selectOption('b');
  await playground.expectTexts('#outcome', 'Accepted');
});
