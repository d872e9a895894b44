// DOM helpers. None of them parses HTML, so a string is always displayed as text.

/** @param {string} id */
export const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const getSelect = (id) => /** @type {HTMLSelectElement} */ (getElement(id));

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string | null)[]} children null is skipped
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child !== null));
  return element;
}

/** @type {(label: string, onclick: () => void) => HTMLButtonElement} */
export const createLinkButton = (label, onclick) =>
  createElement('button', { type: 'button', className: 'link', onclick }, label);

/**
 * Does nothing if `text` is unchanged, so that a live region does not announce it again.
 * @type {(element: HTMLElement, text: string) => void}
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/** @type {(count: number, noun: string) => string} */
export const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
