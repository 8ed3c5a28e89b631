import assert from "node:assert/strict";
import { test } from "node:test";

import { openPlayground, openTab } from "./fixture.js";

test("the editor", async (t) => {
  const app = await openPlayground(t);
  const { page } = app;
  const getLines = () => app.getTexts("#program-card .line");

  await t.test("highlights Prolog syntax", async () => {
    await app.fillEditors("p(X, 0'%) :- /* a\nb */ q('it\\'s %', \"é\"), X is 1.5e3. % c", "true");
    const kinds = {
      head: ["p"],
      functor: ["q"],
      variable: ["X", "X"],
      number: ["0'%", "1.5e3"],
      string: ["'it\\'s %'", '"é"'],
      operator: [":-", "is"],
      comment: ["/* a", "b */", "% c"],
    };
    for (const [kind, tokens] of Object.entries(kinds)) {
      assert.deepEqual(await app.getTexts(`#program-card .${kind}`), tokens);
    }
  });

  await t.test("indents, undoes, and lets Tab move the focus", async () => {
    await page.fill("#program", "a.\n\nz.");
    await page.keyboard.press("ArrowUp");
    await page.keyboard.type("p :-\nq,\nr.\n");
    assert.deepEqual(await getLines(), ["a.", "p :-", "    q,", "    r.", "", "z."]);
    await app.press("Control+z");
    assert.notEqual((await getLines()).length, 6);
    assert.equal((await getLines()).join("\n"), await page.inputValue("#program"));
    await app.press("Tab");
    assert.equal(await page.evaluate(() => document.activeElement.parentElement.id), "suggestions");
  });

  await t.test("keeps a new line in view", async () => {
    await page.fill("#program", "a.\n".repeat(40));
    await app.press("Enter", 5);
    const last = await page.locator("#program-card .line").last().boundingBox();
    const card = await page.locator("#program-card").boundingBox();
    assert.ok(last.y + last.height <= card.y + card.height + 1);
  });

  await t.test("wraps the highlight layer like the textarea", async () => {
    await app.fillEditors(`p(${"'long atom',\tX-y, ".repeat(300)}${"z".repeat(500)}).\n`, "true");
    const heights = await page.$eval("#program", (textarea) => [
      textarea.scrollHeight,
      textarea.previousElementSibling.offsetHeight,
    ]);
    assert.ok(heights[0] > 1000 && Math.abs(heights[0] - heights[1]) < 5, String(heights));
  });

  await t.test("marks syntax errors at their location, until the text changes", async () => {
    assert.equal(await app.run("ok.\np('😀😀', a B).\nq(1 c).", "ok"), "Syntax error");
    assert.deepEqual(await app.getTexts("mark.error"), ["B", "c"]);
    await page.click("#errors >> text=line 2:11");
    await page.keyboard.type(",");
    assert.equal((await getLines())[1], "p('😀😀', a ,B).");
    assert.deepEqual(await app.getTexts(".highlight-layer .error"), []);
    await app.run("ok.", "ok ok2");
    assert.deepEqual(await app.getTexts("#query-card mark.error"), ["ok2"]);
  });

  await t.test("marks warnings, and the clause that threw", async () => {
    const program = "p(X, Lone) :- q(X).\nq(X) :- Y is X / 0, p(Y, _).";
    assert.equal(await app.run(program, "p(1, _)"), "Uncaught exception");
    assert.deepEqual(await app.getTexts(".line.warning, .line.error"), program.split("\n"));
    assert.match(await page.textContent("#warnings"), /Singleton.*Lone/);
    assert.match(await page.textContent("#errors"), /zero_divisor.*q\/1/);
  });

  await t.test("runs a very long program without highlighting it", async () => {
    assert.equal(await app.run(`% ${"x ".repeat(110_000)}\np(1).`, "p(X)"), "1 solution");
    assert.ok(await page.isVisible(".unhighlighted #program"));
  });
});

test("the draft", async (t) => {
  const app = await openPlayground(t);
  const { page } = app;
  const getDraft = () => Promise.all([page.inputValue("#program"), page.inputValue("#goal")]);
  const [example] = await getDraft();
  const userDraft = ["mine(1).", "mine(X)"];
  await app.fillEditors(...userDraft);

  await t.test("survives switching examples and reloading", async () => {
    await page.selectOption("#example", "sudoku");
    await app.navigate(page.url());
    assert.match((await getDraft())[0], /clpfd/);
    await page.selectOption("#example", "family");
    assert.deepEqual(await getDraft(), userDraft);
  });

  await t.test("can be recovered after Restore and after a suggested goal", async () => {
    await page.click("text=Restore example");
    await page.click("#suggestions button");
    assert.deepEqual(await getDraft(), [example, "grandparent(Elder, Child)"]);
    await page.click("text=Undo restore");
    await page.click("#suggestions button:last-child");
    assert.deepEqual(await getDraft(), userDraft);
  });

  await t.test("is shared between tabs", async () => {
    const otherTab = await openTab(page.context());
    await otherTab.fillEditors("theirs.", "theirs");
    await page.waitForSelector("#program-card .line:has-text('theirs.')");
    await otherTab.page.close();
  });

  await t.test("is kept in memory, with a warning, when storage is full", async () => {
    await page.evaluate(() => {
      Storage.prototype.setItem = () => {
        throw new DOMException("full", "QuotaExceededError");
      };
    });
    await app.fillEditors(...userDraft);
    assert.ok(await page.isVisible("#unsaved"));
    await page.selectOption("#example", "own");
    await page.selectOption("#example", "family");
    assert.deepEqual(await getDraft(), userDraft);
  });
});
