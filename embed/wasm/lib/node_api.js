'use strict';

// The functions of Node-API that embed/node/addon calls. Each takes the environment first, stores its result at an
// address, and returns a status. native/exports.cpp has those that need no JavaScript.

/** @import {CallStack} from './call_stack' */
/** @import {Heap} from './heap' */
/** @typedef {Record<string, (...parameters: number[]) => number | void>} Imports */

const OK = 0;
const INVALID_ARGUMENT = 1;
const PENDING_EXCEPTION = 10;

const PRESSURE_BUFFER_BYTES = 4 * 1024 * 1024;
const MAX_PRESSURE_BUFFERS = 256;

class External {
  /** @param {number} address */
  constructor(address) {
    this.address = address;
  }
}

/**
 * Returns the `napi_valuetype`.
 * @param {unknown} value
 */
function getValueType(value) {
  if (value === undefined) return 0;
  if (typeof value === 'string') return 4;
  if (typeof value === 'object') return value === null ? 1 : value instanceof External ? 8 : 6;
  if (typeof value === 'number') return 3;
  return { boolean: 2, symbol: 5, function: 7, bigint: 9 }[/** @type {'boolean'} */ (typeof value)];
}

/** @type {(heap: InstanceType<typeof Heap>, stack: InstanceType<typeof CallStack>) => Imports} */
function createNodeApi(heap, stack) {
  const { values } = stack;

  /** @type {(address: number, word: number) => number} */
  function returnWord(address, word) {
    heap.words[address >> 2] = word;
    return OK;
  }
  /** @type {(address: number, value: unknown) => number} */
  const returnValue = (address, value) => returnWord(address, stack.pushValue(value));

  /** @type {Map<number, unknown>} A weak reference has the value true until its finalizer runs. */
  const references = new Map();
  let lastReference = 0;
  /** @param {unknown} value */
  function addReference(value) {
    do lastReference = (lastReference % 2 ** 30) + 1;
    while (references.has(lastReference));
    references.set(lastReference, value);
    return lastReference;
  }
  /** @type {FinalizationRegistry<[reference: number, finalizer: number, data: number, hint: number]>} */
  const finalizers = new FinalizationRegistry(([reference, finalizer, data, hint]) => {
    if (references.has(reference)) stack.callFinalizer(finalizer, data, hint);
  });

  let externalBytes = 0;
  /**
   * An engine does not see what a handle owns in the module's memory, so it would not collect handles in time. It does
   * count these buffers, which have the same total size. They are never written, so they occupy only address space.
   * @type {ArrayBuffer[]}
   */
  const pressureBuffers = [];

  return {
    napi_typeof: (_, value, result) => returnWord(result, getValueType(values[value])),
    napi_get_value_bool(_, value, result) {
      heap.bytes[result] = values[value] ? 1 : 0;
      return typeof values[value] === 'boolean' ? OK : INVALID_ARGUMENT;
    },
    napi_get_value_int64(_, value, result) {
      if (typeof values[value] !== 'number') return INVALID_ARGUMENT;
      heap.writeInt64(result, Math.trunc(values[value]));
      return OK;
    },
    napi_get_value_external: (_, value, result) =>
      values[value] instanceof External ? returnWord(result, values[value].address) : INVALID_ARGUMENT,
    napi_get_value_string_utf16(_, value, buffer, capacity, result) {
      const text = values[value];
      if (typeof text !== 'string') return INVALID_ARGUMENT;
      if (buffer === 0) return returnWord(result, text.length);
      const length = Math.min(text.length, capacity - 1);
      heap.writeUtf16(text, buffer, length);
      return returnWord(result, length);
    },
    napi_get_typedarray_info(_, value, _type, length, data) {
      const array = values[value];
      if (!ArrayBuffer.isView(array)) return INVALID_ARGUMENT;
      const { buffer, byteOffset, byteLength } = array;
      heap.writeWord(length, /** @type {Uint8Array} */ (array).length);
      if (buffer === heap.bytes.buffer) return returnWord(data, byteOffset);
      const address = stack.allocateCopy(byteLength);
      if (address === 0) return PENDING_EXCEPTION;
      if (byteLength > 0) heap.bytes.set(new Uint8Array(buffer, byteOffset, byteLength), address);
      return returnWord(data, address);
    },
    napi_get_array_length: (_, array, result) =>
      Array.isArray(values[array]) ? returnWord(result, values[array].length) : INVALID_ARGUMENT,
    napi_get_element: (_, array, index, result) => returnValue(result, values[array][index]),
    napi_get_named_property: (_, object, key, result) => returnValue(result, values[object][heap.readUtf8(key)]),

    napi_create_double: (_, real, result) => returnValue(result, real),
    napi_create_string_utf8: (_, text, length, result) => returnValue(result, heap.readUtf8(text, length)),
    napi_create_string_latin1: (_, text, length, result) => returnValue(result, heap.readLatin1(text, length)),
    napi_create_string_utf16: (_, text, length, result) => returnValue(result, heap.readUtf16(text, length)),
    napi_create_array: (_, result) => returnValue(result, []),
    napi_create_external: (_, data, _finalizer, _hint, result) => returnValue(result, new External(data)),
    napi_create_arraybuffer(_, byteCount, data, result) {
      const buffer = new ArrayBuffer(byteCount);
      const address = stack.allocateCopy(byteCount, buffer);
      heap.writeWord(data, address);
      return address === 0 ? PENDING_EXCEPTION : returnValue(result, buffer);
    },
    napi_create_function: (_, _name, _nameLength, callback, data, result) =>
      returnValue(result, (/** @type {unknown[]} */ ...parameters) => stack.callModule(callback, data, parameters)),
    napi_set_element(_, array, index, value) {
      values[array][index] = values[value];
      return OK;
    },
    napi_set_named_property(_, object, key, value) {
      values[object][heap.readUtf8(key)] = values[value];
      return OK;
    },

    napi_call_function(_, receiver, callee, count, address, result) {
      const parameters = Array.from({ length: count }, (_item, index) => values[heap.words[(address >> 2) + index]]);
      const returned = stack.callJavaScript(values[callee], values[receiver], parameters);
      return returned === 0 ? PENDING_EXCEPTION : returnWord(result, returned);
    },
    napi_throw(_, error) {
      stack.setException(values[error]);
      return OK;
    },
    napi_throw_error(_, _code, message) {
      stack.setException(new Error(heap.readUtf8(message)));
      return OK;
    },

    napi_create_reference: (_, value, _count, result) => returnWord(result, addReference(values[value])),
    napi_get_reference_value: (_, reference, result) => returnValue(result, references.get(reference)),
    napi_delete_reference: (_, reference) => (references.delete(reference) ? OK : INVALID_ARGUMENT),
    napi_add_finalizer(_, value, data, finalizer, hint, result) {
      const reference = addReference(true);
      finalizers.register(values[value], [reference, finalizer, data, hint]);
      return returnWord(result, reference);
    },
    napi_adjust_external_memory(_, changeBytes) {
      externalBytes += Number(changeBytes);
      const bufferCount = Math.min(Math.floor(externalBytes / PRESSURE_BUFFER_BYTES), MAX_PRESSURE_BUFFERS);
      while (pressureBuffers.length < bufferCount) pressureBuffers.push(new ArrayBuffer(PRESSURE_BUFFER_BYTES));
      pressureBuffers.length = bufferCount;
      return OK;
    },
  };
}

module.exports = { createNodeApi };
