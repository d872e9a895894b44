'use strict';

// Retakes docs/playground.png from the page that scripts/build-playground built.

const path = require('node:path');
const { PlaygroundPage, ROOT_DIRECTORY, launchBrowser } = require('./playground_page');

async function takeScreenshot() {
  // Greyscale antialiasing scales better, and makes a smaller file.
  const browser = await launchBrowser(['--disable-lcd-text']);
  try {
    const { page } = await PlaygroundPage.open(browser, { viewport: { width: 1400, height: 872 } });
    await page.screenshot({ path: path.join(ROOT_DIRECTORY, 'docs', 'playground.png') });
  } finally {
    await browser.close();
  }
}

takeScreenshot();
