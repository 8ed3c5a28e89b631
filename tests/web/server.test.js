import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";

import { startServer } from "../server.js";
import { openPlayground, server } from "./fixture.js";

test("the files are served unmodified, with a strict Content Security Policy", async () => {
  const sources = {
    "/": "clients/web/index.html",
    "/playground/examples/queens.pl": "clients/web/playground/examples/queens.pl",
    "/openapi.json": "protocol/openapi.json",
  };
  for (const [path, source] of Object.entries(sources)) {
    const response = await fetch(server.url + path);
    assert.equal(
      await response.text(),
      await readFile(new URL(`../../${source}`, import.meta.url), "utf8"),
    );
    assert.match(
      response.headers.get("Content-Security-Policy"),
      /^default-src 'none'; script-src 'self';/,
    );
  }
  const getStatus = async (path, method) => (await fetch(server.url + path, { method })).status;
  assert.equal(await getStatus("/", "HEAD"), 200);
  assert.equal(await getStatus("/", "POST"), 405);
  assert.equal(await getStatus("/playground/missing.js"), 404);
});

test("a server with a token", async (t) => {
  // Most of these characters are not allowed in a WebSocket subprotocol name.
  const token = 'a/b+c=,"(%41)';
  const tokenServer = await startServer("--token", token);
  t.after(tokenServer.stop);
  const app = await openPlayground(t, { url: tokenServer.url });
  const { page } = app;
  const enterToken = async (text) => {
    await page.fill("#token", text);
    await page.keyboard.press("Enter");
  };

  await t.test("serves only the playground without the token", async () => {
    for (const path of ["/openapi.json", "/v1/theories", "/playgrounds"]) {
      assert.equal((await fetch(tokenServer.url + path)).status, 401, path);
    }
  });

  await t.test("prompts until the token is valid, and then stores it", async () => {
    await page.click("#run");
    await page.waitForSelector("dialog[open]");
    assert.equal(await app.press("Escape"), "Not connected");
    await page.click("#run");
    await enterToken("wrong");
    await page.waitForSelector("dialog[open] #token-rejected");
    await enterToken(` ${token} `);
    assert.equal(await app.waitUntilIdle(), "4 solutions");
    await app.navigate(tokenServer.url);
    assert.equal(await app.run("", "natural(N)"), "10 solutions so far");
  });

  await t.test("is reported as unreachable after it stops", async () => {
    await tokenServer.stop();
    assert.equal(await app.press("Control+;"), "Not connected after 10 solutions");
    assert.equal(await app.press("Control+Enter"), "Not connected");
    assert.equal(await page.textContent("#errors"), "The server cannot be reached.");
  });
});
