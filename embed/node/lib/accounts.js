'use strict';

const { toMoneyText, toUnixSeconds } = require('./argument_validation');
const { NativeObject, getHandle } = require('./handles');
const { toJsonText } = require('./json');
const { native } = require('./native');

class Account extends NativeObject {
  /** @param {unknown} [saved] */
  constructor(saved) {
    super(native.makeAccount(saved === undefined ? undefined : toJsonText(saved, 'account')));
  }

  /** @returns {string} */
  spent(now = new Date()) {
    return native.getSpent(getHandle(this), toUnixSeconds(now));
  }

  /** @param {number | string} amount */
  add(amount, now = new Date()) {
    native.addSpend(getHandle(this), toMoneyText(amount, 'amount'), toUnixSeconds(now));
  }

  toJSON() {
    return JSON.parse(native.getAccountJson(getHandle(this)));
  }
}

class Counters extends NativeObject {
  constructor() {
    super(native.makeCounters());
  }

  /** @param {unknown} other */
  merge(other) {
    native.mergeCounters(getHandle(this), toJsonText(other, 'counters'));
  }

  /** @returns {string} */
  prometheus() {
    return native.getPrometheus(getHandle(this));
  }

  toJSON() {
    return JSON.parse(native.getCountersJson(getHandle(this)));
  }
}

module.exports = { Account, Counters };
