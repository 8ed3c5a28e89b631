// Traces, effects, and cursors that the caller advances explicitly.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client, Compound } from "resolvent";

import { openSession, startServer, testEachTransport, collectValues } from "./servers.js";

const theory = "p(1).\np(2).\nq(X) :- p(X), true.";

testEachTransport(
  "traces, effects and errors are those of the latest run",
  async (context, connect) => {
    const connection = connect((await startServer(context)).url);
    const full = connection.query("q(X)", {}, { theory, trace: 1000 });
    assert.deepEqual([await collectValues(full), full.traceTruncated], [[1, 2], false]);
    assert(full.trace.every(({ step }, index) => step === index));
    assert.deepEqual([full.trace[0].state, full.trace.at(-1).state], ["Init", "End"]);
    for (const trace of [3, full.trace.length - 1]) {
      const truncated = connection.query("q(X)", {}, { theory, trace });
      await collectValues(truncated);
      assert.deepEqual(
        [truncated.trace, truncated.traceTruncated],
        [full.trace.slice(0, trace), true],
      );
    }

    const goal = "member(X, [1, 2, 3]), (X = 2 -> throw(two) ; assertz(n(X)))";
    const query = connection.query(
      goal,
      {},
      { engine: "concurrent", onError: "continue", effects: true },
    );
    await query.all();
    assert.deepEqual(await collectValues(query), [1, 3]);
    const added = query.effects.map(({ args }) => args.at(-1));
    assert.deepEqual(added, [new Compound("n", [1]), new Compound("n", [3])]);
    const errors = query.errors.map(({ name, term }) => [name, term]);
    assert.deepEqual(errors, [["HaltError", "two"]]);
  },
);

testEachTransport("a cursor returns pages and inspections", async (context, connect) => {
  const server = await startServer(context, "--max-cursors", "1", "--max-session-queries", "1");
  const connection = connect(server.url, { retryMs: 0 });
  const suspendOptions = { timeoutMs: 100, onTimeout: "suspend" };
  const infiniteCursor = connection.query("repeat, fail", {}, suspendOptions).open();
  assert.deepEqual(await infiniteCursor.next(), { solutions: [], transitions: [] });
  await infiniteCursor.close();
  assert.equal(await infiniteCursor.next(), undefined);
  assert(await connection.query("sleep(0.3)", {}, suspendOptions).holds());

  const cursor = connection.query("q(X)", {}, { theory, trace: 1 }).open();
  assert.equal((await cursor.inspect()).state, "Init");
  assert.deepEqual((await cursor.next()).solutions, [{ X: 1 }]);
  const { state, choicePoints, choicePointCount } = await cursor.inspect();
  assert.deepEqual([state, choicePoints[0].predicate, choicePointCount], ["End", "p/1", 1]);
  assert.deepEqual((await cursor.next(5)).solutions, [{ X: 2 }]);
  assert.deepEqual([await cursor.next(), await cursor.inspect()], [undefined, undefined]);
});

testEachTransport("`await using` releases a cursor, also on an error", async (context, connect) => {
  const server = await startServer(context, "--max-cursors", "1", "--max-session-queries", "1");
  const connection = connect(server.url, { retryMs: 0 });
  await assert.rejects(
    async () => {
      await using cursor = connection.query("repeat").open();
      await cursor.next();
      await connection.query("true").all();
    },
    { code: "overloaded" },
  );
  assert.deepEqual(await connection.query("true").all(), [{}]);
});

test("steps reach each solution, and then the halt", async (context) => {
  const { url } = await startServer(context);
  const openCursor = (connection) =>
    connection.query("q(X) ; throw(up)", {}, { theory, trace: 1 }).open();
  await assert.rejects(openCursor(new Client(url)).step(), /session/);
  const cursor = openCursor(openSession(context, url));
  const pages = [];
  await assert.rejects(
    async () => {
      for (let page; (page = await cursor.step(3));) pages.push(page);
    },
    { name: "HaltError", term: "up" },
  );
  const transitions = pages.flatMap((page) => page.transitions);
  assert.deepEqual(await collectValues(pages.flatMap((page) => page.solutions)), [1, 2]);
  assert(transitions.every(({ step }, index) => step === index));
  assert.deepEqual([pages[0].transitions.length, transitions.at(-1).state], [3, "Halt"]);
});
