// Per-test servers, and a TCP proxy that injects connection failures.
import { EventEmitter, once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createConnection, createServer } from "node:net";
import { test } from "node:test";

import { Client } from "resolvent";

import { startServer as spawnServer } from "../../server.js";

export async function startServer(context, ...options) {
  const server = await spawnServer(...options);
  context.after(server.stop);
  return server;
}

/**
 * `dropNext(direction, pattern)` discards the next "request" or "reply" chunk that contains
 * `pattern`, and closes its connection.
 */
export async function startProxy(context, server) {
  let dropRule;
  const proxy = {
    dropCount: 0,
    dropNext: (direction, pattern = "") => (dropRule = { direction, pattern }),
  };
  const forward = (direction, source, target) => {
    source.on("error", () => undefined).on("close", () => target.end());
    source.on("data", (data) => {
      if (dropRule?.direction !== direction || !data.includes(dropRule.pattern))
        return target.write(data);
      dropRule = undefined;
      proxy.dropCount++;
      source.destroy();
      target.destroy();
    });
  };
  // Emits "closeFrame" with the code of each WebSocket close frame that a client sends.
  proxy.events = new EventEmitter();
  const emitCloseFrame = (data) => {
    const isCloseFrame = data[0] === 0x88 && data.length >= 8;
    if (isCloseFrame) proxy.events.emit("closeFrame", data.readUInt16BE(2) ^ data.readUInt16BE(6));
  };
  const connectionPairs = [];
  // Closes each WebSocket with code 1001 in both directions, as a reloading proxy does.
  proxy.sendGoingAway = () => {
    for (const [client, upstream] of connectionPairs.splice(0)) {
      upstream.end(Buffer.from([0x88, 0x82, 0, 0, 0, 0, 0x03, 0xe9]));
      client.end(Buffer.from([0x88, 0x02, 0x03, 0xe9]));
    }
  };
  const listener = createServer((client) => {
    const upstream = createConnection(server.port, "127.0.0.1");
    connectionPairs.push([client, upstream]);
    client.on("data", emitCloseFrame);
    forward("request", client, upstream);
    forward("reply", upstream, client);
  }).listen(0, "127.0.0.1");
  await once(listener, "listening");
  context.after(() => void listener.close());
  proxy.url = `http://127.0.0.1:${listener.address().port}`;
  return proxy;
}

/** Returns an HTTP server on loopback, with the extra properties `url` and `connectionCount`. */
export async function startMockServer(context, handleRequest) {
  const server = createHttpServer(handleRequest).listen(0, "127.0.0.1");
  await once(server, "listening");
  server.url = `http://127.0.0.1:${server.address().port}`;
  server.connectionCount = 0;
  server.on("connection", () => server.connectionCount++);
  context.after(() => server.close().closeAllConnections());
  return server;
}

export function openSession(context, url, options) {
  const session = new Client(url, options).session();
  context.after(() => session.close());
  return session;
}

/** Runs `body` twice: `connect(url, options)` returns a client first, and then a session. */
export function testEachTransport(name, body) {
  test(`${name}, over REST`, (context) => body(context, (...args) => new Client(...args)));
  test(`${name}, in a session`, (context) =>
    body(context, (...args) => openSession(context, ...args)));
}

export const collectValues = (query) => Array.fromAsync(query, ({ X }) => X);

export const rangeFromOne = (length) => Array.from({ length }, (_, index) => index + 1);
