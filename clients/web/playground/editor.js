// A textarea with transparent text, over a syntax-highlighted copy. The browser therefore handles
// editing, undo, input methods and screen readers.
import { createElement } from "./dom.js";
import { renderToken } from "./terms.js";
import { tokenize } from "./tokenizer.js";

/** @import { Token } from "./tokenizer.js" */
/**
 * @typedef {object} Mark
 * @property {"error" | "warning" | "current"} kind
 * @property {number} line
 * @property {number} [column] The column of the token to underline, starting at 1.
 */
/** @typedef {Token[]} Line */

// Longer texts are not highlighted, to keep typing responsive.
const MAX_HIGHLIGHTED_LENGTH = 200_000;

/** @param {Iterable<Token>} tokens */
function splitIntoLines(tokens) {
  /** @type {Line[]} */
  const lines = [[]];
  for (const { kind, text: tokenText } of tokens) {
    tokenText.split("\n").forEach((segment, index) => {
      if (index > 0) lines.push([]);
      if (segment) lines[lines.length - 1].push({ kind, text: segment });
    });
  }
  return lines;
}

/** @type {(left: Line, right: Line) => boolean} */
const areLinesEqual = (left, right) =>
  left.length === right.length &&
  left.every(({ kind, text }, index) => kind === right[index].kind && text === right[index].text);

/** @param {Line} line */
function renderLine(line) {
  const view = createElement("div", { className: "line" });
  for (const token of line) view.append(renderToken(token));
  return view;
}

/**
 * Converts `column` (code points from 1) to an offset in `line` (UTF-16 units from 0).
 * @param {string} line
 * @param {number} column
 */
const getOffset = (line, column) =>
  Array.from(line)
    .slice(0, column - 1)
    .join("").length;

/**
 * Underlines the token at `column`, or else the last token before `column`.
 * @param {Element} view
 * @param {Mark} mark
 */
function underlineToken(view, { kind, column = 1 }) {
  let remainingOffset = getOffset(view.textContent, column);
  let targetToken;
  for (const token of view.childNodes) {
    const text = token.textContent ?? "";
    if (text.trim()) targetToken = token;
    remainingOffset -= text.length;
    if (remainingOffset < 0 && targetToken) break;
  }
  targetToken?.replaceWith(createElement("mark", { className: kind }, targetToken.cloneNode(true)));
}

export class Editor {
  #textarea;
  #isProgram;
  #highlightLayer = createElement("div", { className: "highlight-layer", ariaHidden: "true" });
  /** @type {Line[]} */
  #lines = [];
  /** @type {Set<number>} */
  #markedLineIndexes = new Set();

  /**
   * @param {HTMLTextAreaElement} textarea The only child of an element of class `editor`.
   * @param {{isProgram: boolean}} options
   */
  constructor(textarea, { isProgram }) {
    this.#isProgram = isProgram;
    this.#textarea = Object.assign(textarea, { spellcheck: false, autocapitalize: "off" });
    textarea.setAttribute("autocorrect", "off");
    textarea.setAttribute("autocomplete", "off");
    textarea.before(this.#highlightLayer);
    textarea.addEventListener("input", () => this.#updateHighlighting());
    this.#updateHighlighting();
  }

  get text() {
    return this.#textarea.value;
  }

  set text(text) {
    if (text === this.text) return;
    this.#textarea.value = text;
    this.#updateHighlighting();
    this.#textarea.parentElement?.scrollTo(0, 0);
  }

  /**
   * Replaces the marks, and scrolls to the first. Editing the text removes the marks.
   * @param {Mark[]} marks
   */
  setMarks(marks) {
    this.#clearMarks();
    for (const mark of marks) {
      const index = Math.min(mark.line, this.#lines.length) - 1;
      const view = this.#highlightLayer.children[index];
      if (!view) continue;
      this.#markedLineIndexes.add(index);
      view.classList.add(mark.kind);
      if (mark.column) underlineToken(view, mark);
    }
    this.#textarea.ariaInvalid = String(marks.some(({ kind }) => kind === "error"));
    if (marks[0] && marks[0].kind !== "warning") this.#scrollToLine(marks[0].line);
  }

  /**
   * @param {number} line
   * @param {number} column
   */
  moveCaret(line, column) {
    const lines = this.text.split("\n", line);
    const offset =
      getOffset(lines.pop() ?? "", column) + lines.reduce((sum, { length }) => sum + length + 1, 0);
    this.#textarea.setSelectionRange(offset, offset);
    this.#textarea.focus();
    this.#highlightLayer.children[line - 1]?.scrollIntoView({ block: "nearest" });
  }

  /** Inserts a newline: indented within a clause body, and unindented after a full stop. */
  insertNewline() {
    const textBeforeCaret = this.text.slice(0, this.#textarea.selectionStart);
    const line = textBeforeCaret.slice(textBeforeCaret.lastIndexOf("\n") + 1).trimEnd();
    let indent = line.slice(0, line.length - line.trimStart().length);
    if (line.endsWith(".")) indent = "";
    if ([":-", "-->", "=>"].some((neck) => line.endsWith(neck))) indent ||= "    ";
    // Only execCommand preserves the browser's undo history.
    document.execCommand("insertText", false, `\n${indent}`);
    this.#highlightLayer.children[textBeforeCaret.split("\n").length]?.scrollIntoView({
      block: "nearest",
    });
  }

  /**
   * Scrolls the editor to `line` without scrolling the page.
   * @param {number} line
   */
  #scrollToLine(line) {
    const view = this.#highlightLayer.children[line - 1];
    const container = this.#textarea.parentElement;
    if (!view || !container) return;
    const top = view.getBoundingClientRect().top - container.getBoundingClientRect().top;
    if (top < 0 || top + view.clientHeight > container.clientHeight) {
      container.scrollTop += top - container.clientHeight / 3;
    }
  }

  #clearMarks() {
    for (const index of this.#markedLineIndexes) {
      this.#highlightLayer.children[index].replaceWith(renderLine(this.#lines[index]));
    }
    this.#markedLineIndexes.clear();
    this.#textarea.ariaInvalid = "false";
  }

  /** Re-renders only the lines between the unchanged prefix and the unchanged suffix. */
  #updateHighlighting() {
    this.#clearMarks();
    const isPlain = this.text.length > MAX_HIGHLIGHTED_LENGTH;
    this.#textarea.parentElement?.classList.toggle("unhighlighted", isPlain);
    const previousLines = this.#lines;
    const lines = isPlain ? [] : splitIntoLines(tokenize(this.text, this.#isProgram));
    const commonLength = Math.min(previousLines.length, lines.length);
    let prefixLength = 0;
    while (
      prefixLength < commonLength &&
      areLinesEqual(previousLines[prefixLength], lines[prefixLength])
    )
      prefixLength++;
    let suffixLength = 0;
    while (
      prefixLength + suffixLength < commonLength &&
      areLinesEqual(
        previousLines[previousLines.length - 1 - suffixLength],
        lines[lines.length - 1 - suffixLength],
      )
    ) {
      suffixLength++;
    }
    const views = Array.from(this.#highlightLayer.children);
    for (const stale of views.slice(prefixLength, previousLines.length - suffixLength))
      stale.remove();
    const fragment = document.createDocumentFragment();
    for (const line of lines.slice(prefixLength, lines.length - suffixLength))
      fragment.append(renderLine(line));
    this.#highlightLayer.insertBefore(fragment, views[previousLines.length - suffixLength] ?? null);
    this.#lines = lines;
  }
}
