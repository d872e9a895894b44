'use strict';

const assert = require('node:assert/strict');
const { testPage } = require('./shared_page');

const RULES = 'import "std/forms"\nguard form v1 { output Form }';

const loadForm = (playground, fields, outputs) =>
  playground.loadState({ rules: RULES, answer: JSON.stringify({ fields, outputs }) });

testPage('a form has its options and defaults, and is evaluated on each keystroke', async (playground, page) => {
  const options = [{ value: 10, label: 'Fair' }, { value: 15, label: 'Good' }, 20];
  await loadForm(
    playground,
    [
      { id: 'bill', label: 'Bill', type: 'number', min: 0 },
      { id: 'percent', label: 'Service', type: 'select', options, default: 15 },
      { id: 'coupon', label: 'Coupon', type: 'number', optional: true },
    ],
    [
      { id: 'tip', label: 'Tip', unit: 'EUR', expression: 'round(bill * percent / 100, 2)' },
      { id: 'total', label: 'Total', expression: 'bill + tip - (coupon ?? 0)' },
    ],
  );
  await playground.expectTexts('#forms .form-field > span', 'Bill min 0', 'Service', 'Coupon optional', 'Tip', 'Total');
  await playground.expectTexts('#forms option', 'Fair', 'Good', '20');
  await playground.expectTexts('#forms output.neutral', /bill/, /bill/);

  await page.getByRole('textbox', { name: 'Bill' }).press('8');
  assert.deepEqual(await playground.getTexts('#forms output'), ['1.2 EUR', '9.2']);
  await page.keyboard.press('0');
  assert.deepEqual(await playground.getTexts('#forms output'), ['12 EUR', '92']);
  await page.getByLabel('Service').selectOption('Fair');
  await page.getByLabel('Coupon').press('5');
  assert.deepEqual(await playground.getTexts('#forms output'), ['8 EUR', '83']);

  await playground.enterText('answer', (await playground.getEditorText('answer')).replace('EUR', 'USD'));
  await playground.expectTexts('#forms output', '8 USD', '83');
  await page.getByRole('textbox', { name: 'Bill' }).fill('-1');
  await playground.expectTexts('#forms output.error', /bill/, /bill/);
});

testPage('bool, date, time and text inputs', async (playground, page) => {
  await loadForm(
    playground,
    [
      { id: 'express', label: 'Express', type: 'bool', default: true },
      { id: 'start', label: 'Start', type: 'date', default: '2024-02-27' },
      { id: 'hour', label: 'Hour', type: 'time', default: '09:30' },
      { id: '__proto__', label: 'Recipient', type: 'text' },
    ],
    [
      { id: 'arrival', label: 'Arrival', expression: 'add_days(start, express ? 2 : 5)' },
      { id: 'note', label: 'Note', expression: 'upper(__proto__) + " at " + hour' },
    ],
  );
  await page.getByLabel('Recipient').fill('desk');
  await playground.expectTexts('#forms output', '2024-02-29', 'DESK at 09:30');
  await page.getByLabel('Express').uncheck();
  await page.getByLabel('Start').fill('2025-01-01');
  await playground.expectTexts('#forms output', '2025-01-06', 'DESK at 09:30');
});

testPage("the tool example renders the model's form, or else the fallback form", async (playground, page) => {
  await playground.selectExample('tool');
  await playground.expectTexts('#forms legend', 'Body mass index');
  await page.locator('#forms input').first().fill('70');
  await page.getByRole('textbox', { name: 'Height' }).fill('1.75');
  await playground.expectTexts('#forms output', '70', '22.9');
  await playground.selectExample('tool', 2);
  await playground.expectTexts('#forms legend', 'Add two numbers');
});

testPage('a formula over a record type has a form', async (playground, page) => {
  const rules = 'type Item { price: number, tags: [string] }\nguard a v1 { output { cost: formula over Item } }';
  await playground.loadState({ rules, answer: '{"cost": "price * len(tags)"}' });
  await page.getByLabel('price', { exact: true }).fill('2.5');
  await page.getByLabel('tags', { exact: true }).fill('["a", "b"]');
  await playground.expectTexts('#forms output', '5');
});

testPage('each form in a list has its own inputs', async (playground, page) => {
  const rules = `guard a v1 {
    output [{ inputs: [{ key: string, default: number }], result: formula over inputs by key }]
  }`;
  const forms = [2, 5].map((value) => ({ inputs: [{ key: 'x', default: value }], result: 'x * 2' }));
  await playground.loadState({ rules, answer: JSON.stringify(forms) });
  await page.locator('#forms input').last().fill('6');
  await playground.expectTexts('#forms output', '4', '12');
});
