'use strict';

// The base class of the public objects, which keeps the addon's handle in a private field.

const { throwTypeError } = require('./argument_validation');

/** @import {Handle} from './native' */

class NativeObject {
  #handle;
  #owner;

  /**
   * @param {Handle} handle
   * @param {unknown} [owner] keeps alive the callbacks that the native object may call
   */
  constructor(handle, owner) {
    this.#handle = handle;
    this.#owner = owner;
  }

  /** @param {NativeObject} object */
  static getHandle(object) {
    return object.#handle;
  }

  /** @param {NativeObject} object */
  static getOwner(object) {
    return object.#owner;
  }
}

const { getHandle, getOwner } = NativeObject;

/** @type {(value: unknown, kind: new (...values: any[]) => NativeObject, name: string) => Handle} */
const requireHandle = (value, kind, name) =>
  value instanceof kind ? getHandle(value) : throwTypeError(name, `an instance of ${kind.name}`, value);

module.exports = { NativeObject, requireHandle, getHandle, getOwner };
