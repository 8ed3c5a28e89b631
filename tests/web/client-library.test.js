// Loads the TypeScript client as plain ES modules into a page on the server's origin.
import assert from "node:assert/strict";
import { test } from "node:test";

import { startServer } from "../server.js";
import { openPlayground, serveClientLibrary } from "./fixture.js";

test("the client library queries, calls the page and resumes its session", async (t) => {
  const token = "a/b=";
  const server = await startServer("--token", token);
  t.after(server.stop);
  const { page } = await openPlayground(t, { url: server.url });
  await serveClientLibrary(page);
  await page.exposeFunction("restart", () => server.terminate().then(server.start));

  const actual = await page.evaluate(async (token) => {
    const { Client } = await import("/library/index.js");
    const client = new Client(location.origin, { token });
    const { X: bigInteger } = await client.query("X is N + 1", { N: 2n ** 64n }).first();
    await using session = client.session();
    await session.provideFunction("double", 2, (number) => 2 * number);
    const doubles = [];
    for await (const { X } of session.query("between(1, 3, N), double(N, X)")) {
      if (doubles.push(X) === 1) await globalThis.restart();
    }
    const anonymousClient = new Client(location.origin, { retryMs: 0 });
    const errorCodes = await Promise.all(
      [anonymousClient, anonymousClient.session()].map((connection) =>
        connection
          .query("true")
          .all()
          .catch((error) => error.code),
      ),
    );
    return { bigInteger, doubles, errorCodes };
  }, token);

  assert.deepEqual(actual, {
    bigInteger: 2n ** 64n + 1n,
    doubles: [2, 4, 6],
    errorCodes: ["unauthorized", "connection_failed"],
  });
});
