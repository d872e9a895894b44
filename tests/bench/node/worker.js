// worker.js IMPLEMENTATION RULES LOG
// The name of a streaming implementation ends with the size of a chunk in bytes: `stream-4`.

import { implementations } from './implementations.js';
import { readLog, serve } from './serve.js';
import { splitText, streamImplementations } from './streams.js';

const [implementation, rulesPath, logPath] = process.argv.slice(2);
const [, streamName, chunkBytes] = /^(\w+)-(\d+)$/.exec(implementation) ?? [];
const getGuard = await (streamImplementations[streamName] ?? implementations[implementation])(rulesPath);
const lines = readLog(logPath);
const guards = new Map([...new Set(lines.map((line) => line.guard))].map((name) => [name, getGuard(name)]));

await serve(
  lines.map(({ guard, content, given }) => ({ guard: guards.get(guard), content: streamName ? splitText(content, Number(chunkBytes)) : content, given })),
  ({ guard, content, given }) => guard(content, given),
);
