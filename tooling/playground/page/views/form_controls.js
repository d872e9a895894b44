// The HTML control for each type of input. The formula, not the control, converts and validates the text.

import { stringify } from 'gatelang';
import { createElement } from '../dom.js';

/** @import {FormInput} from '../form_model.js' */

/** @type {Partial<Record<FormInput['type'], Partial<HTMLInputElement>>>} */
const INPUT_PROPERTIES = {
  date: { type: 'date' },
  time: { type: 'time' },
  datetime: { placeholder: '2030-01-31T09:00:00Z' },
  any: { placeholder: 'JSON' },
};

/** @param {unknown} value */
export const formatValue = (value) => (typeof value === 'string' ? value : stringify(value));

/** @param {unknown} value */
const isPresent = (value) => (value ?? '') !== '';

/** @param {string} text */
function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** @param {FormInput} input */
export const isRequired = ({ record }) => record.optional !== true && !isPresent(record.default);

/** @type {(input: FormInput) => unknown[] | null} */
function getOptions({ type, record }) {
  // Options do not restrict a date or a date-time.
  const hasOptions = Array.isArray(record.options) && record.options.length > 0;
  if (hasOptions && type !== 'date' && type !== 'datetime') return record.options;
  // A checkbox cannot be left empty.
  return type === 'bool' && record.optional === true && !isPresent(record.default) ? [true, false] : null;
}

/** @param {any} option a scalar, or a record with a `value` */
function createOption(option) {
  const value = formatValue(option?.value ?? option);
  return new Option(isPresent(option?.label) ? formatValue(option.label) : value, value);
}

/** @param {FormInput} input */
export function formatHint({ record }) {
  const boundKeys = ['min', 'max'].filter((key) => isPresent(record[key]));
  const hints = boundKeys.map((key) => `${key} ${formatValue(record[key])}`);
  return [...(record.optional === true ? ['optional'] : []), ...hints].join(', ');
}

/**
 * @param {FormInput} input
 * @param {string | undefined} entry what the user entered before the form was last rendered
 * @returns {HTMLInputElement | HTMLSelectElement}
 */
export function createControl(input, entry) {
  const { type, record } = input;
  const defaultText = isPresent(record.default) ? formatValue(record.default) : '';
  const text = entry ?? defaultText;
  const options = getOptions(input);
  if (options !== null) {
    const emptyOption = record.optional === true && defaultText === '' ? new Option('', '') : null;
    const select = createElement('select', {}, emptyOption, ...options.map(createOption));
    select.value = text;
    // A default may have another spelling than its option, in which case the formula applies it to an empty input.
    if (select.selectedIndex < 0 && defaultText !== '') select.prepend(new Option(defaultText, '', false, true));
    select.selectedIndex = Math.max(select.selectedIndex, 0);
    return select;
  }
  if (type === 'bool') return createElement('input', { type: 'checkbox', checked: text === 'true' || text === 'on' });
  // A phone's decimal keyboard may have no minus sign.
  const isUnsigned = (type === 'number' || type === 'int') && isPresent(record.min) && record.min >= 0;
  return createElement('input', {
    autocomplete: 'off',
    inputMode: isUnsigned ? 'decimal' : 'text',
    required: isRequired(input),
    ...INPUT_PROPERTIES[type],
    ...(defaultText === '' ? {} : { placeholder: defaultText }),
    value: text,
  });
}

/** @param {HTMLInputElement | HTMLSelectElement} control */
export const getControlText = (control) =>
  control instanceof HTMLInputElement && control.type === 'checkbox' ? String(control.checked) : control.value;

/**
 * Returns the JSON to pass to a formula for `text`, or null to omit the input. It is text, so no digit is rounded.
 * @type {(input: FormInput, text: string) => string | null}
 */
export function getInputJson(input, text) {
  const isText = input.type === 'text' || input.type === 'string';
  if (text === '') return isText && isRequired(input) ? '""' : null;
  // A formula converts the text of a form's field, but not of a record type's.
  return !isText && !input.isFormField && isJson(text) ? text : JSON.stringify(text);
}
