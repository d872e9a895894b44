// Keeps the page's state in the URL, and loads the state of a link.

import { getElement } from './dom.js';
import { LinkError, decodeFragment, encodeFragment } from './share_link.js';

/** @import {PageState} from './types.js' */

/** Safari throws after 100 changes of the history in 30 seconds. */
const SAVE_DELAY_MS = 400;

/** @type {(text: string, severity?: 'info' | 'error') => void} */
function showNotice(text, severity = 'info') {
  Object.assign(getElement('notice'), { textContent: text, className: `notice ${severity}` });
}

export class AddressBar {
  #getState;
  #loadState;
  #saveTimer = 0;
  /** Compression is asynchronous, so reads and writes of the URL are serialized. */
  #queue = Promise.resolve();

  /**
   * @param {() => PageState} getState
   * @param {(state: PageState) => void} loadState
   */
  constructor(getState, loadState) {
    this.#getState = getState;
    this.#loadState = loadState;
    window.addEventListener('hashchange', () => this.loadLink());
    getElement('share').addEventListener('click', () => this.#copyLink());
  }

  /**
   * Runs `task` after the earlier tasks, and displays its LinkError.
   * @param {() => Promise<void>} task
   */
  #enqueueTask(task) {
    window.clearTimeout(this.#saveTimer);
    this.#queue = this.#queue.then(task).catch((error) => {
      if (error instanceof LinkError) showNotice(error.message, 'error');
      else reportError(error);
    });
    return this.#queue;
  }

  /** @param {PageState} state */
  async #writeFragment(state) {
    let fragment = '#';
    try {
      fragment = await encodeFragment(state);
    } finally {
      // If `state` is too large, the URL must not keep an earlier state.
      history.replaceState(null, '', fragment);
    }
  }

  /** Loads the state in the URL, if it has one. */
  loadLink() {
    const fragment = location.hash;
    return this.#enqueueTask(async () => {
      showNotice('');
      if (fragment !== '') this.#loadState(await decodeFragment(fragment));
    });
  }

  scheduleSave() {
    window.clearTimeout(this.#saveTimer);
    this.#saveTimer = window.setTimeout(() => {
      this.#enqueueTask(async () => {
        await this.#writeFragment(this.#getState());
        showNotice('');
      });
    }, SAVE_DELAY_MS);
  }

  /** Saves the current state as a history entry, which the browser's Back button restores. */
  pushHistoryEntry() {
    const state = this.#getState();
    this.#enqueueTask(async () => {
      await this.#writeFragment(state);
      history.pushState(null, '', '#');
    });
  }

  #copyLink() {
    this.#enqueueTask(async () => {
      await this.#writeFragment(this.#getState());
      try {
        await navigator.clipboard.writeText(location.href);
        showNotice('Link copied. It contains the rules, the answer and the given data.');
      } catch {
        showNotice('The clipboard is not available. Copy the link from the address bar.');
      }
    });
  }
}
