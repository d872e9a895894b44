'use strict';

// The system calls of the module's C library. It has a clock and no environment, and can read files only in Node.

/** @import {Heap} from './heap' */
/** @typedef {typeof import('node:fs')} FileSystem */

/** @type {Record<string, number>} WASI's values of `errno`. */
const ERROR_NUMBERS = {
  EACCES: 2,
  EINVAL: 28,
  EIO: 29,
  EISDIR: 31,
  ELOOP: 32,
  EMFILE: 33,
  ENAMETOOLONG: 37,
  ENOENT: 44,
  ENOTDIR: 54,
  ENOTSUP: 58,
  ERANGE: 68,
};

/** @type {(heap: InstanceType<typeof Heap>, fileSystem?: FileSystem) => WebAssembly.Imports} */
function createSystemImports(heap, fileSystem) {
  /**
   * Returns the result of `operation`, or a negated `errno`.
   * @param {(files: FileSystem) => number | void} operation
   */
  function runFileOperation(operation) {
    if (fileSystem === undefined) return -ERROR_NUMBERS.ENOTSUP;
    try {
      return operation(fileSystem) ?? 0;
    } catch (error) {
      return -(ERROR_NUMBERS[/** @type {{code: string}} */ (error).code] ?? ERROR_NUMBERS.EIO);
    }
  }

  /** @type {Record<string, (...parameters: number[]) => number | void>} */
  const env = {
    emscripten_notify_memory_growth: () => heap.updateViews(),
    gatelang_open_file: (path) => runFileOperation((files) => files.openSync(heap.readUtf8(path), 'r')),
    gatelang_get_file_status: (path, result) =>
      runFileOperation((files) => {
        const { mode, size, dev, ino } = files.statSync(heap.readUtf8(path));
        heap.doubles.set([mode, size, dev, ino], result >> 3);
      }),
    __syscall_faccessat: (_directory, path, mode) =>
      runFileOperation((files) => files.accessSync(heap.readUtf8(path), mode)),
    __syscall_readlinkat: (_directory, path, buffer, capacity) =>
      runFileOperation((files) => heap.writeUtf8(files.readlinkSync(heap.readUtf8(path)), buffer, capacity)),
    __syscall_getcwd: (buffer, capacity) =>
      runFileOperation((files) => {
        const length = heap.writeUtf8(`${files.realpathSync('.')}\0`, buffer, capacity);
        return heap.bytes[buffer + length - 1] === 0 ? length : -ERROR_NUMBERS.ERANGE;
      }),
  };

  /** @type {Record<string, (...parameters: number[]) => number | void>} */
  const wasi = {
    clock_time_get(_clock, _precision, result) {
      new DataView(heap.bytes.buffer).setBigInt64(result, BigInt(Date.now()) * 1_000_000n, true);
      return 0;
    },
    environ_sizes_get(count, byteCount) {
      heap.writeWord(count, 0);
      heap.writeWord(byteCount, 0);
      return 0;
    },
    environ_get: () => 0,
    // A short read is allowed, so this fills only the first buffer that is not empty.
    fd_read: (descriptor, buffers, _bufferCount, result) =>
      -runFileOperation((files) => {
        const index = (buffers >> 2) + (heap.words[(buffers >> 2) + 1] === 0 ? 2 : 0);
        heap.writeWord(result, files.readSync(descriptor, heap.bytes, heap.words[index], heap.words[index + 1], null));
      }),
    fd_close: (descriptor) => -runFileOperation((files) => files.closeSync(descriptor)),
    fd_seek: () => ERROR_NUMBERS.ENOTSUP,
    fd_write: () => ERROR_NUMBERS.ENOTSUP,
  };

  return { env, wasi_snapshot_preview1: wasi };
}

module.exports = { createSystemImports };
