// The exported schema, and the checks that it cannot express.

import { GatelangError } from 'gatelang';
import { createElement, getElement, setText } from '../dom.js';
import { Editor } from '../editor/editor.js';

/** @import {ExportedSchema, ExportOptions} from 'gatelang' */
/** @import {GuardCall} from '../types.js' */

/**
 * Returns the schema, or the reason that there is none.
 * @type {(call: GuardCall | null, target: string) => ExportedSchema | string}
 */
function exportSchema(call, target) {
  if (call === null) return 'There is no schema until the problem above is fixed.';
  try {
    return call.guard.exportSchema({ ...call.options, target: /** @type {ExportOptions['target']} */ (target) });
  } catch (error) {
    if (error instanceof GatelangError) return error.message;
    throw error;
  }
}

export class SchemaView {
  #viewer = new Editor('schema', 'Exported schema');

  /** @type {(call: GuardCall | null, target: string) => void} */
  render(call, target) {
    const exported = exportSchema(call, target);
    const isError = typeof exported === 'string';
    setText(getElement('schema-error'), isError ? exported : '');
    getElement('schema').hidden = isError;
    getElement('local-section').hidden = isError || exported.local.length === 0;
    if (isError) return;
    this.#viewer.showValue(exported.schema);
    const items = exported.local.map(({ path, check }) =>
      createElement('li', {}, createElement('code', {}, path), ` ${check}`),
    );
    getElement('local-checks').replaceChildren(...items);
  }
}
