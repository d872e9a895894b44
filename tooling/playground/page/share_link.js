// Converts between the page's state and a URL fragment: JSON, gzipped, in Base64. The checksum of gzip detects damage.

/** @import {PageState} from './types.js' */

const PREFIX = '#v1=';
const MAX_FRAGMENT_LENGTH = 100_000;
const MAX_JSON_BYTES = 500_000;
const STATE_KEYS = /** @type {const} */ (['rules', 'answer', 'given', 'guard', 'target']);
const LIMITS_TEXT = `a link can have ${MAX_FRAGMENT_LENGTH / 1000} kB, and hold ${MAX_JSON_BYTES / 1000} kB of text`;

/** Its message is a complete sentence for the user. */
export class LinkError extends Error {}

/** @type {(state: PageState) => Promise<string>} */
export async function encodeFragment(state) {
  const json = new Blob([JSON.stringify(state)]);
  if (json.size <= MAX_JSON_BYTES) {
    const bytes = await new Response(json.stream().pipeThrough(new CompressionStream('gzip'))).bytes();
    const fragment = PREFIX + bytes.toBase64({ alphabet: 'base64url', omitPadding: true });
    if (fragment.length <= MAX_FRAGMENT_LENGTH) return fragment;
  }
  throw new LinkError(`The rules, the answer and the given data are too large to share: ${LIMITS_TEXT}.`);
}

const createSizeError = () => new LinkError(`This link is too large to open: ${LIMITS_TEXT}.`);

/**
 * Stops at MAX_JSON_BYTES, because gzip can expand its input a thousand times.
 * @param {Uint8Array<ArrayBuffer>} bytes
 */
async function decompressText(bytes) {
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')).getReader();
  const chunks = [];
  let byteCount = 0;
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    byteCount += chunk.value.length;
    if (byteCount > MAX_JSON_BYTES) {
      await reader.cancel();
      throw createSizeError();
    }
    chunks.push(chunk.value);
  }
  return new Blob(chunks).text();
}

/** @type {(fragment: string) => Promise<PageState>} */
export async function decodeFragment(fragment) {
  if (fragment.length > MAX_FRAGMENT_LENGTH) throw createSizeError();
  try {
    if (!fragment.startsWith(PREFIX)) throw new SyntaxError(`the fragment does not start with ${PREFIX}`);
    const bytes = Uint8Array.fromBase64(fragment.slice(PREFIX.length), { alphabet: 'base64url' });
    const state = JSON.parse(await decompressText(bytes));
    for (const key of STATE_KEYS) if (typeof state[key] !== 'string') throw new TypeError(`${key} is not a string`);
    return state;
  } catch (cause) {
    if (cause instanceof LinkError) throw cause;
    throw new LinkError('This link is damaged or incomplete, so it cannot be opened.', { cause });
  }
}
