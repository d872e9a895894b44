'use strict';

// Makes the function that builds an object from a tape, for one list of keys.

const { CACHED_STRING, CACHED_STRING_SLOTS, INTEGER, LIST, SHAPED, SLICE, TAG_BITS } = require('./cells');
const { createFunction } = require('./native');

/** @typedef {(tape: import('./tape').TapeReader) => object} Builder */

/** Generating code takes as long as building a few hundred objects, so it is done only for shapes that recur. */
const USES_BEFORE_GENERATION = 64;

/** @type {Builder[]} Indexed by shape id. */
const builders = [];
/** @type {string[]} Indexed by slot. */
const cachedStrings = new Array(CACHED_STRING_SLOTS).fill('');

/**
 * Returns code that reads one value into `target`. V8 records the types at each copy of it, and compiles only the
 * branches that the field takes.
 * @type {(target: string, otherBranches?: string) => string}
 */
const emitRead = (target, otherBranches = '') => `
  head = words[index];
  payload = words[index + 1];
  index += 2;
  if (head === ${INTEGER}) ${target} = payload;
  else if ((head & ${2 ** TAG_BITS - 1}) === ${SLICE}) ${target} = answer.substring(payload, payload + (head >> ${TAG_BITS}));
  else if (head === ${CACHED_STRING}) ${target} = cachedStrings[payload];
  ${otherBranches}
  else {
    tape.index = index;
    ${target} = head === ${SHAPED} ? builders[payload](tape) : tape.readCell(head, payload);
    index = tape.index;
  }`;

/** @type {(target: string) => string} */
const emitListBranch = (target) => `else if (head === ${LIST}) {
    const length = payload;
    ${target} = new Array(length);
    for (let position = 0; position < length; position++) {${emitRead(`${target}[position]`)}}
  }`;

/**
 * A model may have chosen the keys, so they are written as JSON strings, which are also JavaScript literals.
 * @type {(keys: string[], create: NonNullable<typeof createFunction>) => Builder}
 */
function generateBuilder(keys, create) {
  const reads = keys.map((_, index) => `let value${index};${emitRead(`value${index}`, emitListBranch(`value${index}`))}`);
  // In a literal, only a computed `__proto__` is an ordinary member.
  const members = keys.map((key, index) => `${key === '__proto__' ? '["__proto__"]' : JSON.stringify(key)}: value${index}`);
  const body = `'use strict';
    return (tape) => {
      const { words, answer } = tape;
      let index = tape.index, head, payload;
      ${reads.join('\n')}
      tape.index = index;
      return { ${members} };
    };`;
  return create('builders', 'cachedStrings', body)(builders, cachedStrings);
}

/** @type {(shape: number, keys: string[]) => void} */
function defineShape(shape, keys) {
  // Every key is an own property of a copy, so that an assignment cannot reach a setter such as `__proto__`.
  const template = Object.fromEntries(keys.map((key) => [key, undefined]));
  let useCount = 0;
  builders[shape] = (tape) => {
    if (createFunction !== undefined && ++useCount === USES_BEFORE_GENERATION)
      builders[shape] = generateBuilder(keys, createFunction);
    const object = { ...template };
    for (const key of keys) object[key] = tape.next();
    return object;
  };
}

module.exports = { builders, cachedStrings, defineShape };
