// Loads the application, or reports why this browser cannot run it.

import { getElement } from './dom.js';

try {
  const { startApplication } = await import('./application.js');
  await startApplication();
  getElement('loading').hidden = true;
} catch (error) {
  const message = 'The playground cannot start. It needs a current browser with WebAssembly.';
  getElement('loading').textContent = `${message} ${error}`;
  throw error;
}
