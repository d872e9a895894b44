'use strict';

// Drives the built page from its file: URL.

const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { gzipSync } = require('node:zlib');
const { chromium } = require('playwright-core');

const ROOT_DIRECTORY = path.join(__dirname, '..', '..', '..');
const PAGE_URL = pathToFileURL(path.join(ROOT_DIRECTORY, 'build', 'playground', 'index.html')).href;
const DESKTOP_VIEWPORT = { width: 1280, height: 800 };
const TIMEOUT_MS = 20_000;

const launchBrowser = (args = []) =>
  chromium.launch({ executablePath: execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim(), args });

const encodeJson = (json) => `#v1=${gzipSync(json).toString('base64url')}`;

const encodeState = (state) =>
  encodeJson(JSON.stringify({ rules: '', answer: '', given: '', guard: '', target: 'json-schema', ...state }));

/** Repeats `assertion` until it passes, or rethrows its error after the timeout. */
async function retryAssertion(assertion) {
  const deadline = Date.now() + TIMEOUT_MS;
  for (;;) {
    try {
      return await assertion();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await new Promise((resolve) => setTimeout(resolve, 40));
    }
  }
}

class PlaygroundPage {
  /** Console errors, uncaught exceptions, policy violations, dialogs, and requests for anything but the page. */
  errors = [];

  static async open(browser, { url = PAGE_URL, ...options } = {}) {
    const context = await browser.newContext({
      viewport: DESKTOP_VIEWPORT,
      offline: true,
      permissions: ['clipboard-read', 'clipboard-write'],
      ...options,
    });
    const playground = new PlaygroundPage(await context.newPage());
    await playground.page.addInitScript(() =>
      globalThis.addEventListener('securitypolicyviolation', (event) => console.error(event.violatedDirective)),
    );
    await playground.page.goto(url);
    await playground.page.locator('#loading').waitFor({ state: 'hidden' });
    return playground;
  }

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(TIMEOUT_MS);
    page.on('pageerror', (error) => this.errors.push(error.stack));
    page.on('console', (message) => ['error', 'warning'].includes(message.type()) && this.errors.push(message.text()));
    page.on('dialog', (dialog) => this.errors.push(`dialog: ${dialog.message()}`));
    page.on('request', (request) => request.url().split('#')[0] === PAGE_URL || this.errors.push(request.url()));
  }

  /** Opens a link without reloading the page, and returns once the page has handled it. */
  async openFragment(fragment) {
    await this.page.evaluate(async (hash) => {
      const { document, history, HashChangeEvent, MutationObserver } = globalThis;
      const options = { childList: true };
      const observeChange = (id) =>
        new Promise((resolve) => new MutationObserver(resolve).observe(document.getElementById(id), options));
      // Loading a state clears this element, and a failure writes the notice.
      document.getElementById('format-status').textContent = 'loading';
      document.getElementById('notice').textContent = '';
      const handled = Promise.race([observeChange('format-status'), observeChange('notice')]);
      history.replaceState(null, '', hash);
      globalThis.dispatchEvent(new HashChangeEvent('hashchange'));
      await handled;
    }, fragment);
  }

  loadState(state) {
    return this.openFragment(encodeState(state));
  }

  async selectExample(name, answerIndex = 0) {
    await this.page.locator('#example').selectOption(name);
    await this.page.locator('#saved-answer').selectOption({ index: answerIndex });
  }

  /** Replaces an editor's text by pasting. */
  async enterText(id, text) {
    await this.page.locator(`#${id} .cm-content`).focus();
    await this.page.keyboard.press('Control+a');
    await this.page.evaluate((pasted) => navigator.clipboard.writeText(pasted), text);
    await this.page.keyboard.press('Control+v');
  }

  getTexts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  async getEditorText(id) {
    return (await this.getTexts(`#${id} .cm-line`)).join('\n');
  }

  /** `expected` has a string or a pattern for each element that `selector` matches. */
  expectTexts(selector, ...expected) {
    return retryAssertion(async () => {
      const texts = await this.getTexts(selector);
      const matches = (text, index) => expected[index] instanceof RegExp && expected[index].test(text);
      assert.deepEqual(
        texts.map((text, index) => (matches(text, index) ? expected[index] : text)),
        expected,
      );
    });
  }

  expectJson(id, expected) {
    return retryAssertion(async () => assert.deepEqual(JSON.parse(await this.getEditorText(id)), expected));
  }

  /** Returns the id or else the name of the focused element, which may be in a shadow root. */
  getFocusedName() {
    return this.page.evaluate(() => {
      const element = globalThis.document.activeElement.shadowRoot?.activeElement ?? globalThis.document.activeElement;
      return element.id || element.ariaLabel || element.textContent;
    });
  }

  getSelectedText() {
    return this.page.evaluate(() => globalThis.getSelection().toString());
  }
}

module.exports = { PAGE_URL, PlaygroundPage, ROOT_DIRECTORY, encodeJson, encodeState, launchBrowser, retryAssertion };
