// Renders terms and source locations. Terms arrive as writeq text and are never converted, so
// integers keep all their digits.
import { formatCount, createElement } from "./dom.js";
import { tokenize } from "./tokenizer.js";

/** @import { SourceLocation } from "../wire.js" */

/** The program is sent as a file with this name, because "theory" names the stored theory. */
export const PROGRAM_FILE = "playground";

const MAX_HIGHLIGHTED_LENGTH = 1000;
const MAX_DISPLAYED_LENGTH = 10_000;
const MAX_GRID_SIZE = 25;

/** @param {import("./tokenizer.js").Token} token */
export function renderToken({ kind, text }) {
  return kind === "plain" || kind === "atom"
    ? text
    : createElement("span", { className: kind }, text);
}

/** @param {string} text */
export function renderTerm(text) {
  const view = createElement("code", { className: "term" });
  if (text.length <= MAX_HIGHLIGHTED_LENGTH) {
    view.append(...Array.from(tokenize(text), renderToken));
  } else if (text.length <= MAX_DISPLAYED_LENGTH) {
    view.append(text);
  } else {
    const buttonLabel = `… show all ${formatCount(text.length, "character")}`;
    const onclick = () => view.replaceChildren(text);
    view.append(
      text.slice(0, MAX_HIGHLIGHTED_LENGTH),
      createElement("button", { className: "link", onclick }, buttonLabel),
    );
  }
  return view;
}

/**
 * Renders a square matrix of short numbers or atoms, such as a sudoku, as a grid.
 * @param {string} text
 */
export function renderValue(text) {
  if (text.length > MAX_DISPLAYED_LENGTH || !text.startsWith("[[") || !text.endsWith("]]")) {
    return renderTerm(text);
  }
  const rows = text
    .slice(2, -2)
    .split("],[")
    .map((row) => row.split(","));
  const gridSize = rows.length;
  const isGridRow = (/** @type {string[]} */ row) =>
    row.length === gridSize && row.every((cell) => /^-?\w{1,4}$/.test(cell));
  if (gridSize < 4 || gridSize > MAX_GRID_SIZE || !rows.every(isGridRow)) return renderTerm(text);
  const cells = rows.map((row) =>
    createElement("tr", {}, ...row.map((cell) => createElement("td", {}, renderTerm(cell)))),
  );
  return createElement("table", { className: `grid size-${gridSize}`, title: text }, ...cells);
}

/**
 * Returns a button that moves the editor's caret to `line` and `column`.
 * @param {number} line
 * @param {number} [column]
 */
export function renderLineLink(line, column) {
  const label = column ? `line ${line}:${column}` : `line ${line}`;
  const link = createElement("button", { className: "link location" }, label);
  Object.assign(link.dataset, { line, column: column ?? 1 });
  return link;
}

/**
 * Returns the line of `location`, or 0 if it is not in the program.
 * @param {SourceLocation} location
 */
export function getProgramLine({ source, line = 0 }) {
  return source === PROGRAM_FILE ? line : 0;
}

/** @param {SourceLocation} location */
export function renderLocation(location) {
  return getProgramLine(location) ? renderLineLink(getProgramLine(location)) : "";
}
