// Renders the forms of a result, and evaluates their formulas on each keystroke.

import { createElement, getElement, setText } from '../dom.js';
import { describeForms } from '../form_model.js';
import { createControl, formatHint, formatValue, getControlText, getInputJson, isRequired } from './form_controls.js';

/** @import {Result} from 'gatelang' */
/** @import {Form, FormInput, FormOutput} from '../form_model.js' */

/** @type {(record: Record<string, any>, name: string) => string} */
const getLabel = ({ label }, name) => (typeof label === 'string' && label.trim() !== '' ? label : name);

/** @type {(input: FormInput, control: HTMLElement) => HTMLElement} */
function createInputField(input, control) {
  const hint = formatHint(input);
  const caption = createElement('span', {}, getLabel(input.record, input.name));
  if (hint !== '') caption.append(' ', createElement('small', {}, hint));
  return createElement('label', { className: 'form-field' }, caption, control);
}

/** @type {(element: HTMLElement, output: FormOutput, inputsJson: string, isIncomplete: boolean) => void} */
function renderOutput(element, { formula, record }, inputsJson, isIncomplete) {
  const evaluation = formula.tryEvaluate(inputsJson);
  if (evaluation.ok) {
    element.className = '';
    setText(element, formatValue(evaluation.value) + (typeof record.unit === 'string' ? ` ${record.unit}` : ''));
  } else {
    element.className = isIncomplete ? 'neutral' : 'error';
    setText(element, evaluation.message);
  }
}

export class FormView {
  /** @type {Map<string, string>} The user's entries, which are kept when an edit renders the form again. */
  #entries = new Map();

  clearEntries() {
    this.#entries.clear();
  }

  /** @type {(form: Form, formIndex: number) => HTMLElement} */
  #createForm({ title, inputs, outputs }, formIndex) {
    const controls = inputs.map((input) => {
      const key = `${formIndex} ${input.type} ${input.name}`;
      const control = createControl(input, this.#entries.get(key));
      control.addEventListener('input', () => this.#entries.set(key, getControlText(control)));
      return control;
    });
    const outputElements = outputs.map(() => createElement('output'));
    const evaluateOutputs = () => {
      const jsonTexts = inputs.map((input, index) => getInputJson(input, getControlText(controls[index])));
      const isIncomplete = inputs.some((input, index) => isRequired(input) && jsonTexts[index] === null);
      const members = jsonTexts.flatMap((json, index) => (json ? `${JSON.stringify(inputs[index].name)}:${json}` : []));
      const inputsJson = `{${members.join(',')}}`;
      outputs.forEach((output, index) => renderOutput(outputElements[index], output, inputsJson, isIncomplete));
    };
    evaluateOutputs();

    const inputFields = inputs.map((input, index) => createInputField(input, controls[index]));
    const outputFields = outputs.map(({ formula, record }, index) =>
      createElement(
        'label',
        { className: 'form-field', title: formula.text },
        createElement('span', {}, getLabel(record, formula.name)),
        outputElements[index],
      ),
    );
    return createElement(
      'fieldset',
      { oninput: evaluateOutputs },
      title ? createElement('legend', {}, title) : null,
      createElement('div', { className: 'form-inputs' }, ...inputFields),
      createElement('div', { className: 'form-outputs' }, ...outputFields),
    );
  }

  /** @param {Result | null} result */
  render(result) {
    const forms = result === null ? [] : describeForms(result);
    getElement('form-section').hidden = forms.length === 0;
    getElement('forms').replaceChildren(...forms.map((form, index) => this.#createForm(form, index)));
  }
}
