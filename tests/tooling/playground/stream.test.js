'use strict';

const assert = require('node:assert/strict');
const { testPage } = require('./shared_page');

const RULES = 'guard drinks v1 { output [{ name: string, cups: int in 1..9 } else drop] }';
const LONG_ANSWER = JSON.stringify([{ name: 'Tea', cups: 1 }]) + ' '.repeat(2000);

const clickButton = (page, name) => page.getByRole('button', { name, exact: true }).click();

testPage('a stream shows partial values and a retraction', async (playground, page) => {
  const answer = '[{"name": "Thé 😀", "cups": "2"}, {"name": "Gin", "cups": 0}]';
  await playground.loadState({ rules: RULES, answer });
  const snapshots = await page.locator('#partial-value .cm-content').evaluateHandle((content) => {
    const texts = [];
    const observer = new globalThis.MutationObserver(() => texts.push(content.textContent.replaceAll(' ', '')));
    observer.observe(content, { childList: true, characterData: true, subtree: true });
    return texts;
  });
  await clickButton(page, 'Stream');
  await playground.expectTexts('#stream-log p', 'Retracted /1 is removed', 'Finished with the outcome repaired');
  await playground.expectJson('partial-value', [{ name: 'Thé 😀', cups: 2 }]);
  const texts = await snapshots.jsonValue();
  assert.ok(texts.includes('[{"name":"Thé😀","cups":2},{"name":"Gin"}]'), texts.join('\n'));
  assert.ok(!texts.some((text) => text.includes('"cups":0')));
});

testPage('a failure aborts the stream, and the rest of the answer is not sent', async (playground, page) => {
  const rules = 'guard a v1 { output { cups: int in 1..9, note: string } }';
  await playground.loadState({ rules, answer: '{"cups": 12, "note": "never sent"}' });
  await clickButton(page, 'Stream');
  await playground.expectTexts(
    '#stream-log p',
    'Aborted after 12 of 34 characters, at the schema gate: out_of_range',
    'Retracted the whole value is replaced with null',
    'Finished with the outcome rejected',
  );
  await playground.expectTexts('#answer .unsent', ' "note": "never sent"}');
});

testPage('the button stops a stream, and an edit resets it', async (playground, page) => {
  await playground.loadState({ rules: RULES, answer: LONG_ANSWER });
  await clickButton(page, 'Stream');
  await clickButton(page, 'Stop');
  await playground.expectTexts('#stream-log p', /^Stopped/);
  await clickButton(page, 'Stream');
  await playground.enterText('answer', '[]');
  assert.deepEqual(await playground.getTexts('#stream-button, #stream-log p, #answer .unsent'), ['Stream']);
});

testPage('rules that do not compile cannot stream', async (playground, page) => {
  await playground.loadState({ rules: 'guard' });
  await clickButton(page, 'Stream');
  await playground.expectTexts('#stream-log p', /^Cannot stream/);
});
