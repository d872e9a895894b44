'use strict';

// Installs the packed package into app/, and runs it through each bundler and runtime with no configuration.

const assert = require('node:assert/strict');
const { execFileSync, spawn } = require('node:child_process');
const { once } = require('node:events');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const readline = require('node:readline');
const { after, before, test } = require('node:test');
const { gzipSync } = require('node:zlib');
const esbuild = require('esbuild');
const { chromium } = require('playwright-core');
const vite = require('vite');

const root = path.join(__dirname, '..', '..', '..');
const app = fs.mkdtempSync(path.join(os.tmpdir(), 'gatelang-app-'));
const POLICY = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; img-src data:";
const EXPECTED = {
  backend: 'wasm',
  outcome: 'repaired',
  value: { quantity: 3, code: 'AB' },
  total: 92,
  exponential: 4.48168907033806,
  isDeepAnswerOk: true,
  deepFormula: 1,
  loadError: 'load(path) reads files, which only Node can do; use compile(text)',
};
let browser;

const runProgram = (program, args, cwd = app) => execFileSync(program, args, { cwd, encoding: 'utf8' }).trim();

function packTarball() {
  const staged = path.join(app, 'staged');
  runProgram(process.execPath, ['scripts/packaging/stage_npm.js', staged, 'build/gatelang.node'], root);
  // Without an addon, this is also the package as a platform that has none sees it.
  fs.rmSync(path.join(staged, 'prebuilds'), { recursive: true });
  return path.join(staged, runProgram('npm', ['pack', '--silent'], staged));
}

before(async () => {
  fs.cpSync(path.join(__dirname, 'app'), app, { recursive: true });
  fs.writeFileSync(path.join(app, 'package.json'), '{"private": true}');
  const tarball = process.env.GATELANG_TARBALL ? path.resolve(process.env.GATELANG_TARBALL) : packTarball();
  runProgram('npm', ['install', '--offline', '--no-audit', '--no-fund', tarball]);
  browser = await chromium.launch({ executablePath: runProgram('which', ['chromium']) });
});

after(async () => {
  await browser?.close();
  fs.rmSync(app, { recursive: true });
});

const bundle = (entry, options) =>
  esbuild.build({ absWorkingDir: app, entryPoints: [entry], bundle: true, logLevel: 'silent', ...options });

/** Loads the page of a Vite server, which must give the expected results with no error or policy violation. */
async function assertPageWorks(server) {
  const page = await browser.newPage();
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  // A violation that the page catches is still reported.
  await page.addInitScript(() =>
    globalThis.addEventListener('securitypolicyviolation', (event) => console.error(`violation: ${event.blockedURI}`)),
  );
  try {
    await page.goto(server.resolvedUrls.local[0]);
    const output = await page.locator('output').textContent();
    assert.deepEqual(errors, []);
    assert.deepEqual(JSON.parse(output), EXPECTED);
  } finally {
    await page.close();
    await server.close();
  }
}

const makeServerOptions = (policy) => ({ host: '127.0.0.1', port: 0, headers: { 'Content-Security-Policy': policy } });
const serveDirectory = (outDir) =>
  vite.preview({ root: app, logLevel: 'silent', build: { outDir }, preview: makeServerOptions(POLICY) });

test('a Vite build runs under a strict content security policy', async () => {
  await vite.build({ root: app, logLevel: 'error' });
  await assertPageWorks(await serveDirectory('dist'));
});

test("Vite's development server", async () => {
  // Its client needs a WebSocket.
  const options = makeServerOptions(`${POLICY}; connect-src 'self' ws:`);
  const server = await vite.createServer({ root: app, logLevel: 'error', server: options });
  await assertPageWorks(await server.listen());
});

test('an esbuild bundle runs under a strict content security policy', async () => {
  const { warnings } = await bundle('page.mjs', { outfile: 'bundled/page.mjs', minify: true });
  assert.deepEqual(warnings, []);
  fs.copyFileSync(path.join(app, 'index.html'), path.join(app, 'bundled', 'index.html'));
  await assertPageWorks(await serveDirectory('bundled'));
});

