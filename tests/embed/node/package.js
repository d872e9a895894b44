'use strict';

// Installs the package outside the checkout. The tarball is the one that scripts/build-packages left in dist/, and the
// git URL installs HEAD.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');
const { test } = require('node:test');
const { pathToFileURL } = require('node:url');
const { devDependencies } = require('../../../package.json');
const { root, runHost, makeTempDirectory } = require('./support');

const npmProgram = execFileSync('sh', ['-c', 'command -v npm'], { encoding: 'utf8' }).trim();

function install(directory, source, searchPath) {
  fs.cpSync(path.join(root, 'examples/node'), directory, { recursive: true });
  fs.writeFileSync(path.join(directory, 'package.json'), '{"private": true}');
  const options = { cwd: directory, env: { ...process.env, PATH: searchPath }, maxBuffer: 1 << 28 };
  execFileSync(npmProgram, ['install', '--no-audit', '--no-fund', source, `openai@${devDependencies.openai}`], options);
}

async function assertExampleRuns(directory, expectedBackend) {
  const host = path.join(directory, 'host.mjs');
  const { status, stdout, stderr } = await runHost(host, ['{"team": "triage", "refund_cents": "0"}']);
  assert.equal(status, 0, stderr);
  assert.match(stdout, /^repaired: \{"team":"triage","refund_cents":0\}$/m);
  const backend = execFileSync(process.execPath, ['-p', 'require("gatelang").backend'], { cwd: directory });
  assert.equal(String(backend).trim(), expectedBackend);
}

test('the tarball needs no compiler and only the C library, and uses WebAssembly without an addon', async (t) => {
  const directory = makeTempDirectory(t);
  const programs = makeTempDirectory(t);
  fs.symlinkSync(process.execPath, path.join(programs, 'node'));
  const [tarball] = fs.globSync(path.join(root, 'dist/gatelang-*.tgz'));
  install(directory, tarball, programs);
  await assertExampleRuns(directory, 'addon');

  const installed = path.join(directory, 'node_modules/gatelang');
  const [addon] = fs.globSync(path.join(installed, 'prebuilds/*/gatelang.node'));
  execFileSync(path.join(root, 'tests/package/check-libraries'), [addon], { stdio: 'inherit' });
  assert.match(fs.readFileSync(path.join(installed, 'THIRD_PARTY_NOTICES.txt'), 'utf8'), /PCRE2/);

  fs.rmSync(addon);
  await assertExampleRuns(directory, 'wasm');
});

test('a git URL builds from source', async (t) => {
  const directory = makeTempDirectory(t);
  install(directory, `git+${pathToFileURL(root)}`, process.env.PATH);
  await assertExampleRuns(directory, 'addon');
});
