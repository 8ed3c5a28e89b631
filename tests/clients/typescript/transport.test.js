// The HTTP transport of Node.js: proxy settings and timeouts.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { promisify } from "node:util";

import { Client } from "resolvent";

import { isLoopback } from "../../../clients/typescript/dist/node-http.js";
import { startMockServer, startServer } from "./servers.js";

test("loopback requests bypass the proxy under NODE_USE_ENV_PROXY", async (context) => {
  const { port } = await startServer(context);
  const proxy = await startMockServer(context, (_, response) => response.writeHead(403).end());
  const program = `
    import { Client } from "resolvent";
    for (const host of ["127.0.0.1", "localhost"]) {
      const client = new Client("http://" + host + ":${port}", { retryMs: 0 });
      await using session = client.session();
      console.log(await client.query("true").holds(), await session.query("true").holds());
    }`;
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ["--input-type=module", "--eval", program],
    { cwd: import.meta.dirname, env: { NODE_USE_ENV_PROXY: "1", HTTP_PROXY: proxy.url } },
  );
  assert.deepEqual([stdout, proxy.connectionCount], ["true true\ntrue true\n", 0]);
});

test("loopback hosts are recognized", () => {
  const names = ["LOCALHOST", "localhost.", "api.localhost"];
  for (const host of [...names, "127.9.9.9", "127.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"]) {
    assert(isLoopback(`http://${host}:8080`), host);
  }
  for (const host of [
    "example.com",
    "localhost.example.com",
    "127.0.0.1.example",
    "[2001:db8::1]",
  ]) {
    assert(!isLoopback(`http://${host}:8080`), host);
  }
});

for (const timeoutMs of [600_000, 2 ** 31]) {
  test(`a query with timeoutMs ${timeoutMs} is sent once, and may exceed 300 s`, async (context) => {
    const server = await startMockServer(context);
    // The built-in fetch has a 300 s timeout that mock timers do not advance.
    const fetchMock = context.mock.method(globalThis, "fetch");
    context.mock.timers.enable({ apis: ["setTimeout"] });
    const result = new Client(server.url, { retryMs: 0 }).query("true", {}, { timeoutMs }).holds();
    const [, response] = await once(server, "request");
    context.mock.timers.tick(590_000);
    await setImmediate();
    response.end('{"solutions":[{"bindings":{}}],"status":"done","output":"","warnings":[]}');
    assert.deepEqual(
      [await result, server.connectionCount, fetchMock.mock.callCount()],
      [true, 1, 0],
    );
  });
}
