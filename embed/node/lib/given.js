'use strict';

// Converts the host's `given` data. Only the members that the rules read are converted.

const { GivenError } = require('./errors');
const { NativeObject, getHandle } = require('./handles');
const { toJsonText, isText } = require('./json');
const { native } = require('./native');
const { pack } = require('./pack');
const { parseShapes } = require('./shapes');

/** @import {Handle} from './native' */
/** @import {Shape} from './shapes' */
/** @typedef {{json: string, root: Shape, handle: Handle}} GivenShapes */

class Given extends NativeObject {}

/**
 * For each Given that was prepared from an object: that object, and the shapes that selected the members to copy.
 * @type {WeakMap<Given, {original: unknown, shapesJson: string}>}
 */
const partialCopies = new WeakMap();

/** @type {(message: string) => Error} */
const makeGivenError = (message) => new GivenError(message);

/** @type {(nativeShapes: [Handle, string]) => GivenShapes} */
const parseGivenShapes = ([handle, json]) => ({ json, root: parseShapes(json), handle });

/**
 * Returns `given`, or the object that it was prepared from if `shapes` select other members than were copied.
 * @type {(given: unknown, shapes: GivenShapes) => unknown}
 */
function resolveGiven(given, shapes) {
  const copy = given instanceof Given ? partialCopies.get(given) : undefined;
  return copy === undefined || copy.shapesJson === shapes.json ? given : copy.original;
}

/**
 * Returns undefined, a handle or JSON text, for data that cannot be packed.
 * @type {(data: unknown, shapes: GivenShapes) => unknown}
 */
function convertUnpackableGiven(data, shapes) {
  const given = resolveGiven(data, shapes);
  if (given === undefined) return undefined;
  return given instanceof Given ? getHandle(given) : toJsonText(given, 'given', makeGivenError, shapes.root);
}

/** @type {(data: unknown, shapes: GivenShapes) => unknown} */
function convertGiven(data, shapes) {
  const packed = typeof data === 'object' ? pack(data, shapes.root) : undefined;
  if (packed === undefined) return convertUnpackableGiven(data, shapes);
  return native.unpackGiven(packed.text, shapes.handle, packed.getOverflowCells());
}

/** @type {(guardHandle: Handle, given: unknown, shapes: GivenShapes) => Given} */
function prepareGiven(guardHandle, given, shapes) {
  const data = resolveGiven(given, shapes);
  const prepared = new Given(native.prepareGiven(guardHandle, convertGiven(data, shapes)));
  const copy = data instanceof Given ? partialCopies.get(data) : { original: data, shapesJson: shapes.json };
  if (copy?.original !== undefined && !isText(copy.original)) partialCopies.set(prepared, copy);
  return prepared;
}

module.exports = { Given, convertGiven, convertUnpackableGiven, parseGivenShapes, prepareGiven };
