'use strict';

// The fast path for given data: writes cells for addon/unpack.cpp, so no JSON is written or parsed. Data with anything
// but plain objects, arrays and JSON scalars, such as a BigInt, a class instance or NaN, falls back to json.js.
//
// The high bits of the first head of a member are KEY_SLOTS plus the index of a declared field, whose value is that
// cell. Otherwise they are a key slot, the cell is the key, and the value follows.

const { ABSENT, BOOLEAN, ENTRIES, FLOAT64, GIVEN_WORD, INTEGER, KEY_SLOTS, LIST, NULL, STRING, TAG_BITS } = require('./cells');
const { shared } = require('./native');
const { generateRowWriter } = require('./row_writers');

/** @import {Shape} from './shapes' */

const MAX_DEPTH = 32;
/** Generating code pays only for a shape that recurs. */
const LISTS_BEFORE_GENERATION = 32;
const MEMBER_CACHE_LENGTH = 64;
const { hasOwnProperty } = Object.prototype;

class Packer {
  /**
   * @param {{words: Int32Array, doubles: Float64Array}} views
   * @param {number} start the index of the first word to write
   */
  constructor({ words, doubles }, start) {
    this.words = words;
    this.doubles = doubles;
    this.start = start;
    /** The index of the next word. */
    this.index = start;
    this.text = '';
    /** @type {string[] | undefined} Rows usually repeat their keys, so a key that is in its slot is written as ABSENT. */
    this.keys = undefined;
  }

  /** True if a getter in the data has made WebAssembly's memory grow, which empties the views. */
  isDetached() {
    return this.words.length < this.index;
  }

  /** Moves the cells to a larger buffer. Those written so far keep their indexes. */
  grow() {
    if (this.isDetached()) return;
    const words = new Int32Array(Math.max(4096, 2 * this.words.length));
    words.set(this.words.subarray(this.start), this.start);
    this.words = words;
    this.doubles = new Float64Array(words.buffer);
  }

  /** Returns undefined if the cells are in the shared block. */
  getOverflowCells() {
    return this.words === shared.words ? undefined : this.words.subarray(this.start, this.index);
  }

  /** @type {(head: number, payload: number) => true} */
  writeCell(head, payload) {
    if (this.index >= this.words.length) this.grow();
    const { words, index } = this;
    words[index] = head;
    words[index + 1] = payload;
    this.index = index + 2;
    return true;
  }

  /** @type {(head: number, text: string) => true} */
  writeString(head, text) {
    this.text += text;
    return this.writeCell(head, text.length);
  }

  /** @type {(field: number, number: number) => boolean} */
  writeDouble(field, number) {
    this.writeCell(field | FLOAT64, 0);
    this.writeCell(0, 0);
    this.doubles[this.index / 2 - 1] = number;
    return Number.isFinite(number);
  }

  /**
   * `field` is the high bits of the value's head.
   * @type {(field: number, value: any, shape: Shape, depth: number) => boolean}
   */
  writeValue(field, value, shape, depth) {
    if (typeof value === 'string') return this.writeString(field | STRING, value);
    if (typeof value === 'number')
      return (value | 0) === value ? this.writeCell(field | INTEGER, value) : this.writeDouble(field, value);
    if (typeof value === 'boolean') return this.writeCell(field | BOOLEAN, value ? 1 : 0);
    if (value === null) return this.writeCell(field | NULL, 0);
    if (typeof value !== 'object' || depth === MAX_DEPTH) return false;
    if (Array.isArray(value)) return this.writeList(field, value, shape.elements, depth + 1);
    // This excludes instances of classes, and is several times faster than Object.getPrototypeOf.
    const isPlain = value.constructor === Object && typeof value.toJSON !== 'function';
    return isPlain && this.writeObject(field, value, shape, depth + 1);
  }

  /** @type {(field: number, items: unknown[], shape: Shape, depth: number) => boolean} */
  writeList(field, items, shape, depth) {
    const count = items.length;
    this.writeCell(field | LIST, count);
    if (shape.rowWriter === undefined && ++shape.listCount > LISTS_BEFORE_GENERATION) shape.rowWriter = generateRowWriter(shape);
    if (shape.rowWriter && depth < MAX_DEPTH) return shape.rowWriter(this, items, count, depth);
    for (let index = 0; index < count; index++) if (!this.writeValue(0, items[index], shape, depth)) return false;
    return true;
  }

  /** @type {(key: string, position: number, depth: number) => void} */
  writeKey(key, position, depth) {
    const slot = (8 * depth + position) % KEY_SLOTS;
    this.keys ??= new Array(KEY_SLOTS);
    if (this.keys[slot] === key) this.writeCell((slot << TAG_BITS) | ABSENT, 0);
    else this.writeString((slot << TAG_BITS) | STRING, (this.keys[slot] = key));
  }

  /** @type {(field: number, object: Record<string, unknown>, shape: Shape, depth: number) => boolean} */
  writeObject(field, object, shape, depth) {
    this.writeCell(field | ENTRIES, 0);
    const countIndex = this.index - 1;
    const { memberCache } = shape;
    let count = 0;
    let position = 0;
    let hasUnreadKeys = false;
    for (const key in object) {
      if (!hasOwnProperty.call(object, key)) continue;
      // Rows mostly have the same keys in the same order, which saves the lookup.
      let member = position < memberCache.length ? memberCache[position] : undefined;
      if (member === undefined || member.key !== key) member = memberCache[position] = findMember(shape, key);
      position = (position + 1) & (MEMBER_CACHE_LENGTH - 1);
      if (member.shape === null) {
        hasUnreadKeys = true;
        continue;
      }
      const value = object[key];
      if (value === undefined) continue;
      let memberField = 0;
      if (member.fieldIndex < 0) this.writeKey(key, count, depth);
      else memberField = (KEY_SLOTS + member.fieldIndex) << TAG_BITS;
      count++;
      if (typeof value === 'string') this.writeString(memberField | STRING, value);
      else if (!this.writeValue(memberField, value, member.shape, depth)) return false;
    }
    if (hasUnreadKeys && count < shape.fields.size) count += this.writeUnreadKeys(object, shape, count, depth);
    this.words[countIndex] = count;
    return true;
  }

  /**
   * Returns the number of members written.
   * @type {(object: object, shape: Shape, position: number, depth: number) => number}
   */
  writeUnreadKeys(object, { fields }, position, depth) {
    let count = 0;
    for (const key of Object.keys(object)) {
      if (fields.has(key) || !key.isWellFormed()) continue;
      this.writeKey(key, position + count++, depth);
      this.writeCell(NULL, 0);
    }
    return count;
  }
}

/** @type {(shape: Shape, key: string) => import('./shapes').Member} */
const findMember = (shape, key) => shape.members.get(key) ?? { key, fieldIndex: -1, shape: shape.otherMembers };

const EMPTY_VIEWS = { words: new Int32Array(), doubles: new Float64Array() };
/** A getter in the data may start another check, which must not use the shared block for its own data. */
let isSharedBlockInUse = false;

/**
 * Returns cells that are valid until the next call, or undefined if `data` needs the fallback.
 * @param {unknown} data
 * @param {Shape} shape selects the members to pack
 */
function pack(data, shape) {
  const isNested = isSharedBlockInUse;
  const packer = isNested ? new Packer(EMPTY_VIEWS, 0) : new Packer(shared, GIVEN_WORD);
  isSharedBlockInUse = true;
  try {
    return packer.writeValue(0, data, shape, 0) && !packer.isDetached() ? packer : undefined;
  } finally {
    isSharedBlockInUse = isNested;
  }
}

module.exports = { pack };
