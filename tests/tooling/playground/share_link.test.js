'use strict';

const assert = require('node:assert/strict');
const { randomBytes } = require('node:crypto');
const { PAGE_URL, encodeJson, encodeState, retryAssertion } = require('./playground_page');
const { testPage } = require('./shared_page');

const RULES = 'guard a v1 { output { n: int } }\ngiven names: [string]\nguard b v1 { output { name: ref names } }';

testPage('a copied link restores the whole state after a reload', async (playground, page) => {
  await playground.loadState({ rules: RULES });
  await page.locator('#guard').selectOption('b');
  await playground.enterText('given', '{"names": ["é😀"]}');
  await playground.enterText('answer', '{"name": "é😀"}');
  await page.getByRole('tab', { name: 'Schema' }).click();
  await page.locator('#target').selectOption('gemini');
  await page.getByRole('button', { name: 'Copy link' }).click();
  await playground.expectTexts('#notice', /^Link copied/);
  assert.equal(await page.evaluate(() => navigator.clipboard.readText()), page.url());

  await page.reload();
  await playground.expectJson('value', { name: 'é😀' });
  assert.equal(await playground.getEditorText('rules'), RULES);
  assert.equal(await page.locator('#target').inputValue(), 'gemini');
});

testPage('an edit is saved in the URL, and Back restores it after an example is chosen', async (playground, page) => {
  await playground.loadState({ rules: RULES });
  const previousUrl = page.url();
  await playground.enterText('answer', '{"n": 7}');
  await retryAssertion(() => assert.notEqual(page.url(), previousUrl));
  const editedUrl = page.url();
  await playground.selectExample('order');
  await retryAssertion(() => assert.notEqual(page.url(), editedUrl));
  await page.goBack();
  await playground.expectJson('value', { n: 7 });
});

testPage('a damaged or oversized link gets a message, and keeps the current state', async (playground) => {
  const valid = encodeState({ rules: RULES, answer: '{"n": 7}' });
  await playground.openFragment(valid);
  const corrupted = `${valid.slice(0, 40)}${valid[40] === 'A' ? 'B' : 'A'}${valid.slice(41)}`;
  const malformedStates = [encodeJson('null'), encodeState({ rules: 1 })];
  for (const fragment of ['#other', '#v1=%%', valid.slice(0, -5), corrupted, ...malformedStates]) {
    await playground.openFragment(fragment);
    await playground.expectTexts('#notice', /damaged or incomplete/);
  }
  for (const fragment of [`#v1=${'A'.repeat(200_000)}`, encodeState({ answer: ' '.repeat(20_000_000) })]) {
    await playground.openFragment(fragment);
    await playground.expectTexts('#notice', /too large to open/);
  }
  await playground.expectJson('value', { n: 7 });
});

testPage('a state that is too large for a link is reported, and removed from the URL', async (playground, page) => {
  await playground.loadState({ rules: RULES });
  await playground.enterText('answer', randomBytes(90_000).toString('base64').replaceAll('+', '\n'));
  await playground.expectTexts('#notice', /too large to share/);
  await retryAssertion(() => assert.equal(new URL(page.url()).hash, ''));
});

testPage(
  'a page that is opened from a damaged link shows the first example',
  async (playground) => {
    await playground.expectTexts('#notice', /damaged or incomplete/);
    await playground.expectTexts('#outcome', 'Repaired');
  },
  { url: `${PAGE_URL}#v1=H4sI` },
);
