// A CodeMirror editor. Tab has no binding, so it always moves the focus.

import { defaultKeymap, history, historyKeymap, isolateHistory } from '@codemirror/commands';
import { jsonLanguage } from '@codemirror/lang-json';
import { bracketMatching, forceParsing } from '@codemirror/language';
import { Annotation, Compartment, EditorState } from '@codemirror/state';
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from '@codemirror/view';
import { HugeNumber, stringify } from 'gatelang';
import { getElement } from '../dom.js';
import { highlightExtension } from './highlights.js';
import { ruleLanguage } from './rule_language.js';
import { editorTheme } from './theme.js';

/** @import {TextRange} from '../types.js' */

const LANGUAGES = { rules: [ruleLanguage, lineNumbers(), bracketMatching()], json: jsonLanguage, text: [] };

const SCROLL_MARGIN_PX = 48;
const INITIAL_PARSE_LENGTH = 4000;
const INITIAL_PARSE_TIMEOUT_MS = 2000;

const languageCompartment = new Compartment();
/** Marks a change that the user did not make. */
const loadAnnotation = Annotation.define();

/** @param {unknown} value */
function formatJson(value) {
  const { rawJSON } = /** @type {JSON & {rawJSON(text: string): object}} */ (JSON);
  /** @type {(this: Record<string, unknown>, key: string) => unknown} */
  function keepDigits(key) {
    // The replacer's second argument is the result of `toJSON`, which is a string for a HugeNumber.
    const member = this[key];
    return typeof member === 'bigint' || member instanceof HugeNumber ? rawJSON(stringify(member)) : member;
  }
  return JSON.stringify(value, keepDigits, 2);
}

export class Editor {
  /**
   * @param {string} hostId
   * @param {string} label the accessible name
   * @param {object} options
   * @param {keyof typeof LANGUAGES} [options.language]
   * @param {string} [options.placeholderText]
   * @param {() => void} [options.onEdit] without it, the editor is read-only
   */
  constructor(hostId, label, { language = 'json', placeholderText, onEdit } = {}) {
    // In a shadow root, CodeMirror constructs its style sheet. Elsewhere it inserts a <style>, which the policy forbids.
    const root = getElement(hostId).attachShadow({ mode: 'open' });
    const editListener = EditorView.updateListener.of(({ transactions }) => {
      const edits = transactions.filter((transaction) => !transaction.annotation(loadAnnotation));
      if (edits.some(({ docChanged }) => docChanged)) onEdit?.();
    });
    const extensions = [
      editorTheme,
      highlightSpecialChars(),
      languageCompartment.of(LANGUAGES[language]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      placeholderText === undefined ? [] : placeholder(placeholderText),
      onEdit === undefined
        ? [EditorState.readOnly.of(true), EditorView.editable.of(false)]
        : [history(), keymap.of([...defaultKeymap, ...historyKeymap]), highlightExtension, editListener],
    ];
    this.view = new EditorView({ root, parent: root, extensions });
  }

  /** Immutable, so its identity shows whether the text has changed. */
  get source() {
    return this.view.state.doc;
  }

  get text() {
    return this.source.toString();
  }

  /** @param {keyof typeof LANGUAGES} language */
  setLanguage(language) {
    if (languageCompartment.get(this.view.state) === LANGUAGES[language]) return;
    this.view.dispatch({ effects: languageCompartment.reconfigure(LANGUAGES[language]) });
  }

  /**
   * Replaces the text, and does not call `onEdit`.
   * @param {string} text
   */
  loadText(text) {
    if (text === this.text) return;
    const changes = { from: 0, to: this.source.length, insert: text };
    const annotations = [loadAnnotation.of(true), isolateHistory.of('full')];
    this.view.dispatch({ changes, selection: { anchor: 0 }, annotations });
    this.view.scrollDOM.scrollTop = 0;
    // By default CodeMirror defers slow parsing, so the first frame would have no highlighting.
    forceParsing(this.view, Math.min(this.source.length, INITIAL_PARSE_LENGTH), INITIAL_PARSE_TIMEOUT_MS);
  }

  /**
   * Displays a string as it is, and any other value as indented JSON.
   * @param {unknown} value
   */
  showValue(value) {
    this.setLanguage(typeof value === 'string' ? 'text' : 'json');
    this.loadText(typeof value === 'string' ? value : formatJson(value));
  }

  /**
   * Replaces the text as an edit, and keeps the cursor on its line.
   * @param {string} text
   */
  editText(text) {
    const { state } = this.view;
    const insert = state.toText(text);
    const lineNumber = Math.min(state.doc.lineAt(state.selection.main.head).number, insert.lines);
    this.view.dispatch({
      changes: { from: 0, to: state.doc.length, insert },
      selection: { anchor: insert.line(lineNumber).to },
      annotations: isolateHistory.of('full'),
    });
  }

  /** @param {TextRange} range */
  selectRange({ from, to }) {
    // The text may have become shorter since `range` was computed.
    const [anchor, head] = [from, to].map((offset) => Math.min(offset, this.source.length));
    this.view.focus();
    const effects = EditorView.scrollIntoView(anchor, { yMargin: SCROLL_MARGIN_PX });
    this.view.dispatch({ selection: { anchor, head }, effects });
  }

  /**
   * Scrolls the editor to `offset`. Unlike `scrollIntoView`, it does not scroll the page.
   * @param {number} offset
   */
  revealOffset(offset) {
    this.view.requestMeasure({
      read: (view) => {
        const position = Math.min(offset, view.state.doc.length);
        const bottom = view.coordsAtPos(position)?.bottom;
        return bottom === undefined ? view.lineBlockAt(position).bottom : bottom - view.documentTop;
      },
      write: (bottom, { scrollDOM }) => {
        const isHidden = bottom + SCROLL_MARGIN_PX / 2 > scrollDOM.clientHeight;
        scrollDOM.scrollTop = isHidden ? bottom - scrollDOM.clientHeight / 2 : 0;
      },
    });
  }

  /** @param {number} lineNumber */
  selectLine(lineNumber) {
    this.selectRange(this.source.line(Math.min(lineNumber, this.source.lines)));
  }
}
