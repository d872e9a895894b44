'use strict';

// Differential test: random patterns match the same strings in Gatelang and in Node's RegExp.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { compile } = require('gatelang');

const ATOMS =
  String.raw`a b B é ſ K 😀 1 _ - \. \/ . \s \S \d \D \w \W \n \t \x41 \u00a0 \u{1F600} \p{L} \P{L} \p{Script=Greek}
  [ab] [^a] [a-z] [^\s] [\w-] [\d.] [^] [] [\]a] [é-ü] [^\W_] [\b]`.split(/\s+/);
const ASSERTIONS = ['^', '$', '\\b', '\\B'];
const COUNTS = ['*', '+', '?', '{2}', '{0,2}', '{1,}', '*?', '+?'];
const GROUPS = ['(', '(?:'];
const LOOKS = ['(?=', '(?!'];
const CHARACTERS = [...'aaabbABéÉsSkK😀1_-./] \n\r\t\v\b\u00a0\u2028\ufeffλ'];

function makeGenerator(seed) {
  const randomBelow = (bound) => ((seed = (Math.imul(seed, 1103515245) + 12345) >>> 0) >>> 8) % bound;
  const pick = (choices) => choices[randomBelow(choices.length)];
  const repeatRandomly = (maxCount, make) => Array.from({ length: randomBelow(maxCount + 1) }, make).join('');
  const term = (depth) => {
    const kind = randomBelow(depth > 0 ? 10 : 7);
    if (kind === 0) return pick(ASSERTIONS);
    if (kind === 9) return `${pick(LOOKS)}${pattern(depth - 1)})`;
    const atom = kind < 7 ? pick(ATOMS) : `${pick(GROUPS)}${pattern(depth - 1)})`;
    return randomBelow(3) === 0 ? atom + pick(COUNTS) : atom;
  };
  const pattern = (depth) =>
    term(depth) +
    repeatRandomly(3, () => term(depth)) +
    (randomBelow(4) === 0 ? `|${repeatRandomly(2, () => term(depth))}` : '');
  return { pick, pattern, text: () => repeatRandomly(6, () => pick(CHARACTERS)) };
}

/** Node also tries the middle of a surrogate pair, which the standard rules out. */
function matchesInNode(source, flags, text) {
  const sticky = new RegExp(source, `${flags.replace('u', '')}uy`);
  const starts = [...text].map((_, index, characters) => characters.slice(0, index).join('').length);
  return [...starts, text.length].some((lastIndex) => Object.assign(sticky, { lastIndex }).test(text));
}

test('translated patterns agree with RegExp', () => {
  const random = makeGenerator(Number(process.env.SEED ?? 1));
  const seen = { true: 0, false: 0 };
  for (let round = 0; round < 1500; round++) {
    const [source, flags] = [random.pattern(2), random.pick(['', '', 'iu', 's', 'm'])];
    const guard = compile(
      `guard g v1 { junk off  output { s?: string, hit = s matches /${source}/${flags} } }`,
    ).guard();
    for (let sample = 0; sample < 20; sample++) {
      const s = random.text();
      const expected = matchesInNode(source, flags, s);
      assert.equal(
        guard.check(JSON.stringify({ s })).value?.hit,
        expected,
        `/${source}/${flags} on ${JSON.stringify(s)}`,
      );
      seen[expected]++;
    }
  }
  assert.ok(seen.true > 3000 && seen.false > 3000, JSON.stringify(seen));
});
