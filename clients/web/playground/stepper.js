// Displays a traced query one state at a time, and keeps a history of the states.
import { Diagram } from "./diagram.js";
import { getElement, createElement, getTypedElement } from "./dom.js";
import { describeTransition } from "./states.js";
import { renderLocation, getProgramLine, renderTerm } from "./terms.js";

/** @import { ChoicePoint, Frame, Inspection, Transition } from "../wire.js" */

const MAX_HISTORY_LENGTH = 1000;
const CHOICE_POINT_LABELS = {
  clauses: "more clauses",
  branch: "other branch",
  primitive: "more answers",
};

/**
 * @param {Frame} frame
 * @param {string} label
 */
function renderFrame(frame, label) {
  const goal = renderTerm(frame.goal ?? frame.predicate ?? "…");
  const location = createElement("span", { className: "frame-location" }, label);
  if (getProgramLine(frame)) location.append(label && " ·", renderLocation(frame));
  const variables = Object.entries(frame.variables ?? {}).map(([name, value]) =>
    renderTerm(`${name} = ${value}`),
  );
  return createElement(
    "li",
    {},
    goal,
    location,
    createElement("div", { className: "variables" }, ...variables),
  );
}

export class Stepper {
  #card = getElement("stepper");
  #diagram = new Diagram(getTypedElement("diagram", SVGSVGElement));
  #historySlider = getTypedElement("history-slider", HTMLInputElement);
  #onShow;
  /** @type {Inspection[]} */
  #history = [];
  /** The line of the current clause, or 0. */
  line = 0;

  /** @param {() => void} onShow */
  constructor(onShow) {
    this.#onShow = onShow;
    this.#historySlider.oninput = () => this.#showEntry(this.#historySlider.valueAsNumber);
  }

  clear() {
    this.#history = [];
    this.line = 0;
    this.#card.hidden = true;
  }

  /**
   * A query that has ended cannot be inspected, so its last state has no frames or choice points.
   * @param {Transition | Inspection} entry
   */
  addStep(entry) {
    this.#history.push({ frames: [], choice_points: [], choice_point_count: 0, ...entry });
    if (this.#history.length > MAX_HISTORY_LENGTH) this.#history.shift();
    const lastIndex = this.#history.length - 1;
    this.#historySlider.max = String(lastIndex);
    this.#historySlider.valueAsNumber = lastIndex;
    this.#card.hidden = false;
    this.#showEntry(lastIndex);
  }

  /** @param {number} index */
  #showEntry(index) {
    const entry = this.#history[index];
    const previous = this.#history[index - 1];
    const from = previous?.step === entry.step - 1 ? previous.state : undefined;
    this.#diagram.highlight(entry.state, from);
    const step = Number.isNaN(entry.step) ? "Last step" : `Step ${entry.step}`;
    this.#historySlider.ariaValueText = `${step}, ${entry.state}`;
    getElement("current-step").replaceChildren(
      createElement(
        "p",
        {},
        createElement("span", { className: "note" }, step),
        " ",
        createElement("b", {}, entry.state),
        " ",
        describeTransition(entry, from),
      ),
      renderTerm(entry.goal ?? ""),
    );
    getElement("frames").replaceChildren(
      ...entry.frames.map((frame) => renderFrame(frame, frame.depth === 0 ? "query" : "")),
    );
    /** @param {ChoicePoint} choicePoint */
    const renderChoicePoint = (choicePoint) =>
      renderFrame({ ...choicePoint, variables: {} }, CHOICE_POINT_LABELS[choicePoint.kind]);
    getElement("choices").replaceChildren(...entry.choice_points.map(renderChoicePoint));
    getElement("choice-count").textContent = String(entry.choice_point_count || "");
    this.line = getProgramLine(entry.frames.find(getProgramLine) ?? {});
    this.#onShow();
  }
}
