'use strict';

// The entry point `gatelang/ai`, for the Vercel AI SDK. ai.d.ts documents the API.

const { guardOutput } = require('./ai_output');
const { guardTools } = require('./ai_tools');

module.exports = { guardOutput, guardTools };
