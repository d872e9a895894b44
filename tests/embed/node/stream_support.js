'use strict';

const http = require('node:http');
const fixtures = require('../../data/stream_sdk_events.json');
const { FRAMINGS } = require('./sdk_support');

/** Splits a string into code units, or a Uint8Array into bytes. */
const splitChunks = (text, size) =>
  Array.from({ length: Math.ceil(text.length / size) }, (_, index) => text.slice(index * size, (index + 1) * size));

/** Returns `document` after `patches`. It follows each patch's JSON Pointer, which the binding itself does not use. */
function applyPatches(document, patches) {
  const holder = { root: document };
  for (const { op, path, value } of structuredClone(patches)) {
    const keys = `root${path}`.split('/').map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
    const key = keys.pop();
    const container = keys.reduce((parent, name) => parent[name], holder);
    const member = op === 'append' ? container[key] + value : value;
    if (Array.isArray(container)) container.splice(key, op === 'add' ? 0 : 1, ...(op === 'remove' ? [] : [member]));
    else if (op === 'remove') delete container[key];
    else Object.defineProperty(container, key, { value: member, enumerable: true, configurable: true });
  }
  return holder.root;
}

/** Returns the events of a whole answer. `kind` is `text` or `tool`. */
function makeEvents(api, kind, value) {
  const { start, delta, end } = fixtures.apis[api][kind];
  const text = JSON.stringify(value);
  const fillTemplate = (event, chunk) =>
    JSON.parse(JSON.stringify(event), (_, member) => (member === '$TEXT' ? chunk : member));
  const deltas = delta === null ? [] : splitChunks(text, 12).map((chunk) => fillTemplate(delta, chunk));
  return [...start, ...deltas, ...end.map((event) => fillTemplate(event, text))];
}

/** Returns the events of the first half of an answer. */
const makeHalfEvents = (api) => makeEvents(api, 'text', fixtures.valid_value).slice(0, 14);

/** Returns the events of an answer with junk, without those that end the response. */
const makeJunkEvents = (api) => makeEvents(api, 'text', fixtures.junk_value).slice(0, -fixtures.apis[api].text.end.length);

/**
 * Starts a loopback server that streams `replies` in order. Each is `{api, events, ending}` or `{status}`. The ending
 * is `end`, `error`, `drop`, or `hang`, after which only the client closes the connection. It waits for the promise
 * `beforeEnding`, because a client may discard what it has not read when the connection fails.
 */
async function startStreamServer(t, replies) {
  const closings = [];
  const server = http.createServer(async (request, response) => {
    await request.toArray();
    const { api, events, ending = 'end', beforeEnding, status } = replies[closings.length];
    closings.push(new Promise((resolve) => response.on('close', resolve)));
    if (status) return response.writeHead(status, { 'content-type': 'application/json' }).end('{"error": {}}');
    const { contentType, encode } = FRAMINGS[fixtures.apis[api].framing];
    response.writeHead(200, { 'content-type': contentType });
    for (const event of events) await new Promise((resolve) => response.write(encode(event), resolve));
    await beforeEnding;
    if (ending === 'error') response.write(encode(fixtures.apis[api].error, true));
    if (ending === 'drop') request.socket.destroy();
    else if (ending !== 'hang') response.end();
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, closings };
}

module.exports = { applyPatches, fixtures, makeEvents, makeHalfEvents, makeJunkEvents, splitChunks, startStreamServer };
