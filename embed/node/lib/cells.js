'use strict';

// Values are exchanged with the addon as an array of cells and one string that concatenates their text. A cell is two
// 32-bit words: a head, with the tag in its low bits, and a payload. addon/cells.hpp has the same constants.

module.exports = {
  TAG_BITS: 4,
  ABSENT: 0,
  NULL: 1,
  BOOLEAN: 2,
  INTEGER: 3,
  /** The next cell is a double. */
  FLOAT64: 4,
  /** Like STRING, with the JSON text of a number that a double cannot represent. */
  BIG_NUMBER: 5,
  /** The payload is the string's length in UTF-16 code units. */
  STRING: 6,
  /** The payload is the number of elements that follow. */
  LIST: 7,
  /** An object. The payload is the id of its list of keys, and its values follow. */
  SHAPED: 8,
  /** An object. The payload is the number of members that follow. */
  ENTRIES: 9,
  /** A substring of the answer. The payload is its start, and the head's high bits are its length. */
  SLICE: 10,
  /** The payload is the slot of a string that the addon has defined. */
  CACHED_STRING: 11,
  CACHED_STRING_SLOTS: 576,
  /** The number of undeclared keys that packed data can refer back to. */
  KEY_SLOTS: 32,

  // The layout of `SharedBlock`, as indexes of 32-bit words.
  HAS_DEFINITIONS_WORD: 0,
  CHANGE_FORM_WORD: 1,
  CHUNK_SIZE_WORD: 2,
  CHUNK_WORD: 3,
  TAPE_WORD: 8,
  GIVEN_WORD: 32 * 1024,

  // The values of `ChangeForm`, other than a tape.
  NO_CHANGES: 0,
  APPENDED_TEXT: 1,
};
