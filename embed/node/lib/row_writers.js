'use strict';

// Generates the loop that packs a list of records of one shape. It does what `writeList` and `writeObject` in pack.js
// do, with the keys as constants, and leaves every case but a declared string to the Packer.

const { ENTRIES, KEY_SLOTS, STRING, TAG_BITS } = require('./cells');
const { createFunction } = require('./native');

/** @import {Shape} from './shapes' */
/** @typedef {(packer: any, rows: unknown[], count: number, depth: number) => boolean} RowWriter */

/** A longer `switch` is slower than the Packer's cache of members. */
const MAX_FIELDS = 24;

/**
 * Returns null if `shape` is not a small record, or code cannot be generated.
 * @type {(shape: Shape) => RowWriter | null}
 */
function generateRowWriter(shape) {
  const members = [...shape.members.values()];
  if (!createFunction || shape.otherMembers !== null || members.length === 0 || members.length > MAX_FIELDS) return null;
  // A key is text from a rule file, so it is written as a JSON string, which is also a JavaScript literal.
  const cases = members.map(({ key, fieldIndex }) => `case ${JSON.stringify(key)}: fieldIndex = ${fieldIndex}; break;`);
  const body = `'use strict';
    const { hasOwnProperty } = Object.prototype;
    return (packer, rows, count, depth) => {
      let { words, index, text } = packer;
      for (let position = 0; position < count; position++) {
        const row = rows[position];
        const isPlain = typeof row === 'object' && row !== null && row.constructor === Object;
        if (!isPlain || typeof row.toJSON === 'function' || Array.isArray(row) || index >= words.length) {
          packer.index = index;
          packer.text = text;
          if (!packer.writeValue(0, row, shape, depth)) return false;
          ({ words, index, text } = packer);
          continue;
        }
        words[index] = ${ENTRIES};
        const countIndex = index + 1;
        index += 2;
        let memberCount = 0;
        let hasUnreadKeys = false;
        for (const key in row) {
          if (!hasOwnProperty.call(row, key)) continue;
          let fieldIndex;
          switch (key) {
            ${cases.join('\n')}
            default: hasUnreadKeys = true; continue;
          }
          const value = row[key];
          if (value === undefined) continue;
          memberCount++;
          const field = (${KEY_SLOTS} + fieldIndex) << ${TAG_BITS};
          if (typeof value === 'string' && index < words.length) {
            words[index] = field | ${STRING};
            words[index + 1] = value.length;
            index += 2;
            text += value;
            continue;
          }
          packer.index = index;
          packer.text = text;
          if (!packer.writeValue(field, value, members[fieldIndex].shape, depth + 1)) return false;
          ({ words, index, text } = packer);
        }
        if (hasUnreadKeys && memberCount < ${members.length}) {
          packer.index = index;
          packer.text = text;
          memberCount += packer.writeUnreadKeys(row, shape, memberCount, depth + 1);
          ({ words, index, text } = packer);
        }
        words[countIndex] = memberCount;
      }
      packer.index = index;
      packer.text = text;
      return true;
    };`;
  return createFunction('shape', 'members', body)(shape, members);
}

module.exports = { generateRowWriter };
