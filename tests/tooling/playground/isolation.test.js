'use strict';

const assert = require('node:assert/strict');
const { retryAssertion } = require('./playground_page');
const { testPage } = require('./shared_page');

const MARKUP = '<img src=missing.png onerror=alert(1)><b>bold</b>';

testPage('markup in a form, a finding, a stream and a diagnostic stays text', async (playground, page) => {
  const rules = 'import "std/forms"\nguard a v1 { output { ...Form, name: string, count: int else 0 } }';
  const answer = JSON.stringify({
    name: MARKUP,
    fields: [{ id: 'a', label: MARKUP, type: 'select', options: [MARKUP] }],
    outputs: [{ id: 'b', label: MARKUP, unit: MARKUP, expression: 'a' }],
    count: '<b>bold</b>',
  });
  const assertNoElement = async () => assert.equal(await page.locator('img[src], b').count(), 0);
  await playground.loadState({ rules, answer });
  await playground.expectTexts('#forms :is(legend, span, option)', MARKUP, MARKUP, MARKUP, MARKUP);
  await playground.expectTexts('#forms output', `${MARKUP} ${MARKUP}`);
  await playground.expectTexts('#findings li', /<b>bold<\/b>/);
  await assertNoElement();

  await playground.loadState({ rules: 'guard a v1 { output text }', answer: MARKUP });
  await page.locator('#stream-button').click();
  await playground.expectTexts('#stream-log p', /^Finished/);
  assert.equal(await playground.getEditorText('partial-value'), MARKUP);
  await assertNoElement();

  await playground.loadState({ rules: `import "${MARKUP}"` });
  await playground.expectTexts('#diagnostics li', /<b>bold<\/b>/);
  await assertNoElement();
});

testPage('the policy allows only the hashed script and style, and is enforced', async (playground, page) => {
  const policy = await page.locator('meta[http-equiv="Content-Security-Policy"]').getAttribute('content');
  assert.match(policy, /^default-src 'none'; script-src 'sha256-[^' ]+' 'wasm-unsafe-eval'; style-src 'sha256-[^' ]+';/);
  await assert.rejects(
    page.evaluate(() => (globalThis.document.createElement('p').innerHTML = 'text')),
    /TrustedHTML/,
  );
  // This also shows that the other tests would detect a violation.
  await retryAssertion(() => assert.ok(playground.errors.includes('require-trusted-types-for')));
  playground.errors.length = 0;
});

testPage('the page has the notices of its libraries', async (_playground, page) => {
  await page.getByRole('button', { name: 'Third-party notices' }).click();
  const text = await page.getByRole('dialog').locator('pre').textContent();
  for (const name of ['@codemirror/view', 'oniguruma-to-es', 'PCRE2', 'Emscripten'])
    assert.ok(text.includes(`\n${name}\n=`), name);
  await page.keyboard.press('Escape');
  assert.equal(await page.getByRole('dialog').count(), 0);
});
