'use strict';

const assert = require('node:assert/strict');
const { retryAssertion } = require('./playground_page');
const { testPage } = require('./shared_page');

/** Returns the outline style of the focused element, or of the editor that contains it. */
function getFocusOutline() {
  const { activeElement } = globalThis.document;
  const element = activeElement.shadowRoot?.querySelector('.cm-editor') ?? activeElement;
  return globalThis.getComputedStyle(element).outlineStyle;
}

testPage('Tab reaches every control, leaves every editor, and shows the focus', async (playground, page) => {
  await playground.selectExample('order', 2);
  await page.locator('#example').focus();
  const expectedNames = [
    ...['share', 'format', 'Rules', 'Given data', 'saved-answer', 'stream-button', 'Model’s answer'],
    ...['verdict-tab', 'verdict-panel', 'Show in answer', 'Show line 13', 'show-notices'],
  ];
  for (const expectedName of expectedNames) {
    await page.keyboard.press('Tab');
    assert.equal(await playground.getFocusedName(), expectedName);
    await retryAssertion(async () => assert.equal(await page.evaluate(getFocusOutline), 'solid', expectedName));
  }
});

testPage('the arrow keys switch tabs, and Enter starts a stream', async (playground, page) => {
  await playground.loadState({ rules: 'guard a v1 { output text }', answer: 'Hello' });
  await page.locator('#verdict-tab').press('ArrowLeft');
  assert.equal(await playground.getFocusedName(), 'schema-tab');
  assert.equal(await page.getByRole('tabpanel').getAttribute('id'), 'schema-panel');
  await page.keyboard.press('ArrowRight');
  await playground.expectTexts('[role=tab][aria-selected=true]', 'Verdict');
  await page.locator('#stream-button').press('Enter');
  await page.getByRole('log').getByText('Finished').waitFor();
});

testPage('every control has a name, and the verdict is a live region', async (playground, page) => {
  await playground.selectExample('tool');
  for (const role of ['button', 'combobox', 'textbox', 'tab', 'tabpanel']) {
    const count = await page.getByRole(role).count();
    assert.ok(count > 0, role);
    assert.equal(await page.getByRole(role, { name: /\S/ }).count(), count, role);
  }
  assert.equal(await page.getByRole('status').filter({ hasText: 'Accepted' }).count(), 1);
});

testPage('the colours follow the colour scheme', async (_playground, page) => {
  const getTextBrightness = async (colorScheme) => {
    await page.emulateMedia({ colorScheme });
    const colour = await page.locator('#answer .cm-content').evaluate((node) => globalThis.getComputedStyle(node).color);
    return Number(/\d+/.exec(colour)[0]);
  };
  assert.ok((await getTextBrightness('dark')) > 200);
  assert.ok((await getTextBrightness('light')) < 50);
});

/** Returns the elements that extend past the viewport, also if an ancestor clips or scrolls them. */
function findOverflowingElements() {
  const hasScrollbar = (element) => element.matches('html, .panel') && element.scrollWidth > element.clientWidth;
  return [...globalThis.document.querySelectorAll('html, body *')]
    .filter((element) => element.getBoundingClientRect().right > 360 || hasScrollbar(element))
    .map((element) => element.outerHTML.slice(0, 80));
}

testPage(
  'nothing overflows at a width of 360 px',
  async (playground, page) => {
    const longWord = 'Donaudampfschifffahrtsgesellschaftskapitaensmuetzenhalterungsschraube';
    const form = {
      fields: [{ id: longWord, label: longWord, type: 'select', options: [longWord] }],
      outputs: [{ id: 'b', label: longWord, expression: longWord }],
    };
    const formRules = `import "std/forms"\nguard ${longWord} v1 { output Form }\nguard b v1 { output text }`;
    for (const loadContent of [
      () => playground.selectExample('invoices', 1),
      () => playground.loadState({ rules: formRules, answer: JSON.stringify(form) }),
      () => playground.loadState({ rules: `guard a v1 { output ${longWord} }` }),
    ]) {
      await loadContent();
      for (const id of ['verdict-tab', 'schema-tab', 'stream-button']) {
        await page.locator(`#${id}`).tap();
        assert.deepEqual(await page.evaluate(findOverflowingElements), []);
      }
    }
  },
  { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true },
);
