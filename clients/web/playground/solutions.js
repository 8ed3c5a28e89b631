// The table of solutions: a column for each variable.
import { getElement, createElement, getTypedElement } from "./dom.js";
import { renderProof } from "./proof.js";
import { renderTerm, renderValue } from "./terms.js";

export class SolutionTable {
  count = 0;
  #card = getElement("solutions-card");
  #table = getTypedElement("solutions", HTMLTableElement);
  /** @type {string[]} */
  #variableNames = [];

  clear() {
    this.count = 0;
    this.#card.hidden = true;
    this.#table.replaceChildren();
  }

  /** @param {import("../wire.js").Solution} solution */
  addSolution({ bindings, constraints = [], proof }) {
    if (++this.count === 1) this.#renderHeader(Object.keys(bindings));
    const values = this.#variableNames.map((name) => renderValue(bindings[name] ?? "_"));
    if (values.length === 0) values.push(renderTerm("true"));
    const row = createElement(
      "tr",
      {},
      createElement("th", { scope: "row" }, String(this.count)),
      ...values.map((value) => createElement("td", {}, value)),
    );
    const group = createElement("tbody", {}, row);
    /** @param {HTMLElement[]} views */
    const addDetailRow = (...views) => {
      const cell = createElement("td", { colSpan: values.length }, ...views);
      group.append(createElement("tr", { className: "detail-row" }, createElement("td"), cell));
    };
    if (constraints.length > 0) {
      addDetailRow(
        createElement("span", { className: "note" }, "where "),
        renderTerm(constraints.join(", ")),
      );
    }
    if (proof) addDetailRow(renderProof(proof, this.count === 1));
    this.#table.append(group);
  }

  /** Scrolls the table to the last solution without scrolling the page. */
  scrollToLast() {
    this.#card.scrollTop = this.#card.scrollHeight;
  }

  /** @param {string[]} names */
  #renderHeader(names) {
    this.#variableNames = names;
    const titles = ["#", ...(names.length > 0 ? names : ["Answer"])];
    const cells = titles.map((title) => createElement("th", { scope: "col" }, title));
    this.#table.append(createElement("thead", {}, createElement("tr", {}, ...cells)));
    this.#card.hidden = false;
  }
}
