'use strict';

const assert = require('node:assert/strict');
const { execFile } = require('node:child_process');
const fs = require('node:fs');
const http = require('node:http');
const os = require('node:os');
const path = require('node:path');

const root = path.join(__dirname, '..', '..', '..');

/** Compiles a guard with the type `output`, after `declarations`. */
const compileGuard = (output, options, declarations = '') =>
  require('gatelang').compile(`${declarations}\nguard g v1 { output ${output} }`, options).guard();

/** Creates a directory that is removed after the test. */
function makeTempDirectory(t, parent = os.tmpdir()) {
  const directory = fs.mkdtempSync(path.join(parent, 'gatelang-'));
  t.after(() => fs.rmSync(directory, { recursive: true }));
  return directory;
}

const runProcess = (program, args, options) =>
  new Promise((resolve) => {
    execFile(program, args, { cwd: root, maxBuffer: 1 << 28, ...options }, (error, stdout, stderr) =>
      resolve({ status: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });

const makeCompletion = (content, model = 'm') => ({
  object: 'chat.completion',
  model,
  choices: [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }],
  usage: { prompt_tokens: 1000, completion_tokens: 200 },
});

/** Runs the example host against a loopback server. Each reply is an answer, an HTTP status, or null to disconnect. */
async function runHost(host, replies) {
  const requests = [];
  const server = http.createServer(async (request, response) => {
    const body = JSON.parse(Buffer.concat(await request.toArray()));
    const reply = replies[requests.push(body) - 1];
    if (reply === null) return request.socket.destroy();
    const failed = typeof reply === 'number';
    response.writeHead(failed ? reply : 200, { 'content-type': 'application/json' });
    response.end(JSON.stringify(failed ? { error: { message: 'overloaded' } } : makeCompletion(reply, body.model)));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  try {
    const env = { OPENAI_API_KEY: 'mock', OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1` };
    return { requests, ...(await runProcess(process.execPath, [host], { env })) };
  } finally {
    server.close();
  }
}

/** Runs each `js` block of `page`. A line that starts with `// => ` is what the block has printed by then. */
async function assertExamplesMatch(page, options) {
  const blocks = [...fs.readFileSync(path.join(root, page), 'utf8').matchAll(/^```js\n(.*?)^```/gms)];
  assert.ok(blocks.length > 0);
  for (const [, code] of blocks) {
    const expected = [...code.matchAll(/^\/\/ => (.*\n)/gm)].map(([, line]) => line).join('');
    const actual = await runProcess(process.execPath, ['--input-type=module', '-e', code], options);
    assert.deepEqual(actual, { status: 0, stdout: expected, stderr: '' });
  }
}

module.exports = { assertExamplesMatch, makeCompletion, compileGuard, root, runProcess, runHost, makeTempDirectory };
