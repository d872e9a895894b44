'use strict';

// Patterns that Node accepts compile, and match what they match in Node on every engine.

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { compile } = require('gatelang');

function assertMatchesLikeNode(source, flags, texts) {
  const regex = new RegExp(source, flags);
  const guard = compile(`guard g v1 { junk off  output { s: string | blank, hit = s matches /${source}/${flags} } }`).guard();
  for (const s of texts) {
    const message = `${regex} on ${JSON.stringify(s.slice(0, 40))} (length ${s.length})`;
    assert.equal(guard.check(JSON.stringify({ s })).value?.hit, regex.test(s), message);
  }
}

/** All strings over `alphabet` with at most `maxLength` characters. */
function enumerateTexts(alphabet, maxLength) {
  if (maxLength === 0) return [''];
  return ['', ...enumerateTexts(alphabet, maxLength - 1).flatMap((text) => [...alphabet].map((next) => next + text))];
}

const splitSources = (template) => String.raw(template).trim().split(/\s+/);

test('modifiers and duplicate group names', () => {
  const sources = splitSources`
    (?i:a)b a(?-i:b)a (?i:a(?-i:b))A (?s:.)b (?m:^)b (?m-s:a$.) (?i-:[^a])b (a)(?i:\1) (?i:(a))\1
    ^(?:(?<n>a)|(?<n>b))\k<n>$ (?<n>a)b|\k<n>(?<n>b) ^(?:(?<n>a)|(?:(?<n>b)|(?<n>A)))\k<n>+$`;
  for (const source of sources) {
    for (const flags of ['', 'is']) assertMatchesLikeNode(source, flags, enumerateTexts('aAb\n', 3));
  }
});

test('lookbehind of variable length', () => {
  const sources = splitSources`
    (?<=a+)b (?<!a*b)é (?<=^a*)b (?<!^é?)a a+(?<=^a{1,2}) (?<=(?:a|bé)b)a (?<=a(?=b*é).*)a (?<=(?<!a+)b+)é
    (?<=\ba+)é (?<=a+$) ^(?:.(?<!ab+))+$ (?<=\1é*(a))b (?<=[^b]{2,})(?<!é+)`;
  for (const source of sources) assertMatchesLikeNode(source, 'u', enumerateTexts('abé', 5));
});

test('Annex B forms', () => {
  const sources = splitSources`[\c1] [\c_] [\c] \c \8 \11 [\1] \k \p \u1 \x1 a{ a{1 a{,1} ] } (?=a)+ (?!a){2}1 [\d-a] [a-\d] \A`;
  for (const source of sources) assertMatchesLikeNode(source, '', enumerateTexts('aAckpux18{}]-\\\t\x01\x11\x1f', 2));
});

test('large counts', () => {
  for (const [source, unit, counts] of [
    ['^(?=a)(?:ab){9,100}$', 'ab', Array.from({ length: 103 }, (_, count) => count)],
    ['^(?=a)(?:ab){41,}?$', 'ab', [40, 41, 42]],
    ['^(?:ab|c){3000,5000}$', 'ab', [2999, 3000, 5000, 5001]],
    ['^(?:(?:ab){40}){50}$', 'ab', [1999, 2000, 2001]],
    ['^(?:a|b){0,100000}$', 'a', [0, 3000]],
    ['^(?=a)a{70000}$', 'a', [69999, 70000, 70001]],
    ['^(?=a).{2,200000}$', 'a', [1, 2, 32770, 150000, 200000, 200001]],
    [String.raw`^\p{L}{2,5000}$`, '字', [1, 2, 5000, 5001]],
    [String.raw`^(?:\p{L}\p{N}\p{Lu}){100}$`, 'é1É', [99, 100]],
  ]) {
    assertMatchesLikeNode(source, 'u', counts.map((count) => unit.repeat(count)));
  }
});

test('properties and case variants are the same on every engine', () => {
  // Includes letters with more than two case variants.
  const characters = [...'aAkK\u212Asſß\u1E9Eıİσςᲄǅ1٣ー、字😀\u0378\u{10570}\u{50000}\u{F0001}\u{10FFFF}'];
  const classes = splitSources`
    \p{L} \P{L} \p{Lu} \P{Ll} \p{LC} \p{C} \p{Cn} \p{Assigned} \p{Any} \p{ASCII} \p{gc=Nd} \p{Alpha} \p{Emoji} \p{NChar}
    \p{sc=Han} \p{scx=Hani} \p{Script=Vithkuqi} \p{sc=Zyyy} [^\p{L}\d] [^\P{Lu}] [\P{L}\P{Lu}] [k] [^s] ß σ ǆ`;
  for (const members of classes) {
    // The direct matcher, the automaton and the backtracker.
    for (const source of [`^${members}$`, `^(?:${members}|--)$`, `^(?=[^])${members}$`]) {
      for (const flags of ['u', 'iu']) assertMatchesLikeNode(source, flags, characters);
    }
  }
});

test('engines agree on characters from recent Unicode versions', () => {
  for (const members of splitSources`\p{L} \P{L} \p{So} \p{sc=Han}`) {
    const fields = `direct = s matches /^${members}$/, automaton = s matches /^(?:${members}|--)$/,
      backtracker = s matches /^(?=[^])${members}$/`;
    const guard = compile(`guard g v1 { junk off  output { s: string, ${fields} } }`).guard();
    for (const s of '\u{1E4D0}\u{11F04}\u{1FAE8}\u{31350}\u{10D50}\u{323B0}') {
      const { direct, automaton, backtracker } = guard.check(JSON.stringify({ s })).value;
      assert.deepEqual([automaton, backtracker], [direct, direct], `${members} on ${s}`);
    }
  }
});
