// The lifetime of a page's session: resuming after a disconnect, and ending on unload.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";

import { startProxy, startServer } from "../clients/typescript/servers.js";
import { openPlayground, serveClientLibrary } from "./fixture.js";

/** Reloads the page, and returns the close code that the page sent on unload. */
async function getUnloadCloseCode(app, proxy) {
  const closeFrame = once(proxy.events, "closeFrame", { signal: AbortSignal.timeout(60_000) });
  await app.navigate(proxy.url);
  return (await closeFrame)[0];
}

test("the playground's session", async (t) => {
  const server = await startServer(t);
  const proxy = await startProxy(t, server);
  const app = await openPlayground(t, { url: proxy.url });
  const { page } = app;
  const expectedValues = Array.from({ length: 12 }, (_, index) => String(index + 1));

  await t.test("resumes after close code 1001", async () => {
    assert.equal(await app.run("", "between(1, 12, X)"), "10 solutions so far");
    proxy.sendGoingAway();
    assert.equal(await app.press("Control+;"), "12 solutions");
    assert.deepEqual(await app.getValues(), expectedValues);
  });

  await t.test("sends a lost request again", async () => {
    await app.run("", "between(1, 12, X)");
    proxy.dropNext("request");
    assert.equal(await app.press("Control+;"), "12 solutions");
    assert.deepEqual([await app.getValues(), proxy.dropCount], [expectedValues, 1]);
  });

  for (const [failure, injectFailure] of [
    ["a disconnect", proxy.sendGoingAway],
    ["a server crash", () => server.stop().then(server.start)],
  ]) {
    await t.test(`repeats no solution or output after ${failure} during a request`, async () => {
      await app.fillEditors("", "between(1, 3, X), write(X), (X = 2 -> sleep(1) ; true)");
      await page.keyboard.press("Control+Enter");
      await page.waitForSelector("#output:has-text('12')");
      await injectFailure();
      assert.equal(await app.waitUntilIdle(), "3 solutions");
      assert.deepEqual(await app.getValues(), ["1", "2", "3"]);
      assert.equal(await page.textContent("#output"), "123");
    });
  }

  await t.test("ends when the page unloads", async () => {
    assert.equal(await app.run("", "repeat"), "10 solutions so far");
    assert.equal(await getUnloadCloseCode(app, proxy), 1000);
  });

  await t.test("ends on unload if the client library opened it", async () => {
    await serveClientLibrary(page);
    await page.evaluate(async () => {
      const { Client } = await import("/library/index.js");
      await new Client(location.origin).session().query("true").holds();
    });
    assert.equal(await getUnloadCloseCode(app, proxy), 1000);
  });
});
