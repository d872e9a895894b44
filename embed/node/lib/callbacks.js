'use strict';

// The addon refers to a callback by its id, and this table holds the callback weakly. Each object that can reach
// compiled rules owns their CallbackRegistry, so a callback is collected with its rules, even if it refers to them.

/** @type {Map<number, WeakRef<(argument: any) => unknown>>} */
const table = new Map();
/** @type {FinalizationRegistry<number>} */
const finalizer = new FinalizationRegistry((id) => table.delete(id));
let lastId = 0;

class CallbackRegistry {
  /** @type {unknown[]} */
  #callbacks = [];

  /**
   * Returns the callback's id.
   * @param {(argument: any) => unknown} callback
   */
  add(callback) {
    this.#callbacks.push(callback);
    table.set(++lastId, new WeakRef(callback));
    finalizer.register(callback, lastId);
    return lastId;
  }
}

/** @type {(id: number, argument: unknown) => unknown} */
function dispatchCallback(id, argument) {
  const callback = table.get(id)?.deref();
  if (callback === undefined) throw new Error('gatelang: a callback was collected while it was in use');
  return callback(argument);
}

module.exports = { CallbackRegistry, dispatchCallback };
