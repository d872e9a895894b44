// The menus of examples and of their saved answers. What they select is derived from the editors' text.

import { getElement, getSelect } from '../dom.js';

/** @import {Example, PageState} from '../types.js' */

const INITIAL_EXAMPLE = 'triage';

/** @param {string} label */
const createPlaceholderOption = (label) => Object.assign(new Option(label, ''), { disabled: true, hidden: true });

/** @type {(example: Example, answer?: Example['answers'][number]) => Partial<PageState>} */
const getExampleState = ({ rules, given, answers }, answer = answers[0]) => ({
  rules,
  given,
  answer: answer.content,
  guard: '',
});

export class ExampleMenu {
  #exampleSelect = getSelect('example');
  #answerSelect = getSelect('saved-answer');
  /** @type {Example | undefined} Its saved answers stay in the menu while its rules are edited. */
  #example;

  /** @param {(change: Partial<PageState>) => void} onSelect */
  constructor(onSelect) {
    const options = EXAMPLES.map(({ name, needsSql }) => new Option(needsSql ? `${name} (needs SQL)` : name, name));
    this.#exampleSelect.replaceChildren(...options, createPlaceholderOption('edited rules'));
    this.#exampleSelect.addEventListener('change', () =>
      onSelect(getExampleState(EXAMPLES[this.#exampleSelect.selectedIndex])),
    );
    this.#answerSelect.addEventListener('change', () =>
      onSelect({ answer: this.#example?.answers[this.#answerSelect.selectedIndex].content }),
    );
  }

  /** Returns an example with a repaired answer, so that the first view has findings. */
  getInitialState() {
    const example = EXAMPLES.find(({ name }) => name === INITIAL_EXAMPLE) ?? EXAMPLES[0];
    const answer = example.answers.find(({ outcome }) => outcome === 'repaired');
    return getExampleState(example, answer);
  }

  /** @param {string} rules */
  findExample(rules) {
    return EXAMPLES.find((example) => example.rules === rules);
  }

  /** @param {PageState} state */
  isUnedited({ rules, answer, given }) {
    const example = this.findExample(rules);
    return example?.given === given && example.answers.some(({ content }) => content === answer);
  }

  /** @param {PageState} state */
  render({ rules, answer }) {
    const example = this.findExample(rules);
    this.#exampleSelect.value = example?.name ?? '';
    if (example !== undefined && example !== this.#example) {
      this.#example = example;
      const options = example.answers.map(({ note, content }) => new Option(note, content));
      this.#answerSelect.replaceChildren(...options, createPlaceholderOption('edited answer'));
    }
    this.#answerSelect.value = answer;
    if (this.#answerSelect.selectedIndex < 0) this.#answerSelect.value = '';
    getElement('saved-answer-field').hidden = this.#example === undefined;
  }
}
