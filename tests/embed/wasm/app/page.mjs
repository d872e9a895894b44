import { runChecks } from './checks.mjs';

globalThis.document.querySelector('output').textContent = JSON.stringify(runChecks());
