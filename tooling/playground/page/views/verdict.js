// The outcome, the findings, the released value and the feedback for the model.

import { createElement, createLinkButton, formatCount, getElement, setText } from '../dom.js';
import { Editor } from '../editor/editor.js';

/** @import {Outcome} from 'gatelang' */
/** @import {Failure, LocatedFinding, Verdict} from '../types.js' */

/** @type {Record<Outcome, {title: string, tone: string, summary: string, valueHeading?: string}>} */
const OUTCOMES = {
  accepted: { title: 'Accepted', tone: 'success', summary: 'The answer needs no repair.' },
  repaired: { title: 'Repaired', tone: 'info', summary: 'The answer is released with these repairs.' },
  fallback: {
    title: 'Fallback',
    tone: 'warning',
    summary: 'The answer failed, so the guard’s “on failure” applies.',
    valueHeading: 'Fallback value',
  },
  escalated: {
    title: 'Escalated',
    tone: 'warning',
    summary: 'A person must approve the answer.',
    valueHeading: 'Value to approve',
  },
  rejected: { title: 'Rejected', tone: 'error', summary: 'Nothing is released.' },
};

/** @type {(tone: string, title: string, summary: string) => void} */
function renderBanner(tone, title, summary) {
  getElement('banner').className = `banner ${tone}`;
  setText(getElement('outcome'), title);
  setText(getElement('summary'), summary);
}

export class VerdictView {
  #valueViewer = new Editor('value', 'Value');
  #rulesEditor;
  #answerEditor;

  /**
   * @param {Editor} rulesEditor
   * @param {Editor} answerEditor
   */
  constructor(rulesEditor, answerEditor) {
    this.#rulesEditor = rulesEditor;
    this.#answerEditor = answerEditor;
  }

  /** @param {LocatedFinding} finding */
  #createFindingItem({ number, severity, action, path, message, gate, code, answerRange, ruleLine, importedLocation }) {
    const details = createElement(
      'p',
      { className: 'details' },
      createElement('span', {}, `${gate} · ${code}`),
      answerRange && createLinkButton('Show in answer', () => this.#answerEditor.selectRange(answerRange)),
      ruleLine === null ? null : createLinkButton(`Show line ${ruleLine}`, () => this.#rulesEditor.selectLine(ruleLine)),
      importedLocation && createElement('span', {}, importedLocation),
    );
    return createElement(
      'li',
      { className: severity },
      createElement('span', { className: 'badge' }, String(number)),
      createElement('p', {}, createElement('strong', {}, action), ' ', createElement('code', {}, path)),
      createElement('p', {}, message),
      details,
    );
  }

  /** @param {Verdict | Failure} evaluation */
  render(evaluation) {
    getElement('verdict').hidden = !('result' in evaluation);
    if (!('result' in evaluation)) return renderBanner('neutral', evaluation.title, evaluation.message);

    const { result, findings } = evaluation;
    const { title, tone, summary, valueHeading = 'Released value' } = OUTCOMES[result.outcome];
    const omittedCount = result.findings_omitted ?? 0;
    const count = formatCount(findings.length + omittedCount, 'finding');
    renderBanner(tone, title, `${count}${omittedCount > 0 ? `, ${omittedCount} not listed` : ''}. ${summary}`);
    getElement('findings').replaceChildren(...findings.map((finding) => this.#createFindingItem(finding)));
    getElement('value-section').hidden = result.outcome === 'rejected';
    setText(getElement('value-heading'), valueHeading);
    this.#valueViewer.showValue(result.value);
    getElement('feedback-section').hidden = result.feedback === null;
    setText(getElement('feedback'), result.feedback ?? '');
  }
}
