// Connects the editors to the views: each change compiles the rules, checks the answer and renders the result.

import { RuleError, format } from 'gatelang';
import { AddressBar } from './address_bar.js';
import { checkAnswer } from './checking.js';
import { RULE_FILE_NAME, compileRules } from './compilation.js';
import { getElement, getSelect } from './dom.js';
import { Editor } from './editor/editor.js';
import { highlightAnswerFindings, highlightRuleFindings } from './editor/highlights.js';
import { renderDiagnostics } from './views/diagnostics.js';
import { ExampleMenu } from './views/example_menu.js';
import { FormView } from './views/form.js';
import { SchemaView } from './views/schema.js';
import { StreamView } from './views/stream.js';
import { initializeTabs, selectTab } from './views/tabs.js';
import { VerdictView } from './views/verdict.js';

/** @import {Failure, PageState, Verdict} from './types.js' */

const UPDATE_DELAY_MS = 120;

/** @type {Failure} */
const SQL_FAILURE = {
  title: 'This example needs SQL',
  message: 'The WebAssembly build has no SQL. The command and the native C++, C, Python and Node libraries can run it.',
};

class Application {
  #rules = new Editor('rules', 'Rules', { language: 'rules', onEdit: () => this.#scheduleUpdate() });
  #answer = new Editor('answer', 'Model’s answer', { onEdit: () => this.#scheduleUpdate() });
  #given = new Editor('given', 'Given data', {
    placeholderText: 'JSON with a key for each `given` that the rules declare',
    onEdit: () => this.#scheduleUpdate(),
  });
  #guardSelect = getSelect('guard');
  #targetSelect = getSelect('target');
  #verdictView = new VerdictView(this.#rules, this.#answer);
  #formView = new FormView();
  #schemaView = new SchemaView();
  #streamView = new StreamView(this.#answer);
  #exampleMenu = new ExampleMenu((change) => this.#loadExample(change));
  #addressBar = new AddressBar(
    () => this.#getState(),
    (state) => this.#loadState(state),
  );
  /** @type {ReturnType<typeof compileRules> | null} */
  #compilation = null;
  /** @type {Verdict | null} */
  #verdict = null;
  /** It outlives a compile error, during which the menu of guards is empty. */
  #guardName = '';
  #updateTimer = 0;

  async start() {
    initializeTabs();
    this.#guardSelect.addEventListener('change', () => {
      this.#guardName = this.#guardSelect.value;
      this.#scheduleUpdate();
    });
    this.#targetSelect.addEventListener('change', () => {
      this.#schemaView.render(this.#verdict, this.#targetSelect.value);
      this.#addressBar.scheduleSave();
    });
    getElement('format').addEventListener('click', () => this.#formatRules());
    getElement('rules').addEventListener('keydown', (event) => {
      if (event.code !== 'KeyF' || !event.shiftKey || !event.altKey) return;
      event.preventDefault();
      this.#formatRules();
    });
    getElement('stream-button').addEventListener('click', () => this.#toggleStream());
    const notices = /** @type {HTMLDialogElement} */ (getElement('notices'));
    getElement('show-notices').addEventListener('click', () => notices.showModal());
    getElement('close-notices').addEventListener('click', () => notices.close());

    await this.#addressBar.loadLink();
    if (this.#compilation === null) this.#loadState({ ...this.#getState(), ...this.#exampleMenu.getInitialState() });
  }

  /** @returns {PageState} */
  #getState() {
    return {
      rules: this.#rules.text,
      answer: this.#answer.text,
      given: this.#given.text,
      guard: this.#guardName,
      target: this.#targetSelect.value,
    };
  }

  /** @param {PageState} state */
  #loadState(state) {
    this.#rules.loadText(state.rules);
    this.#answer.loadText(state.answer);
    this.#given.loadText(state.given);
    this.#guardName = state.guard;
    this.#targetSelect.value = state.target;
    this.#targetSelect.selectedIndex = Math.max(this.#targetSelect.selectedIndex, 0);
    this.#formView.clearEntries();
    getElement('format-status').replaceChildren();
    this.#updateViews();
    const { answerRange, ruleLine } = this.#verdict?.findings[0] ?? {};
    if (answerRange) this.#answer.revealOffset(answerRange.from);
    if (ruleLine) this.#rules.revealOffset(this.#rules.source.line(ruleLine).from);
  }

  /** @param {Partial<PageState>} change */
  #loadExample(change) {
    const state = this.#getState();
    if (!this.#exampleMenu.isUnedited(state)) this.#addressBar.pushHistoryEntry();
    this.#loadState({ ...state, ...change });
    this.#addressBar.scheduleSave();
  }

  #scheduleUpdate() {
    getElement('format-status').replaceChildren();
    this.#streamView.reset();
    window.clearTimeout(this.#updateTimer);
    this.#updateTimer = window.setTimeout(() => this.#updateViews(), UPDATE_DELAY_MS);
    this.#addressBar.scheduleSave();
  }

  /** @returns {Verdict | Failure} */
  #evaluateInputs() {
    if (this.#compilation?.source !== this.#rules.source) {
      this.#compilation = compileRules(this.#rules.source);
      renderDiagnostics(this.#rules, this.#compilation.diagnostics);
    }
    const { rules, diagnostics } = this.#compilation;
    const names = rules?.guardNames ?? [];
    const name = names.includes(this.#guardName) ? this.#guardName : names[0];
    this.#guardSelect.replaceChildren(...names.map((item) => new Option(item, item, false, item === name)));
    getElement('guard-field').hidden = names.length < 2;

    if (rules === null) {
      if (this.#exampleMenu.findExample(this.#rules.text)?.needsSql) return SQL_FAILURE;
      return { title: 'The rules do not compile', message: `${diagnostics[0].location}: ${diagnostics[0].message}` };
    }
    if (name === undefined)
      return { title: 'No guard', message: 'Declare one, such as: guard reply v1 { output text }' };
    const given = this.#given.text;
    return checkAnswer({ guard: rules.guard(name), options: given.trim() === '' ? {} : { given } }, this.#answer.text);
  }

  #updateViews() {
    window.clearTimeout(this.#updateTimer);
    this.#streamView.reset();
    const evaluation = this.#evaluateInputs();
    const verdict = 'result' in evaluation ? evaluation : null;
    this.#verdict = verdict;
    this.#answer.setLanguage(verdict?.guard.isFreeText ? 'text' : 'json');
    highlightAnswerFindings(this.#answer.view, verdict?.findings ?? []);
    highlightRuleFindings(this.#rules.view, verdict?.findings ?? []);
    this.#exampleMenu.render(this.#getState());
    this.#verdictView.render(evaluation);
    this.#formView.render(verdict?.result ?? null);
    this.#schemaView.render(verdict, this.#targetSelect.value);
  }

  #formatRules() {
    const status = getElement('format-status');
    try {
      const formatted = format(this.#rules.text, { name: RULE_FILE_NAME });
      const isChanged = formatted !== this.#rules.text;
      if (isChanged) this.#rules.editText(formatted);
      status.textContent = isChanged ? 'Formatted' : 'Already formatted';
    } catch (error) {
      if (!(error instanceof RuleError)) throw error;
      status.textContent = 'Fix the syntax error first';
    }
  }

  #toggleStream() {
    if (this.#streamView.isRunning) return this.#streamView.stop();
    this.#updateViews();
    selectTab(getElement('stream-tab'));
    getElement('stream-panel').scrollIntoView({ block: 'nearest' });
    this.#streamView.start(this.#verdict);
  }
}

export function startApplication() {
  getElement('workspace').hidden = false;
  return new Application().start();
}
