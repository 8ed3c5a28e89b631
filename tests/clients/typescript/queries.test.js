import assert from "node:assert/strict";
import { test } from "node:test";

import { Atom, Client, Compound, Float, PartialList, PrologString, Throw, Var } from "resolvent";

import {
  openSession,
  startServer,
  testEachTransport,
  rangeFromOne,
  collectValues,
} from "./servers.js";

const TERMS = [
  ["'A b\\n\\x1F600\\'", "A b\n\u{1f600}"],
  ["'\":2.0,\\\\'", '":2.0,\\'],
  ['"text"', new PrologString("text")],
  ["true", true],
  ["false", false],
  ["null", null],
  ['"false"', new PrologString("false")],
  ["[false, [null] | true]", new PartialList([false, [null]], true)],
  ["false(false, [true])", new Compound("false", [false, [true]])],
  ["2", 2],
  ["2.0", new Float(2)],
  ["-100000.0", new Float(-1e5)],
  ["2.5", 2.5],
  ["-0.0", -0],
  ["1.0e20", 1e20],
  ["9007199254740991", 2 ** 53 - 1],
  ["-9007199254740993", -(2n ** 53n) - 1n],
  ["[]", []],
  ["[1, ['1.0', 1.0]]", [1, ["1.0", new Float(1)]]],
  ['[1.0 | "a"]', new PartialList([new Float(1)], new PrologString("a"))],
  ["var(int(1), 2.5)", new Compound("var", [new Compound("int", [1]), 2.5])],
];

testEachTransport("terms round-trip", async (context, connect) => {
  const connection = connect((await startServer(context)).url);
  for (const [text, X] of TERMS) {
    assert.deepEqual(await connection.query(`X = ${text}`).first(), { X });
    assert(await connection.query(`X == ${text}`, { X }).holds(), text);
  }
  assert.deepEqual(await collectValues(connection.query("X is -inf ; X is nan")), [-Infinity, NaN]);
  assert(await connection.query("X =:= -inf, Y =\\= Y", { X: -Infinity, Y: NaN }).holds());

  const X = [new Var("A"), new Var("A"), new Var(), new Var()];
  assert.equal((await connection.query("X = [1, Y, 2, 3]", { X }).first()).Y, 1);
  const bindings = { A: [true, null], B: { age: 7 }, C: "a'), halt(3), ('b" };
  assert(
    await connection.query("A == [true, null], B == json([age=7]), atom(C)", bindings).holds(),
  );
  for (const invalid of [undefined, new Map(), [new Date()], { age: NaN }, { roles: new Set() }]) {
    await assert.rejects(connection.query("X = 1", { X: invalid }).holds(), TypeError);
  }
  await assert.rejects(connection.query("X = 1", new Map([["X", 2]])).holds(), TypeError);

  const deepTermGoal = "numlist(1, 50000, _L), foldl([_, A, s(A)]>>true, _L, 1.0, X)";
  let [term] = await collectValues(connection.query(deepTermGoal));
  while (term instanceof Compound) [term] = term.args;
  assert.deepEqual(term, new Float(1));
});

testEachTransport("an object's members are exact or rejected", async (context, connect) => {
  const connection = connect((await startServer(context)).url);
  const X = { a: new Float(2), b: [2 ** 60, 2n ** 60n + 1n, -0], c: { d: false, e: undefined } };
  const numbers = "[1.152921504606846976e18, 1152921504606846977, -0.0]";
  const goal = `X == json([a=2.0, b=${numbers}, c=json([d= @(false)])])`;
  assert(await connection.query(goal, { X }).holds());

  const terms = [new Compound("f", [1]), new Var(), new PrologString("a"), new Atom("a")];
  const others = [new Float(NaN), Infinity, undefined, new Date(), Symbol(), () => 1];
  for (const member of [...terms, ...others, new (class Account {})()]) {
    const query = connection.query("X = _", { X: { a: [member] } });
    await assert.rejects(query.holds(), { name: "TypeError", message: /member "a"/ });
  }
  await assert.rejects(connection.query("true", {}, { minVersion: NaN }).holds(), /minVersion/);
});

testEachTransport("arithmetic evaluates an Atom but not a string", async (context, connect) => {
  const connection = connect((await startServer(context)).url);
  assert(await connection.query("X > 3", { X: new Atom("pi") }).holds());
  await assert.rejects(connection.query("X > 3", { X: "pi" }).holds(), { code: "exception" });
});

testEachTransport("false is a boolean only where it is a term", async (context, connect) => {
  const connection = connect((await startServer(context)).url);
  const goal = "member(X, [null, false])";
  assert.deepEqual(await collectValues(connection.query(goal)), [null, false]);
  const textQuery = connection.query(goal, {}, { terms: "text" });
  assert.deepEqual(await collectValues(textQuery), ["null", "false"]);
  await assert.rejects(connection.query("throw(false)").holds(), { term: false });

  const options = { flags: { track_variables: "on" }, trace: 1 };
  const query = connection.query("X = false, write(X) ; true", {}, options);
  await using cursor = query.open();
  await cursor.next();
  assert.deepEqual(
    [query.output, (await cursor.inspect()).frames[0].variables],
    ["false", { X: false }],
  );
});

