'use strict';

// One browser and one page for the tests, because a page load compiles the WebAssembly module.

const assert = require('node:assert/strict');
const { after, test } = require('node:test');
const { PlaygroundPage, launchBrowser } = require('./playground_page');

let browser;
let sharedPlayground;

after(() => browser?.close());

/**
 * Defines a test that also fails on a console error, a policy violation or a network request.
 * With `pageOptions`, the test has a page of its own.
 */
function testPage(name, runTest, pageOptions) {
  test(name, async () => {
    browser ??= await launchBrowser();
    const playground = pageOptions
      ? await PlaygroundPage.open(browser, pageOptions)
      : (sharedPlayground ??= await PlaygroundPage.open(browser));
    try {
      await playground.page.locator('#verdict-tab').dispatchEvent('click');
      await runTest(playground, playground.page);
    } finally {
      if (pageOptions) await playground.page.context().close();
      assert.deepEqual(playground.errors.splice(0), []);
    }
  });
}

module.exports = { testPage };
