'use strict';

// The wire formats of the providers' streams, for loopback mocks.

const { crc32 } = require('node:zlib');
const { BedrockRuntimeClient } = require('@aws-sdk/client-bedrock-runtime');
const { NodeHttpHandler } = require('@smithy/node-http-handler');

process.env.AWS_EC2_METADATA_DISABLED = 'true';

const createBedrockClient = (endpoint) =>
  new BedrockRuntimeClient({
    endpoint,
    region: 'us-east-1',
    credentials: { accessKeyId: 'unused', secretAccessKey: 'unused' },
    defaultsMode: 'legacy',
    maxAttempts: 1,
    requestHandler: new NodeHttpHandler(), // The default handler speaks only HTTP/2.
  });

function encodeUint32(value) {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** Returns one message of an AWS event stream. The only key of `event` is its type. */
function encodeAwsFrame(event, isException) {
  const [[type, body]] = Object.entries(event);
  const kind = isException === true ? 'exception' : 'event';
  const fields = { ':message-type': kind, [`:${kind}-type`]: type, ':content-type': 'application/json' };
  const headers = Buffer.concat(
    Object.entries(fields).flatMap(([name, value]) =>
      [[name.length], name, [7, 0, value.length], value].map((part) => Buffer.from(part)),
    ),
  );
  const payload = Buffer.from(JSON.stringify(body));
  const prelude = Buffer.concat([16 + headers.length + payload.length, headers.length].map(encodeUint32));
  const frame = Buffer.concat([prelude, encodeUint32(crc32(prelude)), headers, payload]);
  return Buffer.concat([frame, encodeUint32(crc32(frame))]);
}

const FRAMINGS = {
  events: {
    contentType: 'text/event-stream',
    encode: (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
  },
  lines: { contentType: 'application/x-ndjson', encode: (event) => `${JSON.stringify(event)}\n` },
  frames: { contentType: 'application/vnd.amazon.eventstream', encode: encodeAwsFrame },
};

module.exports = { FRAMINGS, createBedrockClient };
