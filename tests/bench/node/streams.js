// Checks a recipe while it arrives. Each implementation returns a function from a guard's name to a function that takes
// the answer's chunks. Chunks are strings, as the SDKs deliver them.

import { createRequire } from 'node:module';
import { isUnusable, shapes } from './rules.js';

/** @typedef {(chunks: string[]) => import('./rules.js').Result} StreamGuard */

/**
 * Splits `text` after each `byteCount` bytes of UTF-8. A character that a split would cut goes to the later chunk.
 * @type {(text: string, byteCount: number) => string[]}
 */
export function splitText(text, byteCount) {
  const bytes = Buffer.from(text);
  const decoder = new TextDecoder();
  return Array.from({ length: Math.ceil(bytes.length / byteCount) }, (_, index) =>
    decoder.decode(bytes.subarray(index * byteCount, (index + 1) * byteCount), { stream: true }),
  );
}

/** @type {Record<string, (rulesPath: string) => Promise<(name: string) => StreamGuard>>} */
export const streamImplementations = {
  async stream(rulesPath) {
    const rules = createRequire(import.meta.url)('gatelang').load(rulesPath);
    return (name) => {
      const guard = rules.guard(name);
      return (chunks) => {
        const stream = guard.stream();
        for (const chunk of chunks) {
          stream.feed(chunk);
          if (stream.shouldAbort) break;
        }
        return stream.finish();
      };
    };
  },

  /** Validates each field and each element when it is complete. It shows no part of a string, and makes no patches. */
  async streamparser() {
    const { JSONParser } = await import('@streamparser/json');
    const z = await import('zod');
    return (name) => {
      const fields = Object.entries(shapes[name].properties);
      const paths = fields.map(([key, { items }]) => (items ? `$.${key}.*` : `$.${key}`));
      const schemas = new Map(
        fields.map(([key, field]) => [key, z.compile(z.fromJSONSchema(field.items ?? field), { strict: true })]),
      );
      /** @type {(element: any) => boolean} */
      const hasJunk = (element) =>
        typeof element === 'string' ? isUnusable(element) : isUnusable(element.heading) || isUnusable(element.body);
      return (chunks) => {
        const parser = new JSONParser({ paths });
        let gate = null;
        let value = null;
        parser.onValue = ({ value: element, key, parent, stack }) => {
          const isField = stack.length === 1;
          value = isField ? parent : stack[1].value;
          if (!z.validate(schemas.get(isField ? key : stack[1].key), element)) gate = 'schema';
          else if (hasJunk(element)) gate = 'junk';
        };
        for (const chunk of chunks) {
          parser.write(chunk);
          if (gate !== null) return { outcome: 'rejected', gate, value: null };
        }
        return parser.isEnded ? { outcome: 'accepted', gate, value } : { outcome: 'rejected', gate: 'parse', value: null };
      };
    };
  },
};
