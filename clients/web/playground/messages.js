// Renders errors and warnings as lists, and as marks for the editors.
import { getElement, formatCount, createElement } from "./dom.js";
import {
  renderLineLink,
  renderLocation,
  PROGRAM_FILE,
  getProgramLine,
  renderTerm,
} from "./terms.js";

/** @import { ErrorBody, Diagnostic } from "../wire.js" */
/** @import { Mark } from "./editor.js" */

const MAX_MESSAGES = 100;
const MAX_FRAMES = 8;

/** @param {Diagnostic} diagnostic */
function renderDiagnostic({ source, line, column, message }) {
  const item = createElement("li", {}, createElement("span", {}, message));
  if (source === PROGRAM_FILE && line) item.append(renderLineLink(line, column));
  else if (source) item.append(createElement("span", { className: "location" }, `in ${source}`));
  return item;
}

/**
 * @param {string} warning
 * @returns {Diagnostic}
 */
function parseWarning(warning) {
  const match = /^(\w+):(\d+):(\d+): /.exec(warning);
  if (!match || ![PROGRAM_FILE, "goal"].includes(match[1])) return { message: warning };
  const [prefix, source, line, column] = match;
  return { source, line: +line, column: +column, message: warning.slice(prefix.length) };
}

/**
 * @param {string} id
 * @param {HTMLElement[]} items
 * @param {number} totalCount
 */
function renderList(id, items, totalCount) {
  if (totalCount > items.length) {
    items.push(
      createElement(
        "li",
        { className: "note" },
        `and ${formatCount(totalCount - items.length, "more", "more")}`,
      ),
    );
  }
  getElement(id).replaceChildren(...items);
  getElement(`${id}-card`).hidden = totalCount === 0;
}

export class MessageList {
  /** @type {Diagnostic[]} */
  #errors = [];
  /** @type {Map<string, Diagnostic>} */
  #warnings = new Map();

  clear() {
    this.#errors = [];
    this.#warnings.clear();
    renderList("errors", [], 0);
    renderList("warnings", [], 0);
  }

  /** @param {string[]} warnings */
  addWarnings(warnings) {
    if (warnings.length === 0) return;
    for (const warning of warnings) this.#warnings.set(warning, parseWarning(warning));
    const listed = [...this.#warnings.values()].slice(0, MAX_MESSAGES);
    renderList("warnings", listed.map(renderDiagnostic), this.#warnings.size);
  }

  /** @param {ErrorBody} error */
  showError({ message, details = [], stack = [] }) {
    if (details.length > 0) {
      this.#errors = details.slice(0, MAX_MESSAGES);
      return renderList("errors", this.#errors.map(renderDiagnostic), details.length);
    }
    const innermost = stack.find(getProgramLine);
    this.#errors = innermost ? [{ ...innermost, message }] : [];
    const frames = stack
      .slice(0, MAX_FRAMES)
      .map((frame) =>
        createElement(
          "li",
          { className: "caller" },
          "in",
          renderTerm(frame.predicate ?? ""),
          renderLocation(frame),
        ),
      );
    renderList("errors", [renderDiagnostic({ message }), ...frames], 1 + stack.length);
  }

  /**
   * Returns the marks in `sourceName`, errors before warnings.
   * @param {typeof PROGRAM_FILE | "goal"} sourceName
   * @returns {Mark[]}
   */
  getMarks(sourceName) {
    /** @type {(kind: Mark["kind"], diagnostics: Diagnostic[]) => Mark[]} */
    const createMarks = (kind, diagnostics) =>
      diagnostics.flatMap(({ source, line, column }) =>
        source === sourceName && line ? [{ kind, line, column }] : [],
      );
    const warnings = [...this.#warnings.values()].slice(0, MAX_MESSAGES);
    return [...createMarks("error", this.#errors), ...createMarks("warning", warnings)];
  }
}