test('workerd', async (t) => {
  // As in Wrangler, a .wasm file stays a separate module.
  const options = { format: 'esm', conditions: ['workerd'], loader: { '.wasm': 'copy' }, assetNames: '[name]' };
  await bundle('worker.mjs', { ...options, outfile: 'workerd/worker.mjs' });
  fs.writeFileSync(
    path.join(app, 'workerd', 'config.capnp'),
    `using Workerd = import "/workerd/workerd.capnp";
    const config :Workerd.Config = (
      services = [(name = "main", worker = (compatibilityDate = "2025-05-05", modules = [
        (name = "worker.mjs", esModule = embed "worker.mjs"),
        (name = "gatelang.wasm", wasm = embed "gatelang.wasm"),
        (name = "formula.wasm", wasm = embed "formula.wasm"),
      ]))],
      sockets = [(name = "http", address = "127.0.0.1:0", http = (), service = "main")],
    );`,
  );
  const server = spawn(require('workerd').default, ['serve', 'workerd/config.capnp', '--control-fd=1'], {
    cwd: app,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  t.after(() => server.kill());
  const [event] = await Promise.race([once(readline.createInterface(server.stdout), 'line'), once(server, 'exit')]);
  assert.equal(typeof event, 'string', 'workerd exited');
  const response = await fetch(`http://127.0.0.1:${JSON.parse(event).port}/`);
  assert.deepEqual(await response.json(), EXPECTED);
});

test("the bundle for Next's edge runtime imports its modules, and has nothing that the runtime forbids", async () => {
  const options = { format: 'esm', conditions: ['edge-light'], external: ['*.wasm?module'], minify: true, write: false };
  const [{ text }] = (await bundle('worker.mjs', options)).outputFiles;
  assert.match(text, /gatelang\.wasm\?module/);
  assert.doesNotMatch(text, /\b(eval|Function|WebAssembly\.(Module|compile|instantiate))\(|\bBuffer\b|\bprocess\.|"node:/);
});

test('gatelang/ai bundles for a page, and shares the classes of gatelang', async () => {
  fs.writeFileSync(
    path.join(app, 'ai.mjs'),
    `import { compile } from 'gatelang';
    import { guardOutput } from 'gatelang/ai';
    const output = guardOutput(compile('guard g v1 { output { n: int } }').guard());
    console.log(await output.parseCompleteOutput({ text: '{"n": "1"}' }, { finishReason: 'stop', response: {} }));`,
  );
  await bundle('ai.mjs', { format: 'esm', outfile: 'ai_bundle.mjs', nodePaths: [path.join(root, 'node_modules')] });
  assert.equal(runProgram(process.execPath, ['ai_bundle.mjs']), '{ n: 1 }');
});

for (const format of ['cjs', 'esm']) {
  test(`a bundle for Node in the format ${format} has no addon, and uses WebAssembly`, async () => {
    const outfile = `node_bundle.${format === 'esm' ? 'mjs' : 'cjs'}`;
    await bundle('checks.mjs', { platform: 'node', format, outfile });
    const output = runProgram(process.execPath, ['-p', `JSON.stringify(require('./${outfile}').runChecks())`]);
    const { loadError, ...results } = JSON.parse(output);
    assert.deepEqual({ ...results, loadError: EXPECTED.loadError }, EXPECTED);
    assert.match(loadError, /No such file or directory/);
  });
}

for (const [specifier, maxKilobytes] of Object.entries({ gatelang: 1050, 'gatelang/formula': 380 })) {
  test(`${specifier} adds at most ${maxKilobytes} kB to a gzipped page`, async (t) => {
    fs.writeFileSync(path.join(app, 'size.mjs'), `export * from '${specifier}';`);
    const [{ contents }] = (await bundle('size.mjs', { format: 'esm', minify: true, write: false })).outputFiles;
    const kilobytes = Math.ceil(gzipSync(contents).length / 1000);
    t.diagnostic(`${specifier}: ${kilobytes} kB`);
    assert.ok(kilobytes <= maxKilobytes, `it has ${kilobytes} kB`);
  });
}
