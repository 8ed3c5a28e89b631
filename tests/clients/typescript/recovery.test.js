import assert from "node:assert/strict";
import { test } from "node:test";

import {
  openSession,
  startProxy,
  startServer,
  testEachTransport,
  rangeFromOne,
  collectValues,
} from "./servers.js";

const startProxiedServer = async (context) => startProxy(context, await startServer(context));

for (const direction of ["request", "reply"]) {
  testEachTransport(
    `a lost ${direction} neither skips nor repeats a solution`,
    async (context, connect) => {
      const proxy = await startProxiedServer(context);
      const actual = [];
      for await (const { X } of connect(proxy.url).query(
        "between(1, 40, X)",
        {},
        { pageSize: 10 },
      )) {
        if (actual.push(X) % 10 === 5) proxy.dropNext(direction);
      }
      assert.deepEqual([actual, proxy.dropCount], [rangeFromOne(40), 3]);
    },
  );

  test(`after a lost ${direction}, a session runs each request and call once`, async (context) => {
    const proxy = await startProxiedServer(context);
    const session = openSession(context, proxy.url);
    let callCount = 0;
    await session.provideFunction("count", 1, () => {
      proxy.dropNext(direction);
      return ++callCount;
    });
    proxy.dropNext(direction);
    assert(await session.query("count(X), assertz(n(X)), sleep(0.1)").holds());
    assert.deepEqual(
      [await collectValues(session.query("n(X)")), callCount, proxy.dropCount],
      [[1], 1, 2],
    );
  });
}

testEachTransport("iteration survives a restart", async (context, connect) => {
  const server = await startServer(context);
  const options = { theory: "n(X) :- between(1, 30, X).", pageSize: 10 };
  const actual = [];
  for await (const { X } of connect(server.url, { retryMs: 60_000 }).query("n(X)", {}, options)) {
    if (actual.push(X) !== 10) continue;
    await server.terminate();
    setTimeout(server.start, 200);
  }
  assert.deepEqual(actual, rangeFromOne(30));
});

test("a crash during a request repeats no solution or output", async (context) => {
  const server = await startServer(context);
  const session = openSession(context, server.url, { retryMs: 60_000 });
  const numbers = [];
  await session.provide("crash_once", 1, async (number) => {
    if (numbers.push(number) === 2) await server.stop().then(server.start);
    return true;
  });
  const query = session.query("between(1, 3, X), write(X), crash_once(X)");
  assert.deepEqual([await collectValues(await query.all()), query.output], [[1, 2, 3], "123"]);
  assert.equal(numbers.filter((number) => number === 2).length, 2);
});

test("close code 1001 from a proxy resumes the session", async (context) => {
  const proxy = await startProxiedServer(context);
  const session = openSession(context, proxy.url);
  await session.provide("reload_proxy", 0, () => proxy.sendGoingAway() ?? true);
  assert(await session.query("assertz(n(1)), reload_proxy, assertz(n(2))").holds());
  proxy.sendGoingAway();
  assert.deepEqual(await collectValues(session.query("n(X)")), [1, 2]);
});

test("close ends a session whose connection was lost", async (context) => {
  const proxy = await startProxiedServer(context);
  const session = openSession(context, proxy.url);
  assert(await session.query("true").holds());
  const closeCodes = [];
  proxy.events.on("closeFrame", (code) => closeCodes.push(code));
  proxy.dropNext("request");
  await session.close();
  assert.deepEqual([proxy.dropCount, closeCodes], [1, [1000, 1000]]);
});

testEachTransport("lost server state throws cursor_gone", async (context, connect) => {
  const server = await startServer(context, "--store", "memory");
  const solutions = connect(server.url).query("between(1, 9, X)")[Symbol.asyncIterator]();
  await solutions.next();
  await server.terminate();
  await assert.rejects(connect(server.url, { retryMs: 200 }).query("true").all(), {
    name: "ConnectionError",
    message: /ECONNREFUSED/,
  });
  await server.start();
  await assert.rejects(solutions.next(), { code: "cursor_gone" });
});
