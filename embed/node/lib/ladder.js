'use strict';

const { Account, Counters } = require('./accounts');
const { requireKnownKeys } = require('./argument_validation');
const { Climb } = require('./climb');
const { convertGiven } = require('./given');
const { Guard } = require('./guard');
const { NativeObject, requireHandle, getHandle, getOwner } = require('./handles');
const { toJsonText } = require('./json');
const { LadderStream } = require('./ladder_run');
const { native } = require('./native');

/** @import {LadderOptions, RunOptions} from './index' */
/** @import {Ask} from './ladder_run' */

class Ladder extends NativeObject {
  /**
   * @param {unknown} guard
   * @param {LadderOptions} options
   */
  constructor(guard, options = {}) {
    const {
      plan,
      account = new Account(),
      counters = new Counters(),
    } = requireKnownKeys(options, ['plan', 'account', 'counters']);
    const handle = native.makeLadder(
      requireHandle(guard, Guard, 'guard'),
      plan === undefined ? undefined : toJsonText(plan, 'plan'),
      requireHandle(account, Account, 'account'),
      requireHandle(counters, Counters, 'counters'),
    );
    super(handle, guard);
    this.account = account;
    this.counters = counters;
  }

  get plan() {
    return JSON.parse(native.getPlanJson(getHandle(this)));
  }

  /** @param {{given?: unknown}} options */
  climb(options = {}) {
    const { given } = requireKnownKeys(options, ['given']);
    const shapes = Guard.getGivenShapes(/** @type {InstanceType<typeof Guard>} */ (getOwner(this)));
    return new Climb(native.startClimb(getHandle(this), convertGiven(given, shapes)), this);
  }

  /**
   * @param {Ask} ask
   * @param {RunOptions} options
   */
  stream(ask, options = {}) {
    return new LadderStream(this, ask, options);
  }

  /**
   * @param {Ask} ask
   * @param {RunOptions} options
   */
  async run(ask, options = {}) {
    const stream = this.stream(ask, options);
    const values = stream[Symbol.asyncIterator]();
    while (!(await values.next()).done);
    return { result: stream.result, receipt: stream.receipt };
  }
}

module.exports = { Ladder };
