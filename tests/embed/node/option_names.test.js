'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { Ladder, Tools, fromSchema } = require('gatelang');
const { compileGuard } = require('./support');

test('a schema option is at the top level, which takes precedence, or under `schemas`', () => {
  const schema = { type: 'object', properties: { day: { type: 'string', format: 'date' } } };
  const answer = '{"day": "the fifth"}';
  const cases = [
    [{}, false],
    [{ formats: false }, true],
    [{ schemas: { formats: false } }, true],
    [{ formats: true, schemas: { formats: false } }, false],
  ];
  for (const [options, expected] of cases) {
    assert.equal(fromSchema(schema, options).guard().check(answer).ok, expected);
    assert.equal(new Tools({ name: 'book', input_schema: schema }, options).check('book', answer).ok, expected);
  }
});

test('`pause` delays a retry', async (t) => {
  const sleep = t.mock.method(require('../../../embed/node/lib/timers'), 'sleepUnlessAborted', async () => {});
  const ladder = new Ladder(compileGuard('{ count: int }'), { plan: { steps: [{ tier: 't', model: 'm', retry: 1 }] } });
  const ask = ({ reason }) => (reason === 'retry' ? '{"count": 1}' : Promise.reject(new Error('overloaded')));
  assert.equal((await ladder.run(ask, { pause: 2, statusOf: () => 503 })).result.ok, true);
  assert.deepEqual(sleep.mock.calls.map((call) => call.arguments[0]), [2]);
  await assert.rejects(ladder.run(ask, { pause: -1 }), /pause must be a non-negative number/);
});
