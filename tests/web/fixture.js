// One server and one headless Chromium, whose paths are in RESOLVENT_EXECUTABLE and CHROMIUM.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import { fileURLToPath } from "node:url";

import { chromium } from "playwright-core";

import { startServer } from "../server.js";

const { CHROMIUM } = process.env;

export const server = await startServer();
const browser = await chromium.launch({
  executablePath: CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => Promise.all([browser.close(), server.stop()]));

/** A page object for the playground. */
class Playground {
  constructor(page) {
    this.page = page;
  }

  async navigate(url) {
    await this.page.goto(url);
    await this.#waitForStatus("main:not([inert])");
    return this;
  }

  /** Returns the status text once `selector` matches. Polls, as Playwright's waiting is slower. */
  #waitForStatus(selector) {
    return this.page.evaluate(async (expectedSelector) => {
      const deadline = performance.now() + 60_000;
      while (!document.querySelector(expectedSelector)) {
        if (performance.now() > deadline)
          throw new Error(`timed out waiting for ${expectedSelector}`);
        await new Promise((resolve) => setTimeout(resolve, 5));
      }
      return document.querySelector("#status").textContent;
    }, selector);
  }

  waitUntilIdle() {
    return this.#waitForStatus('#results[aria-busy="false"]');
  }

  /** Presses `key`, and returns the status text once the server has responded. */
  async press(key, pressCount = 1) {
    for (let count = 0; count < pressCount; count++) await this.page.keyboard.press(key);
    return this.waitUntilIdle();
  }

  async fillEditors(program, goal) {
    await this.page.fill("#program", program);
    await this.page.fill("#goal", goal);
  }

  async run(program, goal) {
    await this.fillEditors(program, goal);
    return this.press("Control+Enter");
  }

  getTexts(selector) {
    return this.page.locator(selector).allTextContents();
  }

  getValues() {
    return this.getTexts("#solutions > tbody > tr:first-child > td");
  }
}

/** Serves the compiled TypeScript client to `page` under /library/. */
export async function serveClientLibrary(page) {
  const distDirectory = fileURLToPath(new URL("../../clients/typescript/dist", import.meta.url));
  await page.route("**/library/*", (route) =>
    route.fulfill({ path: `${distDirectory}/${route.request().url().split("/").at(-1)}` }),
  );
}

export async function openTab(context, url = server.url) {
  return new Playground(await context.newPage()).navigate(url);
}

/**
 * Opens the playground in a new browser context. The test fails if a script throws, violates the
 * Content Security Policy, or sends a request to another origin.
 */
export async function openPlayground(test, { url = server.url, ...options } = {}) {
  const context = await browser.newContext(options);
  const violations = [];
  context.setDefaultTimeout(60_000);
  context.on("weberror", (failure) => violations.push(failure.error().stack));
  context.on(
    "console",
    (line) => /Policy|Trusted/.test(line.text()) && violations.push(line.text()),
  );
  context.on(
    "request",
    (request) => request.url().startsWith(url) || violations.push(request.url()),
  );
  test.after(async () => {
    await context.close();
    assert.deepEqual(violations, []);
  });
  return openTab(context, url);
}
