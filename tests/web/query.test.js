import assert from "node:assert/strict";
import { test } from "node:test";

import { openPlayground, server } from "./fixture.js";

test("every example answers each of its goals", async (t) => {
  const app = await openPlayground(t);
  const firstRows = {
    family: [["ann", "dan"], ["bob"], ["dan"]],
    access: [["write"], ["ann"], []],
    sudoku: [["534678912672195348198342567859761423426853791713924856961537284287419635345286179"]],
    grammar: [["s(cat,does(sees,having(dog,telescope)))"], ["[the,cat,sees,ann]"]],
    queens: [["2680"], ["[4,2,7,3,6,8,5,1]"]],
  };
  for (const [name, expected] of Object.entries(firstRows)) {
    await app.page.selectOption("#example", name);
    const rows = [];
    for (const goal of await app.page.locator("#suggestions button").all()) {
      await goal.press("Enter");
      await app.waitUntilIdle();
      assert.deepEqual(await app.getTexts("#errors li, .highlight-layer .warning"), []);
      rows.push(await app.getTexts("#solutions > tbody:first-of-type > tr:first-child > td"));
    }
    assert.deepEqual(rows, expected);
  }
  assert.match(await app.page.textContent("#output"), /^· · · Q · · · · \n/);
});

test("running a query", async (t) => {
  const app = await openPlayground(t);
  const { page } = app;

  await t.test("Next continues to the last solution", async () => {
    assert.equal(await app.run("", "between(1, 12, X)"), "10 solutions so far");
    assert.equal(await app.press("Control+;"), "12 solutions");
    assert.deepEqual((await app.getValues()).slice(9), ["10", "11", "12"]);
    assert.equal(await page.getAttribute("#next", "aria-disabled"), "true");
  });

  await t.test("Stop ends an infinite query, and keeps its solutions and output", async () => {
    await app.fillEditors("", "X = 1 ; format('~*c', [150000, 0'x]), write(end), repeat, fail");
    await page.keyboard.press("Enter");
    await page.waitForSelector("#output:has-text('xend')");
    assert.equal(await page.textContent("#status"), "Running…");
    assert.equal(await app.press("Escape"), "Stopped after 1 solution");
    assert.equal((await page.textContent("#output")).length, 100_000);
    assert.ok(await page.isVisible("#output-truncated"));
  });

  await t.test("a run is isolated from the previous run", async () => {
    assert.equal(await app.run(":- dynamic p/0.", "assertz(p), p"), "1 solution");
    assert.deepEqual(await app.getValues(), ["true"]);
    assert.equal(await app.run(":- dynamic p/0.", "p"), "No solutions");
  });

  await t.test("numbers are exact, and constraints are shown", async () => {
    await app.run("", "X is 2**64 + 1, Y is 7**20000, Z = 1.0, dif(W, a)");
    await page.click("text=show all 16,902 characters");
    assert.deepEqual(await app.getValues(), [
      "18446744073709551617",
      `${7n ** 20000n}`,
      "1.0",
      "_A",
    ]);
    assert.deepEqual(await app.getTexts(".detail-row"), ["where dif(_A,a)"]);
  });

  await t.test("a proof is a tree that links to the clauses", async () => {
    await page.check("#proofs");
    await app.run("n(0).\nn(N) :- N > 0, M is N - 1, n(M).", "n(1), n(1000)");
    const branch = ".proof > ul > li:first-child > details";
    assert.deepEqual(await app.getTexts(`${branch} > ul > li > .term`), [
      "1>0",
      "0 is 1-1",
      "n(0)",
    ]);
    const renderedCount = await page.locator(".proof li").count();
    assert.ok(renderedCount < 100);
    await page.press(".proof details:not([open]) > summary", "Enter");
    await page.locator(".proof li").nth(renderedCount).waitFor();
    await page.click(`${branch} > summary .location`);
    assert.equal(await page.evaluate(() => document.activeElement.selectionStart), 6);
  });

  await t.test("markup is displayed as text", async () => {
    const markup = "<img src=x><b>bold</b>";
    await app.fillEditors(`p('${markup}').`, `p(X), write(X) ; throw('${markup}')`);
    await app.press("F10", 12);
    const assertShownAsText = async (...selectors) => {
      for (const selector of selectors)
        assert.ok((await page.textContent(selector)).includes(markup), selector);
      assert.deepEqual(await app.getTexts("main img, main b:text('bold')"), []);
    };
    await assertShownAsText(
      "#current-step",
      "#frames",
      "#program-card .highlight-layer",
      "#query-card .highlight-layer",
    );
    await app.press("Control+Enter");
    await assertShownAsText("#solutions td", ".proof", "#output", "#errors");
  });
});

test("a goal reads the input, and runs on a stored theory", async (t) => {
  const app = await openPlayground(t);
  const { page } = app;
  const body = "half(X, Y) :- Y is 1 / X, number(Y).";
  assert.ok((await fetch(`${server.url}/v1/theories/sums`, { method: "PUT", body })).ok);
  await page.click("#advanced-options summary");
  await page.fill("#input", "2.\n0.");
  await page.fill("#use", "absent");
  await app.run("% mine\nnext(Y) :- repeat, read(X), half(X, Y), number(Y).", "next(Y)");
  assert.match(await page.textContent("#errors"), /absent/);

  await page.fill("#use", " sums ");
  await app.navigate(page.url());
  assert.ok(await page.isVisible("#use"));
  assert.equal(await app.press("Control+Enter"), "Uncaught exception after 1 solution");
  assert.deepEqual(await app.getValues(), ["0.5"]);
  // A location in the stored theory must not link to the program.
  assert.deepEqual(await app.getTexts("#errors .location"), ["line 2"]);
});

test("the page fits a narrow screen, and the theme persists", async (t) => {
  const app = await openPlayground(t, {
    viewport: { width: 340, height: 640 },
    colorScheme: "dark",
  });
  const { page } = app;
  const getOverflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  await page.selectOption("#example", "grammar");
  await app.press("F10", 8);
  assert.equal(await getOverflow(), 0);
  assert.ok((await page.locator("#status").boundingBox()).y < 640);
  await app.run("", "A is 9**99, length(B, 50), C = A, D = A, E = A");
  assert.equal(await getOverflow(), 0);

  const isDark = () =>
    page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
  assert.ok(await isDark());
  await page.click("#theme");
  await app.navigate(page.url());
  assert.ok(!(await isDark()));
});
