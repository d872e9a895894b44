'use strict';

// stage_npm.js DIRECTORY ADDON: lays out the release form of the npm package, which has binaries in place of the C++
// sources and the install script.

const fs = require('node:fs');
const path = require('node:path');

const root = path.join(__dirname, '..', '..');
const [directory, addon] = process.argv.slice(2);
const RELEASE_FILES = ['embed/node/lib', 'embed/wasm/lib', 'build/wasm/package', 'docs/browser.md', 'docs/node.md', 'docs/node-frameworks.md'];
const SOURCE_ONLY_FIELDS = ['files', 'os', 'scripts', 'dependencies', 'devDependencies'];

fs.rmSync(directory, { recursive: true, force: true });
for (const file of RELEASE_FILES) fs.cpSync(path.join(root, file), path.join(directory, file), { recursive: true });
fs.cpSync(addon, path.join(directory, 'prebuilds', `${process.platform}-${process.arch}`, 'gatelang.node'));

const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
for (const field of SOURCE_ONLY_FIELDS) delete manifest[field];
fs.writeFileSync(path.join(directory, 'package.json'), `${JSON.stringify(manifest, null, 2)}\n`);
