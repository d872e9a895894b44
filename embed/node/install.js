'use strict';

// npm's install step: builds the addon from source, and deletes the rest of the build directory.

const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const root = path.join(__dirname, '..', '..');
const buildDirectory = path.join(root, 'build-npm');

/** @param {string[]} args */
const runCmake = (...args) => execFileSync('cmake', args, { stdio: 'inherit' });

function buildAddon() {
  const headerDirectory = path.join(path.dirname(require.resolve('node-api-headers/package.json')), 'include');
  const pathOptions = [`-DNODE_PROGRAM=${process.execPath}`, `-DNODE_API_INCLUDE=${headerDirectory}`];
  runCmake('-S', root, '-B', buildDirectory, '-DGATELANG_NODE=ON', '-DGATELANG_TESTS=OFF', ...pathOptions);
  const jobs = process.env.CMAKE_BUILD_PARALLEL_LEVEL || String(os.availableParallelism());
  runCmake('--build', buildDirectory, '--target', 'gatelang_node', '--parallel', jobs);
  fs.mkdirSync(path.join(root, 'build'), { recursive: true });
  fs.renameSync(path.join(buildDirectory, 'gatelang.node'), path.join(root, 'build', 'gatelang.node'));
  fs.rmSync(buildDirectory, { recursive: true });
}

// For a git URL, npm first runs this step in a clone that it only packs. The real build runs afterwards.
if (!process.env._PACOTE_NO_PREPARE_) {
  try {
    buildAddon();
  } catch (error) {
    console.error(`gatelang: ${error instanceof Error ? error.message : error}`);
    console.error('The build needs GCC 16, CMake 4.4 and the libraries that docs/node.md lists.');
    process.exitCode = 1;
  }
}
