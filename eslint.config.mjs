import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['build*/', 'dist/', '**/.venv/'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['tooling/playground/page/**'], languageOptions: { globals: { ...globals.browser, EXAMPLES: 'readonly' } } },
];
