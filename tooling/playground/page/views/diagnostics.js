// Underlines compile errors and lint warnings in the rule editor, and lists them below it.

import { setDiagnostics } from '@codemirror/lint';
import { createElement, createLinkButton, getElement } from '../dom.js';

/** @import {Editor} from '../editor/editor.js' */
/** @import {RuleDiagnostic} from '../types.js' */

/** @type {(editor: Editor, diagnostics: RuleDiagnostic[]) => void} */
export function renderDiagnostics(editor, diagnostics) {
  editor.view.dispatch(setDiagnostics(editor.view.state, diagnostics));
  const items = diagnostics.map((diagnostic) =>
    createElement(
      'li',
      { className: diagnostic.severity },
      createLinkButton(diagnostic.location, () => editor.selectRange(diagnostic)),
      createElement('span', {}, createElement('strong', {}, diagnostic.severity), ` ${diagnostic.message}`),
    ),
  );
  getElement('diagnostics').replaceChildren(...items);
}
