// Packages the modules in BUILD_DIRECTORY with the JavaScript API, in BUILD_DIRECTORY/package.
// Usage: node embed/wasm/bundle.mjs BUILD_DIRECTORY

import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { constants, zstdCompressSync } from 'node:zlib';
import { build } from 'esbuild';

const buildDirectory = resolve(process.argv[2]);
const outputDirectory = join(buildDirectory, 'package');
const libraryDirectory = resolve(import.meta.dirname, '../node/lib');

/** @type {Record<string, Record<string, string>>} For each module, the source file of each of its entry points. */
const ENTRY_POINTS = { gatelang: { index: 'index.js', ai: 'ai.js' }, formula: { formula: 'formula_entry.js' } };

/** @param {string} name */
const readModule = (name) => readFileSync(join(buildDirectory, `${name}.wasm`));

/**
 * Returns the module as text. It is compressed first, because a server's compression is much less effective on Base64.
 * @param {string} name
 */
const encodeModule = (name) =>
  zstdCompressSync(readModule(name), { params: { [constants.ZSTD_c_compressionLevel]: 19 } }).toString('base64');

/** @type {Record<string, (name: string) => string>} For each runtime, code that exports a WebAssembly.Module. */
const MODULE_LOADERS = {
  // Inline and synchronous, because bundlers disagree on how to emit an asset, and some reject a top-level await.
  browser: (name) => `
    import { decompress } from 'fzstd';
    const text = atob('${encodeModule(name)}');
    const compressed = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) compressed[index] = text.charCodeAt(index);
    export default new WebAssembly.Module(decompress(compressed));`,
  // These runtimes cannot compile bytes.
  workerd: (name) => `import wasmModule from '../${name}.wasm'; export default wasmModule;`,
  'edge-light': (name) => `import wasmModule from '../${name}.wasm?module'; export default wasmModule;`,
};

/**
 * Returns an ES module with the exports of the CommonJS module `file`.
 * @param {string} file
 */
function createEsModule(file) {
  const names = /^module\.exports = (\{[\w\s,]*\});$/m.exec(readFileSync(join(libraryDirectory, file), 'utf8'))?.[1];
  if (names === undefined) throw new Error(`${file} must assign a list of names to module.exports`);
  return `import api from './${file}'; export const ${names} = api; export default api;`;
}

/**
 * @param {Record<string, string>} generatedModules the code of each module `gatelang:NAME`
 * @returns {import('esbuild').Plugin}
 */
const createPlugin = (generatedModules) => ({
  name: 'gatelang',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\.\/native$/ }, () => ({ path: join(import.meta.dirname, 'lib/web_backend.js') }));
    onResolve({ filter: /^gatelang:/ }, ({ path }) => ({ path: path.split(':')[1], namespace: 'generated' }));
    onResolve({ filter: /\.wasm(\?module)?$/ }, ({ path }) => ({ path, external: true }));
    // An ES module cannot `require` an external package, so it requires a module that imports the package.
    onResolve({ filter: /^ai$/ }, ({ path, namespace }) =>
      namespace === 'generated' ? { path, external: true } : { path: 'ai_sdk', namespace: 'generated' },
    );
    onLoad({ filter: /./, namespace: 'generated' }, ({ path }) => ({
      contents: generatedModules[path],
      resolveDir: libraryDirectory,
    }));
  },
});

/** @type {(name: string, runtime: string) => Promise<unknown>} */
function bundleModule(name, runtime) {
  const entries = Object.entries(ENTRY_POINTS[name]);
  const generatedModules = {
    ...Object.fromEntries(entries.map(([entry, file]) => [entry, createEsModule(file)])),
    wasm: MODULE_LOADERS[runtime](name),
    ai_sdk: "import * as sdk from 'ai'; module.exports = sdk;",
  };
  return build({
    entryPoints: entries.map(([entry]) => ({ in: `gatelang:${entry}`, out: entry })),
    outdir: join(outputDirectory, runtime),
    outExtension: { '.js': '.mjs' },
    chunkNames: name,
    bundle: true,
    splitting: true,
    format: 'esm',
    target: 'es2022',
    plugins: [createPlugin(generatedModules)],
  });
}

rmSync(outputDirectory, { recursive: true, force: true });
mkdirSync(outputDirectory);
writeFileSync(join(outputDirectory, 'encoded_module.js'), `module.exports = '${encodeModule('node')}';\n`);
for (const name of Object.keys(ENTRY_POINTS)) {
  copyFileSync(join(buildDirectory, `${name}.wasm`), join(outputDirectory, `${name}.wasm`));
  for (const runtime of Object.keys(MODULE_LOADERS)) await bundleModule(name, runtime);
}
