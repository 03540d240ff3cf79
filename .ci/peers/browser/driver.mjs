// Drives Chromium for a test. Each line of stdin is a JSON array: the name of a profile, a command
// and its arguments. Each gets one line on stdout, with `value` or `error`.
//
// A profile has its own cookies and one page. Selectors are Playwright's.

import { createInterface } from "node:readline";

import axe from "axe-core";
import { chromium } from "playwright-core";

const SIZES = { desktop: { width: 1280, height: 800 }, phone: { width: 360, height: 740 } };

const browser = await chromium.launch({
  executablePath: process.env.SYMBOLON_TEST_CHROMIUM,
  // The browser would otherwise look up its maker's hosts.
  args: ["--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"],
});
const profiles = new Map();

async function profile(name) {
  if (!profiles.has(name)) {
    const page = await browser.newPage({ viewport: SIZES.desktop, reducedMotion: "reduce" });
    page.setDefaultTimeout(60_000);
    const faults = [];
    page.on("pageerror", (error) => faults.push(`script: ${error.message}`));
    page.on("dialog", (dialog) => faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on("console", (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
    page.on("request", (request) => {
      const isElsewhere = new URL(request.url()).origin !== new URL(page.url()).origin;
      if (isElsewhere && !request.isNavigationRequest()) faults.push(`loaded from elsewhere: ${request.url()}`);
    });
    profiles.set(name, { page, faults });
  }
  return profiles.get(name);
}

async function accessibilityFaults(page) {
  const { violations } = await page.evaluate("axe.run({ preload: false, resultTypes: ['violations'] })");
  return violations.flatMap(({ id, impact, nodes }) => nodes.map((node) => `axe ${id} (${impact}): ${node.html}`));
}

const commands = {
  open: async ({ page }, url) => (await page.goto(url)).status(),
  url: ({ page }) => page.url(),
  click: ({ page }, selector) => page.click(selector),
  fill: ({ page }, selector, text) => page.fill(selector, text),
  select: ({ page }, selector, label) => page.selectOption(selector, { label }),
  press: ({ page }, key) => page.keyboard.press(key),
  text: ({ page }, selector) => page.locator(selector).first().innerText(),
  count: ({ page }, selector) => page.locator(selector).count(),
  wait: ({ page }, selector) => page.locator(selector).first().waitFor(),
  evaluate: ({ page }, expression) => page.evaluate(expression),
  block: ({ page }, pattern) => page.route(pattern, () => {}).then(() => null),

  async download({ page }, selector, path) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.click(selector)]);
    await download.saveAs(path);
  },

  // Clicks in this profile and another at the same moment.
  async race({ page }, other, selector) {
    await Promise.all([page, (await profile(other)).page].map((each) => each.click(selector)));
  },

  // All that is wrong with the page: light on a desktop, and dark on a phone.
  async audit({ page, faults }) {
    await page.waitForLoadState();
    await page.evaluate(axe.source);
    for (const [size, colorScheme] of [["phone", "dark"], ["desktop", "light"]]) {
      await page.setViewportSize(SIZES[size]);
      await page.emulateMedia({ colorScheme });
      const found = await accessibilityFaults(page);
      if (await page.evaluate("document.documentElement.scrollWidth > innerWidth")) found.push("it scrolls sideways");
      faults.push(...found.map((fault) => `${size}, ${colorScheme}: ${fault}`));
    }
    return faults.splice(0);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [name, command, ...args] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ value: (await commands[command](await profile(name), ...args)) ?? null }));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
}
await browser.close();
