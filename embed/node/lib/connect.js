'use strict';

// Gives the addon what it needs from JavaScript. Each entry point of the package requires this file.

const { dispatchCallback } = require('./callbacks');
const { makeError } = require('./errors');
const { native, shared } = require('./native');

native.connect(dispatchCallback, makeError, shared.bytes);
