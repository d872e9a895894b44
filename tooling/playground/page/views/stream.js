// Feeds the answer to a stream in timed chunks, and displays the partial value, retractions and an abort.

import { GatelangError, stringify } from 'gatelang';
import { createElement, getElement, setText } from '../dom.js';
import { Editor } from '../editor/editor.js';
import { dimUnsentText } from '../editor/highlights.js';

/** @import {Patch, Stream} from 'gatelang' */
/** @import {GuardCall} from '../types.js' */

const CHUNK_INTERVAL_MS = 60;
/** How long the partial value of an aborted stream stays visible before `finish` retracts it. */
const ABORT_DELAY_MS = 1200;
/** About one token. A long answer has longer chunks, so that it has at most MAX_CHUNK_COUNT. */
const MIN_CHUNK_LENGTH = 4;
const MAX_CHUNK_COUNT = 150;
const MAX_RETRACTION_COUNT = 100;

export class StreamView {
  #viewer = new Editor('partial-value', 'Checked partial value');
  #progress = /** @type {HTMLProgressElement} */ (getElement('stream-progress'));
  #log = getElement('stream-log');
  #answerEditor;
  #timer = 0;

  /** @param {Editor} answerEditor */
  constructor(answerEditor) {
    this.#answerEditor = answerEditor;
  }

  get isRunning() {
    return this.#timer !== 0;
  }

  /** @type {(tone: string, title: string, message: string) => void} */
  #logEvent(tone, title, message) {
    this.#log.append(createElement('p', { className: tone }, createElement('strong', {}, title), ` ${message}`));
  }

  /** @type {(stream: Stream, patches: readonly Patch[]) => void} */
  #renderPatches(stream, patches) {
    this.#viewer.showValue(stream.value);
    for (const { op, path, value } of patches) {
      if ((op !== 'replace' && op !== 'remove') || this.#log.childElementCount >= MAX_RETRACTION_COUNT) continue;
      const replacement = op === 'replace' && (typeof value !== 'object' || value === null) ? stringify(value) : null;
      const change = op === 'remove' ? 'is removed' : `is replaced${replacement ? ` with ${replacement}` : ''}`;
      this.#logEvent('warning', 'Retracted', `${path || 'the whole value'} ${change}`);
    }
  }

  /** @type {(stream: Stream, sentCount: number, characterCount: number) => void} */
  #abortStream(stream, sentCount, characterCount) {
    const position = `after ${sentCount} of ${characterCount} characters`;
    this.#logEvent('error', 'Aborted', `${position}, at the ${stream.abortGate} gate: ${stream.abortCode}`);
    this.#startTimer(() => this.#finishStream(stream), ABORT_DELAY_MS);
  }

  /** @param {Stream} stream */
  #finishStream(stream) {
    const { outcome, ok } = stream.finish();
    this.#renderPatches(stream, stream.patches);
    this.#logEvent(ok ? 'success' : 'error', 'Finished', `with the outcome ${outcome}`);
    this.#clearTimer();
  }

  /** @type {(runStep: () => void, intervalMs: number) => void} */
  #startTimer(runStep, intervalMs) {
    window.clearInterval(this.#timer);
    this.#timer = window.setInterval(() => {
      try {
        runStep();
      } catch (error) {
        this.#clearTimer();
        if (!(error instanceof GatelangError)) throw error;
        this.#logEvent('error', 'Failed', error.message);
      }
    }, intervalMs);
  }

  #clearTimer() {
    window.clearInterval(this.#timer);
    this.#timer = 0;
    setText(getElement('stream-button'), 'Stream');
  }

  /** @param {GuardCall | null} call */
  start(call) {
    if (call === null) return this.#logEvent('error', 'Cannot stream', 'until the problem above is fixed');
    const stream = call.guard.stream(call.options);
    const characters = [...this.#answerEditor.text];
    const chunkLength = Math.max(MIN_CHUNK_LENGTH, Math.ceil(characters.length / MAX_CHUNK_COUNT));
    let sentCount = 0;
    let sentOffset = 0;
    const feedChunk = () => {
      const chunk = characters.slice(sentCount, sentCount + chunkLength).join('');
      sentCount = Math.min(sentCount + chunkLength, characters.length);
      sentOffset += chunk.length;
      dimUnsentText(this.#answerEditor.view, sentOffset);
      this.#progress.value = sentCount / Math.max(characters.length, 1);
      this.#renderPatches(stream, stream.feed(chunk));
      if (stream.shouldAbort) this.#abortStream(stream, sentCount, characters.length);
      else if (sentCount === characters.length) this.#finishStream(stream);
    };
    this.#progress.value = 0;
    this.#viewer.showValue(stream.value);
    dimUnsentText(this.#answerEditor.view, 0);
    getElement('stream-output').hidden = false;
    setText(getElement('stream-button'), 'Stop');
    this.#startTimer(feedChunk, CHUNK_INTERVAL_MS);
  }

  stop() {
    this.#clearTimer();
    this.#logEvent('neutral', 'Stopped', 'before the result');
  }

  reset() {
    this.#clearTimer();
    this.#log.replaceChildren();
    getElement('stream-output').hidden = true;
    dimUnsentText(this.#answerEditor.view, Infinity);
  }
}
