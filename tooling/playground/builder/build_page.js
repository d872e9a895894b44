// Writes the playground as one file, build/playground/index.html. scripts/build-playground prepares its inputs.

import { hash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { readExamples } from './examples.js';
import { collectNotices } from './notices.js';

const rootDirectory = resolve(import.meta.dirname, '../../..');
const pageDirectory = resolve(import.meta.dirname, '../page');
const outputDirectory = join(rootDirectory, 'build/playground');

/** @type {import('esbuild').Plugin} Resolves `gatelang` through the export conditions of the root package.json. */
const packagePlugin = {
  name: 'gatelang',
  setup({ onResolve, resolve: resolveImport }) {
    onResolve({ filter: /^gatelang$/ }, ({ path, kind, resolveDir }) =>
      resolveDir === rootDirectory ? undefined : resolveImport(path, { kind, resolveDir: rootDirectory }),
    );
  },
};

/** @param {string} entryFile */
async function bundleFile(entryFile) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: rootDirectory,
    entryPoints: [join(pageDirectory, entryFile)],
    nodePaths: [join(rootDirectory, 'build/playground-packages/node_modules')],
    // The `paths` in tsconfig.json lead to type declarations.
    tsconfigRaw: {},
    define: { EXAMPLES: JSON.stringify(readExamples(join(rootDirectory, 'examples'))) },
    plugins: [packagePlugin],
    bundle: true,
    format: 'esm',
    minify: true,
    legalComments: 'none',
    metafile: true,
    write: false,
  });
  return { text: outputFiles[0].text, inputFiles: Object.keys(metafile.inputs) };
}

/** @param {string} text */
const formatHashSource = (text) => `'sha256-${hash('sha256', text, 'base64')}'`;

/** @param {string} text */
const escapeHtml = (text) => text.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

const [script, style] = await Promise.all([bundleFile('main.js'), bundleFile('styles/index.css')]);
// esbuild escapes `</script`. After `<!--`, a `<script` would also change where an HTML parser ends the element.
const scriptText = script.text.replaceAll('<!--', '\\x3c!--');

/** @type {Record<string, string>} */
const substitutions = {
  policy: [
    "default-src 'none'",
    `script-src ${formatHashSource(scriptText)} 'wasm-unsafe-eval'`,
    `style-src ${formatHashSource(style.text)}`,
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
    "trusted-types 'none'",
  ].join('; '),
  style: `<style>${style.text}</style>`,
  script: `<script type="module">${scriptText}</script>`,
  notices: escapeHtml(collectNotices(rootDirectory, script.inputFiles)),
};

const template = readFileSync(join(pageDirectory, 'index.html'), 'utf8');
const page = template.replaceAll(/\{\{(\w+)\}\}/g, (_placeholder, name) => substitutions[name]);
mkdirSync(outputDirectory, { recursive: true });
writeFileSync(join(outputDirectory, 'index.html'), page);
console.log(`build/playground/index.html: ${Math.round(Buffer.byteLength(page) / 1000)} kB`);
