'use strict';

const { requireText, toFilePath } = require('./argument_validation');
const { NativeObject, getHandle } = require('./handles');
const { native } = require('./native');
const { makeValidatorSettings } = require('./options');
const { serializeSchema } = require('./schema_json');
const { readResult } = require('./tape');

/** @import {ValidatorOptions} from './index' */

class Schema extends NativeObject {
  /**
   * @param {unknown} schema
   * @param {ValidatorOptions} options
   */
  static compile(schema, options = {}) {
    const settings = makeValidatorSettings(options);
    return new Schema(native.compileSchema(serializeSchema(schema), settings), settings);
  }

  /**
   * @param {string | URL} path
   * @param {ValidatorOptions} options
   */
  static load(path, options = {}) {
    const settings = makeValidatorSettings(options);
    return new Schema(native.loadSchema(toFilePath(path), settings), settings);
  }

  /** @param {string | Uint8Array} json */
  validate(json) {
    return readResult(native.validateJson(getHandle(this), requireText(json, 'the JSON')));
  }
}

module.exports = { Schema };
