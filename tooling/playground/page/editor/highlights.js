// Decorations for findings, and for the part of an answer that a stream has not received.

import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, EditorView, WidgetType } from '@codemirror/view';
import { createElement } from '../dom.js';

/** @import {Range, StateEffectType} from '@codemirror/state' */
/** @import {DecorationSet} from '@codemirror/view' */
/** @import {LocatedFinding} from '../types.js' */

/** A finding's number. It is generated content, so it is not copied with the text. */
class Badge extends WidgetType {
  /** @param {LocatedFinding} finding */
  constructor(finding) {
    super();
    this.finding = finding;
  }

  toDOM() {
    const { severity, message, number } = this.finding;
    const badge = createElement('span', { className: `finding-badge ${severity}`, title: message, ariaHidden: 'true' });
    badge.dataset.number = String(number);
    return badge;
  }
}

function defineLayer() {
  /** @type {StateEffectType<DecorationSet>} */
  const effectType = StateEffect.define();
  const field = StateField.define({
    create: () => Decoration.none,
    update: (decorations, { effects, changes }) =>
      effects.find((effect) => effect.is(effectType))?.value ?? decorations.map(changes),
    // An outer decoration is not split at the boundaries of syntax tokens.
    provide: (self) => EditorView.outerDecorations.from(self),
  });
  /** @type {(view: EditorView, ranges: Range<Decoration>[]) => void} */
  const setRanges = (view, ranges) => view.dispatch({ effects: effectType.of(Decoration.set(ranges, true)) });
  return { field, setRanges };
}

const findingLayer = defineLayer();
const streamLayer = defineLayer();

export const highlightExtension = [findingLayer.field, streamLayer.field];

/** @type {(finding: LocatedFinding, offset: number) => Range<Decoration>} */
const createBadge = (finding, offset) => Decoration.widget({ widget: new Badge(finding), side: 1 }).range(offset);

/** @type {(view: EditorView, findings: LocatedFinding[]) => void} */
export function highlightAnswerFindings(view, findings) {
  // Findings with the same range share one mark, because nested marks would add up their backgrounds.
  const marks = new Map();
  const badges = [];
  for (const finding of findings) {
    if (finding.answerRange === null) continue;
    const { from, to } = finding.answerRange;
    badges.push(createBadge(finding, to));
    const key = `${from}-${to}`;
    if (from === to || (marks.has(key) && finding.severity !== 'error')) continue;
    const attributes = { class: `finding-mark ${finding.severity}`, title: finding.message };
    marks.set(key, Decoration.mark({ attributes }).range(from, to));
  }
  findingLayer.setRanges(view, [...marks.values(), ...badges]);
}

/** @type {(view: EditorView, findings: LocatedFinding[]) => void} */
export function highlightRuleFindings(view, findings) {
  const ranges = findings.flatMap((finding) => {
    if (finding.ruleLine === null) return [];
    const { from, to } = view.state.doc.line(finding.ruleLine);
    return [Decoration.line({ class: `finding-line ${finding.severity}` }).range(from), createBadge(finding, to)];
  });
  findingLayer.setRanges(view, ranges);
}

/**
 * Dims the text from `offset` on. Infinity removes the decoration.
 * @type {(view: EditorView, offset: number) => void}
 */
export function dimUnsentText(view, offset) {
  const { length } = view.state.doc;
  streamLayer.setRanges(view, offset < length ? [Decoration.mark({ class: 'unsent' }).range(offset, length)] : []);
}
