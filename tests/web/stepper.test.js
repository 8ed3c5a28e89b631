import assert from "node:assert/strict";
import { test } from "node:test";

import { openPlayground } from "./fixture.js";

const PROGRAM = "p(1).\np(2).\nq(X) :- p(X), X > 0.";

test("the stepper", async (t) => {
  const app = await openPlayground(t);
  const { page } = app;
  const getHighlighted = () =>
    page.$eval("#diagram", (view) => ({
      state: view.querySelector(".current").dataset.state,
      edge: view.querySelector(".incoming")?.dataset.edge,
    }));

  await t.test("shows frames, choice points and the current clause", async () => {
    await app.fillEditors(PROGRAM, "q(A)");
    await app.press("F10", 11);
    assert.match(await page.textContent("#current-step"), /^Step 10 GoalSelection .*1>0$/);
    assert.deepEqual(await app.getTexts("#frames .term"), ["q(1)", "X = 1", "q(1)", "A = 1"]);
    assert.deepEqual(await app.getTexts("#choices .term"), ["p(1)"]);
    assert.deepEqual(await app.getTexts(".line.current"), ["q(X) :- p(X), X > 0."]);
  });

  await t.test("shows the history, and continues from the newest step", async () => {
    await page.press("#history-slider", "ArrowLeft");
    assert.match(await page.textContent("#current-step"), /^Step 9 /);
    await page.press("#history-slider", "Home");
    assert.deepEqual(await getHighlighted(), { state: "Init", edge: undefined });
    await app.press("F10");
    assert.match(await page.textContent("#current-step"), /^Step 11 /);
  });

  await t.test("runs to each next solution", async () => {
    assert.equal(await app.press("Control+;"), "1 solution so far");
    assert.equal((await getHighlighted()).state, "End");
    assert.equal(await app.press("Control+;"), "2 solutions");
    assert.deepEqual(await app.getValues(), ["1", "2"]);
  });

  await t.test("highlights the edge of every step, through all the states", async () => {
    await app.fillEditors(PROGRAM, "catch(nothing, _, true), p(X), (X > 1 -> throw(X) ; true)");
    await app.press("F10");
    const states = ["Init"];
    while (states.at(-1) !== "Halt") {
      assert.ok(states.length < 200, `no Halt after ${states}`);
      await app.press("F10");
      const { state, edge } = await getHighlighted();
      assert.equal(edge, `${states.at(-1)} ${state}`);
      states.push(state);
    }
    assert.equal(new Set(states).size, await page.locator("[data-state]").count());
  });

  await t.test("highlights no edge for steps that it has skipped", async () => {
    await app.fillEditors(PROGRAM, "throw(ball)");
    await app.press("F10");
    assert.equal(await app.press("Control+;"), "Uncaught exception");
    assert.deepEqual(await getHighlighted(), { state: "Halt", edge: undefined });
  });

  await t.test("plays until a solution", async () => {
    await app.fillEditors(PROGRAM, "p(X)");
    await app.press("F10", 6);
    await page.click("#play");
    await page.waitForSelector("#solutions td");
    assert.equal(await app.waitUntilIdle(), "1 solution so far");
    assert.equal(await page.textContent("#play"), "Play");
  });
});
