'use strict';

/** @type {(seconds: number, signal?: AbortSignal) => Promise<void>} */
const sleepUnlessAborted = (seconds, signal) =>
  new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', wake);
      resolve();
    };
    const timer = setTimeout(wake, signal?.aborted ? 0 : seconds * 1000);
    signal?.addEventListener('abort', wake);
  });

module.exports = { sleepUnlessAborted };
