'use strict';

// Applies the patches that addon/streams.cpp writes to a stream's partial value.

/** @import {Patch} from './streams' */
/** @import {TapeReader as Tape} from './tape' */

/** @type {Patch['op'][]} Indexed by `PatchOperation`. */
const OPERATIONS = ['add', 'replace', 'remove', 'append'];
const INHERITED_KEYS = new Set(Object.getOwnPropertyNames(Object.prototype));

class PartialValue {
  /** The whole value is a member of this, so that it is patched like any other. */
  holder = { value: null };
  /** @type {any} The object or array that has the target of the last patch. */
  #container = this.holder;
  /** @type {string | number} */
  #key = 'value';
  #path = '';
  /** The target's text, if it is a string. */
  #text = '';
  /** @type {any[]} The objects and arrays from the root to `#container`. */
  #openContainers = [];
  /** The JSON Pointer of each, followed by a slash. */
  #pathPrefixes = ['/'];

  /**
   * Extends the string that is the target of the last patch.
   * @type {(text: string) => Patch}
   */
  appendText(text) {
    this.#container[this.#key] = this.#text += text;
    return { op: 'append', path: this.#path, value: text };
  }

  /** @type {(tape: Tape) => Patch} */
  applyPatch(tape) {
    const op = OPERATIONS[tape.nextInteger()];
    const depth = tape.nextInteger() - 1;
    if (depth >= 0) this.#readTarget(tape, depth);
    if (depth >= 0 && op === 'append') this.#text = this.#container[this.#key];
    const { index, textOffset } = tape;
    const value = tape.next();
    if (op === 'append') return this.appendText(value);
    const path = this.#path;
    if (op === 'remove') {
      this.#removeTarget();
      return { op, path };
    }
    this.#setTarget(value, op === 'add');
    if (typeof value === 'string') this.#text = value;
    if (typeof value !== 'object') return { op, path, value };
    // Later patches change the partial value in place, so the patch needs its own copy.
    tape.index = index;
    tape.textOffset = textOffset;
    return { op, path, value: tape.next() };
  }

  /** @type {(tape: Tape, depth: number) => void} */
  #readTarget(tape, depth) {
    const containers = this.#openContainers;
    const prefixes = this.#pathPrefixes;
    const retainedCount = tape.nextInteger();
    if (depth === 0) {
      this.#container = this.holder;
      this.#key = 'value';
      this.#path = '';
      return;
    }
    if (retainedCount === 0) containers[0] = this.holder.value;
    for (let level = Math.max(retainedCount, 1); level < depth; level++) {
      const key = tape.next();
      containers[level] = containers[level - 1][key];
      prefixes[level] = `${prefixes[level - 1]}${tape.next() ?? key}/`;
    }
    this.#container = containers[depth - 1];
    this.#key = tape.next();
    this.#path = prefixes[depth - 1] + (tape.next() ?? this.#key);
  }

  /** @type {(value: unknown, isInsertion: boolean) => void} */
  #setTarget(value, isInsertion) {
    const container = this.#container;
    const key = this.#key;
    if (typeof key === 'number') {
      if (isInsertion && key < container.length) container.splice(key, 0, value);
      else container[key] = value;
    } else if (INHERITED_KEYS.has(key)) {
      // An assignment would call the setter of `__proto__`, or throw if the prototype is frozen.
      Object.defineProperty(container, key, { value, writable: true, enumerable: true, configurable: true });
    } else {
      container[key] = value;
    }
  }

  #removeTarget() {
    if (typeof this.#key === 'number') this.#container.splice(this.#key, 1);
    else if (this.#container === this.holder) this.holder.value = null;
    else delete this.#container[this.#key];
  }
}

module.exports = { PartialValue };
