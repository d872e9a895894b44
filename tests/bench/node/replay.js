// replay.js GUARD LOG: streams a log through TypeBox and the hand-written rules, and prints the count of each outcome.

import { openSync, readSync } from 'node:fs';
import { implementations } from './implementations.js';

const [name, logPath] = process.argv.slice(2);
const guard = (await implementations.typebox(''))(name);
/** @type {Record<string, number>} */
const outcomes = { accepted: 0, repaired: 0, fallback: 0, rejected: 0 };

// Reading small blocks by hand is about a fifth faster than a stream. No line of these logs is as long as a block.
const log = openSync(logPath);
const block = Buffer.allocUnsafe(1 << 16);
let held = 0;
for (let count; (count = readSync(log, block, held, block.length - held)) > 0; ) {
  held += count;
  const end = block.lastIndexOf('\n', held - 1);
  const bytes = block.subarray(0, end);
  for (const line of bytes.toString().split('\n')) {
    const { content, given } = JSON.parse(line);
    outcomes[guard(content, given).outcome]++;
  }
  held = block.copy(block, 0, end + 1, held);
}
console.log(JSON.stringify({ outcomes }));
