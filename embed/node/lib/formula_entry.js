'use strict';

// The entry point `gatelang/formula`. formula_entry.d.ts documents the API.

require('./connect');
const { FormulaError, GatelangError } = require('./errors');
const { Formula } = require('./formula');
const { stringify } = require('./json');
const { HugeNumber } = require('./numbers');

module.exports = { Formula, FormulaError, GatelangError, HugeNumber, stringify };
