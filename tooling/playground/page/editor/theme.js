// The editors' styles. Their colours are the page's custom properties, so they follow its light and dark schemes.

import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { EditorView } from '@codemirror/view';
import { tags } from '@lezer/highlight';

const tokenStyle = HighlightStyle.define([
  { tag: tags.comment, color: 'var(--muted)' },
  { tag: tags.keyword, color: 'var(--syntax-keyword)' },
  { tag: tags.string, color: 'var(--syntax-string)' },
  { tag: [tags.literal, tags.null], color: 'var(--syntax-literal)' },
  { tag: tags.typeName, color: 'var(--syntax-type)' },
  { tag: tags.function(tags.variableName), color: 'var(--syntax-function)' },
]);

const layoutStyle = EditorView.theme({
  '&': { flex: '1', minWidth: '0', maxHeight: 'inherit', fontSize: 'var(--code-size)' },
  '&.cm-focused': { outline: '2px solid var(--accent)', outlineOffset: '-2px' },
  '.cm-scroller': { fontFamily: 'var(--code-font)', lineHeight: '1.6' },
  '.cm-content': { padding: '8px 0', caretColor: 'var(--text)' },
  '.cm-line': { padding: '0 12px' },
  '.cm-gutters': { background: 'none', color: 'var(--muted)', border: 'none' },
  '.cm-lineNumbers .cm-gutterElement': { padding: '0 2px 0 10px' },
  '.cm-placeholder': { color: 'var(--muted)' },
  '.cm-tooltip': { background: 'var(--surface)', border: '1px solid var(--border)', maxWidth: '80vw' },
  '.error': { '--tone': 'var(--error)' },
  '.warning': { '--tone': 'var(--warning)' },
  '.info': { '--tone': 'var(--info)' },
  '.finding-line': { background: 'color-mix(in srgb, var(--tone) 11%, transparent)' },
  '.finding-mark': {
    background: 'color-mix(in srgb, var(--tone) 13%, transparent)',
    borderBottom: '2px solid var(--tone)',
  },
  '.finding-badge::before': {
    content: 'attr(data-number)',
    display: 'inline-block',
    margin: '0 3px',
    padding: '0 5px',
    borderRadius: '8px',
    background: 'var(--tone)',
    color: 'var(--surface)',
    font: '700 11px/16px var(--text-font)',
  },
  '.finding-line .finding-badge': { marginLeft: '4px' },
  '.unsent': { opacity: '0.3' },
});

export const editorTheme = [layoutStyle, syntaxHighlighting(tokenStyle)];
