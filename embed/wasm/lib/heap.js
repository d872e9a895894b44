'use strict';

const { SHARED_BYTES } = require('../../node/lib/shared_block');

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** As in native/exports.cpp. */
const TEXT_BLOCK_BYTES = 16 * 1024;
/** Below this length, a loop is faster than a call of the encoder or the decoder. */
const MIN_BULK_LENGTH = 48;
/** The number of arguments that every engine accepts in one call, with a wide margin. */
const MAX_ARGUMENT_COUNT = 4096;

/**
 * @param {Uint8Array | Uint16Array} units
 * @param {number} start
 * @param {number} length
 */
function readCodeUnits(units, start, length) {
  const end = start + length;
  let text = '';
  if (length < 8) {
    for (let index = start; index < end; index++) text += String.fromCharCode(units[index]);
    return text;
  }
  for (let index = start; index < end; index += MAX_ARGUMENT_COUNT)
    text += Reflect.apply(String.fromCharCode, null, units.subarray(index, Math.min(end, index + MAX_ARGUMENT_COUNT)));
  return text;
}

/** The memory of one instance. Any call of the instance may replace the views. */
class Heap {
  /** @type {Record<string, any>} */
  exports = {};
  /** @type {Uint8Array} */
  bytes = new Uint8Array();
  /** @type {Uint16Array} */
  units = new Uint16Array();
  /** @type {Int32Array} */
  words = new Int32Array();
  /** @type {Float64Array} */
  doubles = new Float64Array();
  /** @type {import('../../node/lib/native').Backend['shared']} */
  shared = { bytes: this.bytes, words: this.words, doubles: this.doubles };
  #sharedAddress = 0;
  /** Where text is encoded as UTF-8, which is the only encoding that JavaScript can write in bulk. */
  #textBlock = this.bytes;
  #textBlockAddress = 0;

  /** @param {Record<string, any>} exports */
  attach(exports) {
    this.exports = exports;
    this.#sharedAddress = exports.malloc(SHARED_BYTES);
    this.#textBlockAddress = exports.getTextBlock();
    this.updateViews();
  }

  updateViews() {
    const { buffer } = this.exports.memory;
    this.bytes = new Uint8Array(buffer);
    this.units = new Uint16Array(buffer);
    this.words = new Int32Array(buffer);
    this.doubles = new Float64Array(buffer);
    this.#textBlock = new Uint8Array(buffer, this.#textBlockAddress, TEXT_BLOCK_BYTES);
    this.shared.bytes = new Uint8Array(buffer, this.#sharedAddress, SHARED_BYTES);
    this.shared.words = new Int32Array(buffer, this.#sharedAddress, SHARED_BYTES / 4);
    this.shared.doubles = new Float64Array(buffer, this.#sharedAddress, SHARED_BYTES / 8);
  }

  /**
   * Does nothing if `address` is null.
   * @type {(address: number, word: number) => void}
   */
  writeWord(address, word) {
    if (address !== 0) this.words[address >> 2] = word;
  }

  /** @type {(address: number, integer: number) => void} */
  writeInt64(address, integer) {
    this.words[address >> 2] = integer;
    this.words[(address >> 2) + 1] = Math.floor(integer / 2 ** 32);
  }

  /**
   * @param {number} address
   * @param {number} length in bytes, or negative for null-terminated text
   */
  readUtf8(address, length = -1) {
    const { bytes } = this;
    const end = length < 0 ? bytes.indexOf(0, address) : address + length;
    let isShortAscii = end - address < MIN_BULK_LENGTH;
    for (let index = address; isShortAscii && index < end; index++) isShortAscii = bytes[index] < 0x80;
    return isShortAscii ? readCodeUnits(bytes, address, end - address) : decoder.decode(bytes.subarray(address, end));
  }

  /** @type {(address: number, length: number) => string} */
  readLatin1(address, length) {
    return readCodeUnits(this.bytes, address, length);
  }

  /** @type {(address: number, length: number) => string} */
  readUtf16(address, length) {
    return readCodeUnits(this.units, address >> 1, length);
  }

  /**
   * Writes as much of `text` as fits in `capacity` bytes, and returns the number of bytes written.
   * @type {(text: string, address: number, capacity: number) => number}
   */
  writeUtf8(text, address, capacity) {
    return encoder.encodeInto(text, this.bytes.subarray(address, address + capacity)).written;
  }

  /**
   * Writes the first `length` code units of `text`, including any lone surrogate.
   * @type {(text: string, address: number, length: number) => void}
   */
  writeUtf16(text, address, length) {
    let remaining = text.slice(0, length);
    if (length >= MIN_BULK_LENGTH && remaining.isWellFormed()) {
      while (remaining !== '') {
        const { read, written } = encoder.encodeInto(remaining, this.#textBlock);
        this.exports.decodeTextBlock(written, address + 2 * (length - remaining.length));
        remaining = remaining.slice(read);
      }
      return;
    }
    const { units } = this;
    const start = address >> 1;
    for (let index = 0; index < length; index++) units[start + index] = text.charCodeAt(index);
  }
}

module.exports = { Heap };
