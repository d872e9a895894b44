// Collects the licence notices of the third-party code in the page.

import { execFileSync } from 'node:child_process';
import { globSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** @param {string} packageDirectory */
function readPackageNotice(packageDirectory) {
  const { name } = JSON.parse(readFileSync(join(packageDirectory, 'package.json'), 'utf8'));
  const [licence] = globSync('LICEN[CS]E*', { cwd: packageDirectory });
  if (licence === undefined) throw new Error(`${packageDirectory} has no licence file`);
  return `${name}\n${'='.repeat(name.length)}\n\n${readFileSync(join(packageDirectory, licence), 'utf8').trim()}\n`;
}

/**
 * Returns the notices of the WebAssembly module, and of each npm package that has a file in `bundledFiles`.
 * @param {string} rootDirectory
 * @param {string[]} bundledFiles relative to `rootDirectory`
 */
export function collectNotices(rootDirectory, bundledFiles) {
  const directories = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const script = join(rootDirectory, 'scripts/packaging/write_notices.py');
  return [
    execFileSync('python3', [script, '--webassembly'], { encoding: 'utf8' }),
    ...[...directories].sort().map((directory) => readPackageNotice(join(rootDirectory, directory))),
  ].join('\n\n');
}
