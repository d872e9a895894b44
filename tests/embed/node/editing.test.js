'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { RuleError, compile, format } = require('gatelang');
const { assertExamplesMatch } = require('./support');

const guard = compile(
  `given max: int
guard g v1 {
  output {
    name: string
    sizes: [int]
    rule small: sum(sizes) <= max
  }
}`,
  { name: 'sizes.guard' },
).guard();
const given = { max: 5 };

test('format returns the canonical layout, or throws the syntax error', () => {
  assert.equal(format('const  x=1+2'), 'const x = 1 + 2\n');
  assert.throws(
    () => format('guard {', { name: 'a.guard' }),
    (error) => error instanceof RuleError && error.diagnostics[0].file === 'a.guard',
  );
});

test('a diagnostic has the byte range of the error', () => {
  const text = '# é\nguard g v1 { output strng }';
  assert.throws(
    () => compile(text),
    ({ diagnostics: [{ begin, end }] }) => Buffer.from(text).subarray(begin, end).toString() === 'strng',
  );
});

test('locateFindings returns string indexes and rule lines, in the order of the findings', () => {
  const answer = 'Voilà 🙂 {"name": "é🙂", "sizes": [1, "7"]}';
  const locations = guard.locateFindings(answer, { given });
  const actual = guard.check(answer, { given }).findings.map(({ code }, index) => {
    const { answer: range, rule } = locations[index];
    return [code, answer.slice(range.start, range.end), rule];
  });
  const object = answer.slice(answer.indexOf('{'));
  assert.deepEqual(actual, [
    ['wrapped', object, null],
    ['string_to_number', '"7"', { file: 'sizes.guard', line: 5 }],
    ['small', object, { file: 'sizes.guard', line: 6 }],
  ]);
});

test('a syntax error is an empty range, and an empty answer has none', () => {
  assert.deepEqual(guard.locateFindings('{"name": ?}', { given }), [{ answer: { start: 9, end: 9 }, rule: null }]);
  assert.deepEqual(guard.locateFindings('', { given }), [{ answer: null, rule: null }]);
});

test('a byte-order mark counts as one index', () => {
  const [{ answer }] = guard.locateFindings('\ufeff{"name": [], "sizes": []}', { given });
  assert.deepEqual(answer, { start: 10, end: 12 });
});

test('the examples in docs/browser.md print their documented output', () => assertExamplesMatch('docs/browser.md'));
