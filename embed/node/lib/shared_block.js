'use strict';

/** The size of the block of memory that JavaScript shares with either back end. */
const SHARED_BYTES = 256 * 1024;

module.exports = { SHARED_BYTES };
