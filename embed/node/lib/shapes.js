'use strict';

// A shape selects the members of the host's data that are converted. It mirrors api/src/internal/given_shape.hpp.

/**
 * @typedef {object} Shape
 * @property {Map<string, Shape | null>} fields The shapes of known members. A member with null is left out.
 * @property {Shape | null} otherMembers Null if other members are not read. If an object then lacks one of `fields`,
 *   its other keys are passed with the value null, so that the guard can report a misspelt key.
 * @property {Shape} elements
 * @property {Map<string, Member>} members For pack.js: the fields, with their positions in the addon's shape.
 * @property {Member[]} memberCache For pack.js: the last member at each position of an object.
 * @property {number} listCount For pack.js: how many lists of this shape it has written without `rowWriter`.
 * @property {import('./row_writers').RowWriter | null | undefined} rowWriter Undefined until it is generated.
 * @property {(value: any) => string | undefined} [findError] Returns the reason if an object or function is invalid.
 */

/**
 * @typedef {object} Member
 * @property {string} key
 * @property {number} fieldIndex -1 if the key is not a declared field
 * @property {Shape | null} shape
 */

/**
 * Creates a shape. Without `otherMembers` or `elements`, the shape itself applies to those.
 * @param {Record<string, Shape | null>} fields
 * @param {Partial<Shape>} overrides
 */
function createShape(fields = {}, overrides = {}) {
  /** @type {any} */
  const shape = {
    fields: new Map(Object.entries(fields)),
    otherMembers: null,
    elements: null,
    findError: undefined,
    members: new Map(),
    memberCache: [],
    listCount: 0,
    rowWriter: undefined,
  };
  return /** @type {Shape} */ (Object.assign(shape, { otherMembers: shape, elements: shape }, overrides));
}

/** Selects every member at every depth. */
const COMPLETE = createShape();

/**
 * Returns the root shape.
 * @param {string} json from the addon's `getGivenShapes`
 */
function parseShapes(json) {
  /** @type {{fields: [string, number][], otherMembers: number | null, elements: number}[]} */
  const nodes = JSON.parse(json);
  const shapes = nodes.map(() => createShape());
  /** @param {number} index */
  const getShape = (index) => shapes[index] ?? COMPLETE;
  for (const [index, { fields, otherMembers, elements }] of nodes.entries()) {
    const shape = shapes[index];
    for (const [fieldIndex, [key, shapeIndex]] of fields.entries()) {
      shape.fields.set(key, getShape(shapeIndex));
      shape.members.set(key, { key, fieldIndex, shape: getShape(shapeIndex) });
    }
    shape.otherMembers = otherMembers === null ? null : getShape(otherMembers);
    shape.elements = getShape(elements);
  }
  return shapes[0];
}

module.exports = { COMPLETE, createShape, parseShapes };
