// Stored theories: writes, versions, and retries with idempotency keys.
import assert from "node:assert/strict";
import { test } from "node:test";

import { Client, CommitUnknownError, Var } from "resolvent";

import { collectValues, openSession, startMockServer, startProxy, startServer } from "./servers.js";

const queryRows = (client, options) =>
  collectValues(client.query("n(X)", {}, { use: "t", ...options }));

/** Sends each of `errorCodes` as a 503, and then succeeds. Records each key in `keys`. */
async function startFailingServer(context, errorCodes) {
  const server = await startMockServer(context, (request, response) => {
    server.keys.push(request.headers["idempotency-key"]);
    const code = errorCodes.shift();
    const reply = code ? { error: { code, message: code, details: [] } } : { added: 1 };
    response.writeHead(code ? 503 : 200).end(JSON.stringify(reply));
  });
  return Object.assign(server, { keys: [] });
}

test("stored theories", async (context) => {
  const client = new Client((await startServer(context)).url);
  const options = { facts: { "role/2": [] }, ifVersion: 0 };
  const first = await client.putTheory("roles", "may(U) :- role(U, _).", options);
  await assert.rejects(client.putTheory("roles", "", options), { code: "conflict" });
  const add = { role: ["ann", "bob"].map((user) => [user, "admin"]) };
  await client.updateFacts("roles", { add, ifVersion: first.version });
  await assert.rejects(client.deleteTheory("roles", { ifVersion: first.version }), {
    code: "conflict",
  });
  const { version } = await client.updateFacts("roles", { remove: { role: [["ann", new Var()]] } });
  const query = client.query("may(X)", {}, { use: "roles", minVersion: version });
  assert.deepEqual([await collectValues(query), query.version], [["bob"], version]);
  const { predicates } = await client.getTheory("roles");
  assert.equal(predicates.find(({ name }) => name === "role").clauses, 1);
  assert.equal((await client.listTheories())[0].name, "roles");
  await client.deleteTheory("roles");
  await assert.rejects(client.getTheory("roles"), { code: "not_found" });
});

test("row counts, replaceFacts, create and version", async (context) => {
  const { url } = await startServer(context);
  const client = new Client(url);
  const theory = ":- dynamic(n/1). p(X) :- n(X).";
  const { version, added } = await client.putTheory("t", theory, { facts: { n: [[1], [2]] } });
  assert.deepEqual([added, await queryRows(client, { version })], [2, [1, 2]]);
  await assert.rejects(queryRows(client, { version: version + 1 }), { code: "conflict" });
  const session = openSession(context, url);
  await session.consult("", { use: "t", version });

  const update = await client.updateFacts("t", { add: { n: [[3], [4]] }, remove: { n: [[1]] } });
  assert.deepEqual([update.added, update.removed], [2, 1]);
  assert.deepEqual(await collectValues(session.query("n(X)")), [1, 2]);
  await client.putTheory("t", `${theory} q :- p(_).`);
  assert.deepEqual(await queryRows(client), [2, 3, 4]);
  assert.equal((await client.putTheory("t", theory, { replaceFacts: true })).removed, 3);
  assert.deepEqual(await queryRows(client), []);

  const add = { other: [[1]] };
  await assert.rejects(client.updateFacts("t", { add }), { name: "RequestError" });
  assert.equal((await client.updateFacts("t", { add, create: true })).added, 1);
});

for (const direction of ["request", "reply"]) {
  test(`each write is applied once despite a lost ${direction}`, async (context) => {
    const proxy = await startProxy(context, await startServer(context));
    const client = new Client(proxy.url);
    proxy.dropNext(direction);
    const { version } = await client.putTheory("t", ":- dynamic(n/1).", { ifVersion: 0 });
    proxy.dropNext(direction);
    const update = await client.updateFacts("t", { add: { n: [[1]] } });
    assert.deepEqual([update.version, await queryRows(client)], [version + 1, [1]]);
    proxy.dropNext(direction);
    await client.deleteTheory("t");
    assert.equal(proxy.dropCount, 3);
  });
}

test("a write with an unknown outcome can be repeated with its key", async (context) => {
  const proxy = await startProxy(context, await startServer(context));
  const client = new Client(proxy.url, { retryMs: 0 });
  await client.putTheory("t", ":- dynamic(n/1).");
  proxy.dropNext("reply");
  const update = { add: { n: [[1]] }, remove: { n: [[new Var()]] } };
  const error = await client.updateFacts("t", update).catch((error) => error);
  assert(error instanceof CommitUnknownError);
  const { idempotencyKey } = error;
  const { removed } = await client.updateFacts("t", { ...update, idempotencyKey });
  assert.deepEqual([removed, await queryRows(client)], [0, [1]]);
});

test("commit_unknown is retried with the same key", async (context) => {
  const server = await startFailingServer(context, ["commit_unknown", "overloaded"]);
  const client = new Client(server.url);
  await client.updateFacts("t", {});
  await client.updateFacts("t", {});
  const [firstKey, , , nextWriteKey] = server.keys;
  assert.deepEqual(server.keys, [firstKey, firstKey, firstKey, nextWriteKey]);
  assert.notEqual(firstKey, nextWriteKey);
});

test("overloaded is thrown only if no attempt may have committed", async (context) => {
  for (const code of ["commit_unknown", "overloaded"]) {
    const server = await startFailingServer(context, [code, ...Array(100).fill("overloaded")]);
    await assert.rejects(new Client(server.url, { retryMs: 1000 }).updateFacts("t", {}), { code });
    assert(server.keys.length > 1);
  }
});
