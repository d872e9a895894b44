'use strict';

const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { ROOT_DIRECTORY, retryAssertion } = require('./playground_page');
const { testPage } = require('./shared_page');

testPage('each saved answer of each example has its saved outcome', async (playground, page) => {
  const directory = path.join(ROOT_DIRECTORY, 'examples');
  const names = fs.globSync('*/answers.jsonl', { cwd: directory }).map(path.dirname);
  assert.ok(names.length > 10);
  for (const name of names.filter((item) => item !== 'query')) {
    await page.locator('#example').selectOption(name);
    for (const line of fs.readFileSync(path.join(directory, name, 'answers.jsonl'), 'utf8').trim().split('\n')) {
      const { note, outcome } = JSON.parse(line);
      await page.locator('#saved-answer').selectOption({ label: note });
      assert.equal((await page.locator('#outcome').textContent()).toLowerCase(), outcome, `${name}: ${note}`);
    }
  }
});

testPage('the example that needs SQL says so', async (playground, page) => {
  await page.locator('#example').selectOption({ label: 'query (needs SQL)' });
  await playground.expectTexts('#outcome', 'This example needs SQL');
});

testPage('findings are highlighted in the answer and the rules after non-ASCII text', async (playground, page) => {
  const lines = ['  cups: int in 1..9 else clamp', '  size: "s" | "m"'];
  const rules = ['# é😀', 'guard a v1 { output {', '  name: string', ...lines, '} }'].join('\n');
  await playground.loadState({ rules, answer: '{"name": "thé 😀 茶",\n"cups": 12, "size": "é😀"}' });
  await playground.expectTexts('#outcome', 'Rejected');
  await playground.expectTexts('#findings strong', 'clamped', 'rejected');
  await playground.expectTexts('#answer .finding-mark', '12', '"é😀"');
  await playground.expectTexts('#rules .finding-line', ...lines);
  await playground.expectTexts('#feedback', /size/);

  await page.getByRole('button', { name: 'Show in answer' }).last().click();
  assert.equal(await playground.getSelectedText(), '"é😀"');
  await page.getByRole('button', { name: 'Show line 4' }).click();
  assert.equal(await playground.getSelectedText(), lines[0]);
});

testPage('a syntax error and a finding in free text are marked in the answer', async (playground, page) => {
  await playground.loadState({ rules: 'guard a v1 { output { n: int } }', answer: '{"n": 1' });
  assert.equal(await page.locator('#answer .finding-badge.error').count(), 1);
  await playground.selectExample('chat', 1);
  await playground.expectTexts('#answer .finding-mark', /^Read \[our terms\]/);
  assert.equal(await playground.getEditorText('value'), 'Read our terms first [1].');
});

testPage('editing the answer or the given data updates the verdict', async (playground) => {
  const rules = 'given ids: [int]\nguard a v1 { output { id: ref ids } }';
  await playground.loadState({ rules, answer: '{"id": 2}', given: '{"ids": [1]}' });
  await playground.expectTexts('#outcome', 'Rejected');
  await playground.enterText('given', '{"ids": [');
  await playground.expectTexts('#outcome', 'Invalid given data');
  await playground.enterText('given', '{"ids": [2, 3]}');
  await playground.expectJson('value', { id: 2 });
  await playground.enterText('answer', 'Sure: {"id": 3}');
  await playground.expectTexts('#outcome', 'Repaired');
  await playground.expectJson('value', { id: 3 });
});

testPage('a large number keeps its digits', async (playground) => {
  const answer = '[12345678901234567891, 1e400]';
  await playground.loadState({ rules: 'guard a v1 { output [any] }', answer });
  assert.match(await playground.getEditorText('value'), /^\[\s+12345678901234567891,\s+1e\+400\s+\]$/);
});

testPage('loading an answer scrolls the rules to its first finding', async (playground, page) => {
  await playground.loadState({ rules: `${'# comment\n'.repeat(200)}guard a v1 { output { n: int } }`, answer: '{}' });
  await retryAssertion(async () => {
    const [editor, line] = await Promise.all(['#rules', '.finding-line'].map((id) => page.locator(id).boundingBox()));
    assert.ok(line.y > editor.y && line.y + line.height <= editor.y + editor.height);
  });
});

testPage('the schema is exported for the selected provider, with the local checks', async (playground, page) => {
  await playground.loadState({ rules: 'guard a v1 { output { n: int, m?: int, rule is_even: n % 2 == 0 } }' });
  await page.getByRole('tab', { name: 'Schema' }).click();
  const getRequiredKeys = async () => JSON.parse(await playground.getEditorText('schema')).required;
  assert.deepEqual(await getRequiredKeys(), ['n']);
  assert.match((await playground.getTexts('#local-checks li')).join(), /is_even|n % 2/);
  await page.getByLabel('Export for').selectOption('openai');
  assert.deepEqual(await getRequiredKeys(), ['n', 'm']);
});
