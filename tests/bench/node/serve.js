// The Node side of the requests that harness/workers.py describes.

import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const WARM_UP_MICROSECONDS = 400_000;

/** @type {(path: string) => any[]} */
export const readLog = (path) =>
  readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

/** Holds the last value, so that the work is not optimised away. */
export let kept;

/** @type {<Sample>(samples: Sample[], work: (sample: Sample) => {value: unknown}) => void} */
function pass(samples, work) {
  for (const sample of samples) kept = work(sample).value;
}

/** @type {(once: () => void, seconds: number) => number} */
function measureNanosecondsPerPass(once, seconds) {
  const start = performance.now();
  const processorStart = process.cpuUsage();
  let passes = 0;
  do {
    once();
    passes++;
  } while (performance.now() - start < 1e3 * seconds);
  const { user, system } = process.cpuUsage(processorStart);
  return Math.min(1e6 * (performance.now() - start), 1e3 * (user + system)) / passes;
}

/** @type {<Sample>(samples: Sample[], work: (sample: Sample) => any) => Promise<void>} */
export async function serve(samples, work) {
  // Counted in processor time, so that V8 has optimised the code on a busy machine too.
  const start = process.cpuUsage();
  while (process.cpuUsage(start).user < WARM_UP_MICROSECONDS) pass(samples, work);
  for await (const request of createInterface({ input: process.stdin })) {
    const [verb, seconds] = request.split(' ');
    const reply =
      verb === 'results'
        ? samples.map(work).map(({ outcome, gate, value }) => ({ outcome, gate, value }))
        : measureNanosecondsPerPass(() => pass(samples, work), Number(seconds)) / samples.length;
    console.log(JSON.stringify(reply));
  }
}
