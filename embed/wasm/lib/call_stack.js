'use strict';

// Calls between JavaScript and the module, with the values and the temporary memory that each call owns.

const { GatelangError } = require('../../node/lib/errors');

/** @import {Heap} from './heap' */

const NO_EXCEPTION = Symbol('no exception');

class CallStack {
  /** @type {any[]} A `napi_value` is an index into this array. The null one is `undefined`. */
  values = [undefined];
  #valueCount = 1;
  /** @type {{address: number, output: ArrayBuffer | undefined}[]} Copies of buffers, which their call frees. */
  #copies = [];
  /** @type {unknown} */
  #exception = NO_EXCEPTION;
  /** The module's stack pointer where JavaScript last took control. */
  #stackPointer = 0;
  #heap;

  /** @param {InstanceType<typeof Heap>} heap */
  constructor(heap) {
    this.#heap = heap;
  }

  saveStackPointer() {
    this.#stackPointer = this.#heap.exports.emscripten_stack_get_current();
  }

  /**
   * Returns the `napi_value` of `value`.
   * @param {unknown} value
   */
  pushValue(value) {
    this.values[this.#valueCount] = value;
    return this.#valueCount++;
  }

  /**
   * Makes the current call throw `exception` when it returns, unless it already has one.
   * @param {unknown} exception
   */
  setException(exception) {
    if (this.#exception === NO_EXCEPTION) this.#exception = exception;
  }

  /**
   * Allocates memory until the current call returns. On failure, it sets an exception and returns 0.
   * @param {number} byteCount
   * @param {ArrayBuffer} [output] receives the contents before JavaScript next runs
   */
  allocateCopy(byteCount, output) {
    const address = byteCount < 2 ** 31 ? this.#heap.exports.malloc(byteCount) : 0;
    if (address !== 0) this.#copies.push({ address, output });
    else this.setException(new GatelangError(`out of memory: cannot copy ${byteCount} bytes to WebAssembly`));
    return address;
  }

  #flushOutputs() {
    for (const copy of this.#copies) {
      const { address, output } = copy;
      if (output) new Uint8Array(output).set(this.#heap.bytes.subarray(address, address + output.byteLength));
      copy.output = undefined;
    }
  }

  /**
   * Calls JavaScript from the module. Returns the `napi_value` of the result, or 0 if there is an exception.
   * @type {(callee: Function, receiver: unknown, parameters: unknown[]) => number}
   */
  callJavaScript(callee, receiver, parameters) {
    if (this.#exception !== NO_EXCEPTION) return 0;
    this.#flushOutputs();
    const stackPointer = this.#stackPointer;
    this.saveStackPointer();
    try {
      return this.pushValue(Reflect.apply(callee, receiver, parameters));
    } catch (exception) {
      this.setException(exception);
      return 0;
    } finally {
      this.#stackPointer = stackPointer;
    }
  }

  /**
   * Calls the `napi_callback` at `callback` from JavaScript.
   * @type {(callback: number, data: number, parameters: unknown[]) => unknown}
   */
  callModule(callback, data, parameters) {
    const { values } = this;
    const { exports } = this.#heap;
    const firstValue = this.#valueCount;
    const firstCopy = this.#copies.length;
    for (let index = 0; index < parameters.length; index++) values[firstValue + index] = parameters[index];
    this.#valueCount += parameters.length;
    let result;
    try {
      result = values[exports.callFunction(callback, data, firstValue, parameters.length)];
    } catch (cause) {
      // The engine unwound the module's frames, such as on a stack overflow, so they did not restore the pointer.
      exports._emscripten_stack_restore(this.#stackPointer);
      this.#exception = new GatelangError(`the WebAssembly module was interrupted: ${cause}`, { cause });
    }
    this.#releaseValues(firstValue);
    if (this.#copies.length > firstCopy) {
      this.#flushOutputs();
      for (const { address } of this.#copies.splice(firstCopy)) exports.free(address);
    }
    const exception = this.#exception;
    if (exception === NO_EXCEPTION) return result;
    this.#exception = NO_EXCEPTION;
    throw exception;
  }

  /**
   * Calls the `napi_finalize` at `finalizer`. It has no caller to throw to, so its exception is discarded.
   * @type {(finalizer: number, data: number, hint: number) => void}
   */
  callFinalizer(finalizer, data, hint) {
    const firstValue = this.#valueCount;
    this.#heap.exports.callFinalizer(finalizer, data, hint);
    this.#releaseValues(firstValue);
    this.#exception = NO_EXCEPTION;
  }

  /** @param {number} firstValue */
  #releaseValues(firstValue) {
    for (let index = this.#valueCount - 1; index >= firstValue; index--) this.values[index] = undefined;
    this.#valueCount = firstValue;
  }
}

module.exports = { CallStack };
