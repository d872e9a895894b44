// Describes the forms in a result. A formula has its inputs' names and types; their labels and options are in the value.

/** @import {Json, ReleasedFormula, Result} from 'gatelang' */

/**
 * @typedef {object} FormInput
 * @property {string} name
 * @property {ReleasedFormula['inputs'][string]} type
 * @property {boolean} isFormField false for a field of a record type, and then `record` is empty
 * @property {Record<string, any>} record the model's description of the input
 *
 * @typedef {object} FormOutput
 * @property {ReleasedFormula} formula
 * @property {Record<string, any>} record the record that contains the formula
 *
 * @typedef {object} Form
 * @property {string} title
 * @property {FormInput[]} inputs
 * @property {FormOutput[]} outputs
 */

/**
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
const isRecord = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

/**
 * Returns the records of `value` that enclose `path`, innermost first.
 * @type {(value: Json, path: string) => Record<string, any>[]}
 */
function getEnclosingRecords(value, path) {
  const records = [];
  /** @type {any} */
  let node = value;
  for (const [, key, subscript] of path.matchAll(/\.([^.[]+)|\[(\d+|"(?:[^"\\]|\\.)*")\]/g)) {
    if (isRecord(node)) records.unshift(node);
    node = node?.[key ?? subscript.replace(/^"|"$/g, '')];
  }
  return records;
}

/**
 * Finds the list of `over LIST by KEY`: the nearest one whose records have the names of the inputs under one key.
 * @param {Record<string, any>[]} enclosingRecords
 * @param {string[]} names
 */
function findInputList(enclosingRecords, names) {
  for (const owner of enclosingRecords) {
    for (const list of Object.values(owner)) {
      if (!Array.isArray(list) || list.length === 0 || !list.every(isRecord)) continue;
      if (enclosingRecords.some((record) => list.includes(record))) continue;
      const key = Object.keys(list[0]).find((candidate) => list.every((record) => names.includes(record[candidate])));
      if (key !== undefined) return { owner, list, key };
    }
  }
  return null;
}

/**
 * Returns one form for each list of inputs, with the formulas that read it.
 * @type {(result: Result) => Form[]}
 */
export function describeForms(result) {
  /** @type {Map<unknown, Form>} */
  const forms = new Map();
  for (const formula of Object.values(result.formulas)) {
    const records = getEnclosingRecords(result.value, formula.path);
    const names = Object.keys(formula.inputs);
    const source = findInputList(records, names);
    const inputs = (source?.list.map((record) => record[source.key]) ?? names).map((name, index) => ({
      name,
      type: formula.inputs[name],
      isFormField: source !== null,
      record: source?.list[index] ?? {},
    }));
    const title = [source?.owner.name, source?.owner.title].find((text) => typeof text === 'string') ?? '';
    const formKey = source?.list ?? JSON.stringify(formula.inputs);
    /** @type {Form} */
    const form = forms.get(formKey) ?? { title, inputs, outputs: [] };
    form.outputs.push({ formula, record: records[0] ?? {} });
    forms.set(formKey, form);
  }
  return [...forms.values()];
}