testEachTransport("solutions are lazy, and in order", async (context, connect) => {
  const connection = connect((await startServer(context)).url);
  const query = connection.query("between(1, 3000, X)");
  const [iterated, all] = await Promise.all([collectValues(query), query.all()]);
  assert.deepEqual([iterated, await collectValues(all)], [rangeFromOne(3000), rangeFromOne(3000)]);
  const lazyQuery = connection.query("member(X, [1, 2]), write(X)");
  for await (const solution of lazyQuery) {
    assert.deepEqual([solution, lazyQuery.output], [{ X: 1 }, "1"]);
    assert.equal(await connection.query("fail").holds(), false);
    break;
  }
});

testEachTransport("leaving a loop releases the query", async (context, connect) => {
  const server = await startServer(context, "--max-cursors", "1", "--max-session-queries", "1");
  const connection = connect(server.url, { retryMs: 0 });
  for await (const solution of connection.query("repeat")) {
    assert.deepEqual(solution, {});
    await assert.rejects(connection.query("true").all(), { code: "overloaded" });
    break;
  }
  assert(await connection.query("repeat").holds());
  assert.deepEqual(await connection.query("true").all(), [{}]);
});

testEachTransport("proofs, constraints, output and warnings", async (context, connect) => {
  const connection = connect((await startServer(context)).url);
  const query = connection.query(
    "p(X), write(X)",
    {},
    { theory: "p(1).\nq.\np(2).", explain: true },
  );
  const [step] = (await query.all())[1].proof.children;
  assert.deepEqual([step.goal, step.line, query.output], [new Compound("p", [2]), 3, "12"]);
  assert.match(query.warnings[0], /p\/1/);
  const { X, constraints } = await connection.query("dif(X, a)").first();
  assert.deepEqual(constraints, [new Compound("dif", [X, "a"])]);
});

testEachTransport("errors have types", async (context, connect) => {
  const { url } = await startServer(context, "--token", "a/b=", "--max-request-bytes", "1000");
  await assert.rejects(connect(url, { token: "wrong" }).query("true").all(), {
    code: "unauthorized",
  });
  const connection = connect(`${url}/`, { token: "a/b=\n" });
  const actual = [];
  await assert.rejects(
    async () => {
      for await (const { X } of connection.query("member(X, [1, 2]) ; throw(ball(7))"))
        actual.push(X);
    },
    { name: "HaltError", code: "exception", term: new Compound("ball", [7]) },
  );
  assert.deepEqual(actual, [1, 2]);
  const runQuery = (options) => connection.query("sleep(100)", {}, options).all();
  await assert.rejects(runQuery({ timeoutMs: 20 }), { name: "HaltError", code: "timeout" });
  await assert.rejects(runQuery({ theory: "p. ".repeat(1000) }), { code: "too_large" });
  await assert.rejects(runQuery({ thoery: "" }), { code: "bad_request", message: /thoery/ });
  const { name, code, details } = await runQuery({ theory: "p.\nq(]." }).catch((error) => error);
  assert.deepEqual([name, code, details[0].line], ["RequestError", "syntax_error", 2]);
});

testEachTransport("a signal stops the query on the server", async (context, connect) => {
  const connection = connect((await startServer(context, "--max-running", "1")).url);
  const options = { timeoutMs: 200_000, signal: AbortSignal.timeout(200) };
  await assert.rejects(connection.query("sleep(200)", {}, options).all(), { name: "TimeoutError" });
  await assert.rejects(connection.query("true", {}, options).all(), { name: "TimeoutError" });
  assert(await connection.query("true", {}, { signal: AbortSignal.timeout(30_000) }).holds());
});

test("`await using` ends a session on the server", async (context) => {
  const { url } = await startServer(context, "--max-sessions", "1");
  const secondSession = openSession(context, url, { retryMs: 0 });
  {
    await using session = new Client(url).session();
    assert(await session.query("true").holds());
    await assert.rejects(secondSession.query("true").holds(), { code: "overloaded" });
  }
  assert(await secondSession.query("true").holds());
});

test("a session keeps its state, and calls host functions", async (context) => {
  const session = openSession(context, (await startServer(context)).url);
  assert.equal((await session.consult("n(1). n(2). n(3). :- write(hello).")).output, "hello");
  await session.provide("even", 1, (number) => number % 2 === 0);
  await session.provide("pair", 2, () => Object.entries({ a: 1, b: 2 }));
  await session.provideFunction("price", 2, async (item) => ({ 1: 0, 2: 2.5 })[item]);
  assert.deepEqual(await collectValues(session.query("n(X), even(X)")), [2]);
  assert.deepEqual(await collectValues(session.query("pair(X, 2)")), ["b"]);
  assert.deepEqual(await collectValues(session.query("n(N), price(N, X)")), [0, 2.5]);

  await session.provideFunction("type_of", 2, (term) => typeof term);
  assert.deepEqual(await collectValues(session.query("type_of(false, X)")), ["boolean"]);

  const cause = new RangeError("out of range");
  await session.provide("break", 0, () => Promise.reject(cause));
  await session.provide("deny", 0, () => Promise.reject(new Throw(["denied", 1])));
  await session.provide("hang", 0, () => new Promise(() => undefined));
  const caught = session.query("catch(break, error(host_error(X, _), break/0), true)");
  assert.deepEqual(await collectValues(caught), ["RangeError"]);
  assert.deepEqual(await collectValues(session.query("catch(deny, [denied, X], true)")), [1]);
  await assert.rejects(session.query("break").all(), { code: "exception", cause });
  await assert.rejects(session.query("hang", {}, { timeoutMs: 50 }).all(), { code: "timeout" });

  await session.reset();
  await assert.rejects(session.query("n(_)").all(), { code: "exception" });
  await session.close();
  await assert.rejects(session.reset(), /closed/);
});
