// Each implementation loads only its own library, and returns a function from a guard's name to that guard.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { makeGuard, shapes } from './rules.js';

/** @type {Record<string, (rulesPath: string) => Promise<(name: string) => import('./rules.js').Guard>>} */
export const implementations = {
  async gatelang(rulesPath) {
    const rules = createRequire(import.meta.url)('gatelang').load(rulesPath);
    return (name) => {
      const guard = rules.guard(name);
      return (text, given) => (given === undefined ? guard.check(text) : guard.check(text, { given }));
    };
  },

  async tool_calls(rulesPath) {
    const { Tools, load } = createRequire(import.meta.url)('gatelang');
    const definitions = JSON.parse(readFileSync(join(dirname(rulesPath), 'tools.json'), 'utf8'));
    const tools = new Tools(definitions, { rules: load(rulesPath) });
    return () => (text, given) => {
      const { ok } = tools.checkResponse(text, { given });
      return { outcome: ok ? 'accepted' : 'rejected', gate: null, value: null };
    };
  },

  async typebox() {
    const { Compile } = await import('typebox/schema');
    return (name) => {
      const validator = Compile(shapes[name]);
      return makeGuard(name, (value) => validator.Check(value));
    };
  },

  async ajv() {
    const { Ajv } = await import('ajv');
    const ajv = new Ajv({ messages: false });
    return (name) => makeGuard(name, ajv.compile(shapes[name]));
  },

  async zod() {
    const z = await import('zod');
    return (name) => {
      const schema = z.compile(z.fromJSONSchema(shapes[name]), { strict: true });
      return makeGuard(name, (value) => z.validate(schema, value));
    };
  },
};
