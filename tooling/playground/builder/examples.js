// Reads the examples that have saved answers.

import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** @import {Example} from '../page/types.js' */

/** @param {string} path */
const readText = (path) => readFileSync(path, 'utf8').replaceAll('\r\n', '\n');

/** @type {(directory: string, name: string) => Example} */
function readExample(directory, name) {
  const rules = readText(join(directory, `${name}.guard`));
  const givenPath = join(directory, 'given.json');
  const lines = readText(join(directory, 'answers.jsonl')).split('\n');
  return {
    name,
    rules,
    given: existsSync(givenPath) ? readText(givenPath).trimEnd() : '',
    answers: lines.filter((line) => line.trim() !== '').map((line) => JSON.parse(line)),
    needsSql: /^[^#\n]*\bsql\s+over\b/m.test(rules),
  };
}

/** @param {string} examplesDirectory */
export function readExamples(examplesDirectory) {
  const names = globSync('*/answers.jsonl', { cwd: examplesDirectory }).map(dirname).sort();
  return names.map((name) => readExample(join(examplesDirectory, name), name));
}
