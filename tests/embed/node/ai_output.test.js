'use strict';

const assert = require('node:assert/strict');
const { test } = require('node:test');
const { NoObjectGeneratedError, generateText, streamText } = require('ai');
const { Counters } = require('gatelang');
const { guardOutput } = require('gatelang/ai');
const { startModel } = require('./ai_support');
const { compileGuard } = require('./support');

const guard = compileGuard('{ id: ref ids, count: int in 1..9 }', {}, 'given ids: [string]');
const given = { ids: ['a', 'b'] };
const prompt = 'Choose.';

test('a bad answer throws with its feedback, and the corrected answer is salvaged', async (t) => {
  const corrected = 'Sorry:\n```json\n{"id": "a", "count": "3"}\n```';
  const { settings, requests } = await startModel(t, ['{"id": "z", "count": 3}', corrected]);
  const outcomes = [];
  const output = guardOutput(guard, { given, target: 'openai', onResult: ({ outcome }) => outcomes.push(outcome) });
  const error = await generateText({ ...settings, output, prompt }).catch((thrown) => thrown);
  assert.ok(NoObjectGeneratedError.isInstance(error));
  const result = await generateText({ ...settings, output, prompt: error.cause.feedback });
  assert.deepEqual(result.output, { id: 'a', count: 3 });
  assert.deepEqual(outcomes, ['rejected', 'repaired']);
  assert.deepEqual(requests[0].response_format.json_schema.schema.properties.id.enum, given.ids);
  assert.match(requests[1].messages[0].content, /"path":"\$\.id"/);
});

test('complete JSON is refused if the model did not stop normally', async (t) => {
  for (const [finishReason, code] of [
    ['length', 'token_limit'],
    ['content_filter', guard.checkResponse({ text: '{}', finishReason: 'content-filter' }, { given }).code],
  ]) {
    const reply = { content: '{"id": "a", "count": 3}', finishReason };
    const { settings } = await startModel(t, [reply, reply]);
    const request = { ...settings, output: guardOutput(guard, { given }), prompt };
    await assert.rejects(generateText(request), (error) => error.cause.code === code);
    await assert.rejects(streamText(request).output, (error) => error.cause.code === code);
  }
});

test('a stream has checked partial values, and its result is counted once', async (t) => {
  const { settings } = await startModel(t, ['{"id": "b", "count": "2"}']);
  const counters = new Counters();
  const stream = streamText({ ...settings, output: guardOutput(guard, { given, record: { counters } }), prompt });
  const partials = await Array.fromAsync(stream.partialOutputStream);
  assert.deepEqual(partials.slice(-2), [{ id: 'b' }, { id: 'b', count: 2 }]);
  assert.deepEqual(await stream.output, { id: 'b', count: 2 });
  assert.match(counters.prometheus(), /outcome="repaired".*\} 1$/m);
});

test('concurrent streams share an output, and junk retracts only its own partial values', async (t) => {
  const notes = ['Brush each pin, and wipe the plate.', 'Brush each pin. As an AI language model, I cannot.'];
  const { settings } = await startModel(t, notes.map((note) => JSON.stringify({ note })));
  const output = guardOutput(compileGuard('{ note: string }'));
  const runs = await Promise.all(
    notes.map(() => Array.fromAsync(streamText({ ...settings, output, prompt }).partialOutputStream)),
  );
  const [valid, junk] = runs[0].at(-1) === null ? runs.toReversed() : runs;
  assert.deepEqual([valid.at(-1), junk.at(-1)], [{ note: notes[0] }, null]);
  assert.ok(valid.every(({ note = '' }) => notes[0].startsWith(note)));
  assert.ok(junk.some((partial) => partial?.note?.startsWith('Brush')));
  assert.doesNotMatch(JSON.stringify(junk), /As an/);
});

test('an escalated answer is not the output', async (t) => {
  const { settings } = await startModel(t, ['{"n": 500}']);
  const output = guardOutput(compileGuard('{ n: int, rule small: n < 100 else escalate }'));
  const { cause } = await generateText({ ...settings, output, prompt }).catch((thrown) => thrown);
  assert.deepEqual([cause.outcome, cause.value, cause.usage.input_tokens], ['escalated', { n: 500 }, 1000]);
});

test('a free-text guard requests no JSON', async (t) => {
  const { settings, requests } = await startModel(t, ['Ask billing@example.org.']);
  const output = guardOutput(compileGuard('text without PersonalData else redact'));
  assert.equal((await generateText({ ...settings, output, prompt })).output, 'Ask [redacted].');
  assert.equal(requests[0].response_format, undefined);
});

test('a request does not continue the stream of a cancelled one, which has older given data', async (t) => {
  const rules = compileGuard('{ id: ref rows by id as row\n title = row.title }', {}, 'given rows: [{ id: string, title: string }]');
  const data = { rows: [{ id: 'a', title: 'Kettle' }] };
  const output = guardOutput(rules, { given: data });
  await output.parsePartialOutput({ text: '{' });
  data.rows = [{ id: 'b', title: 'Lantern' }];
  const { settings } = await startModel(t, ['{"id": "b"}']);
  const partials = await Array.fromAsync(streamText({ ...settings, output, prompt }).partialOutputStream);
  assert.equal(partials.at(-1)?.id, 'b');
});
