// Highlights rule files with the TextMate grammar of the VS Code extension.

import { StreamLanguage } from '@codemirror/language';
import { createJavaScriptRegexEngine } from '@shikijs/engine-javascript';
import { INITIAL, Registry } from '@shikijs/vscode-textmate';
import grammarSource from '../../../editors/vscode/gatelang.tmLanguage.json' with { type: 'json' };

/** @import {IGrammar, IRawGrammar, IToken} from '@shikijs/vscode-textmate' */

/** Some of the grammar's patterns take quadratic time, so a longer line is not highlighted. */
const MAX_LINE_LENGTH = 2000;

/** The CodeMirror tag for each prefix of a TextMate scope. The first match applies. */
const SCOPE_TAGS = Object.entries({
  comment: 'comment',
  string: 'string',
  'constant.character': 'string',
  constant: 'literal',
  'keyword.operator': 'operator',
  keyword: 'keyword',
  storage: 'keyword',
  'entity.name.function': 'variableName.function',
  entity: 'typeName',
  support: 'typeName',
  'variable.other.property': 'propertyName',
  variable: 'literal',
});

const engine = createJavaScriptRegexEngine();
const registry = new Registry({
  onigLib: { createOnigScanner: engine.createScanner, createOnigString: engine.createString },
  loadGrammar: () => /** @type {IRawGrammar} */ (/** @type {unknown} */ (grammarSource)),
});
const grammar = /** @type {IGrammar} */ (registry.loadGrammar(grammarSource.scopeName));

export const ruleLanguage = StreamLanguage.define({
  startState: () => ({ ruleStack: INITIAL, tokens: /** @type {IToken[]} */ ([]) }),
  copyState: (state) => ({ ...state }),
  token(stream, state) {
    if (stream.sol()) {
      if (stream.string.length > MAX_LINE_LENGTH) state.tokens = [];
      else Object.assign(state, grammar.tokenizeLine(stream.string, state.ruleStack));
    }
    const token = state.tokens.find(({ endIndex }) => endIndex > stream.pos);
    stream.pos = Math.min(token?.endIndex ?? Infinity, stream.string.length);
    return SCOPE_TAGS.find(([prefix]) => token?.scopes.at(-1)?.startsWith(prefix))?.[1] ?? null;
  },
  languageData: { commentTokens: { line: '#' } },
});
