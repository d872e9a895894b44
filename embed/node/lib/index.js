'use strict';

// The package's entry point. index.d.ts documents the API.

require('./connect');
const { Account, Counters } = require('./accounts');
const { Climb } = require('./climb');
const { format } = require('./editing');
const { FormulaError, GatelangError, GivenError, RuleError } = require('./errors');
const { Formula } = require('./formula');
const { Given } = require('./given');
const { Guard } = require('./guard');
const { stringify } = require('./json');
const { Ladder } = require('./ladder');
const { backend } = require('./native');
const { HugeNumber } = require('./numbers');
const { LiveRules, Rules, compile, fromSchema, load } = require('./rules');
const { Schema } = require('./schemas');
const { Stream, ToolStream } = require('./stream');
const { Tools } = require('./tools');

module.exports = {
  backend,
  load,
  compile,
  fromSchema,
  format,
  stringify,
  Account,
  Climb,
  Counters,
  Formula,
  Given,
  Guard,
  HugeNumber,
  Ladder,
  LiveRules,
  Rules,
  Schema,
  Stream,
  Tools,
  ToolStream,
  FormulaError,
  GatelangError,
  GivenError,
  RuleError,
};
