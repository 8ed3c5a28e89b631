// Displays the status, solutions, output, messages and steps of one query.
import { getElement, formatCount } from "./dom.js";
import { MessageList } from "./messages.js";
import { OutputView } from "./output.js";
import { SolutionTable } from "./solutions.js";
import { Stepper } from "./stepper.js";
import { PROGRAM_FILE } from "./terms.js";

/** @import { EndEvent, Inspection, StreamEvent, Transition } from "../wire.js" */
/** @import { Mark } from "./editor.js" */

/** @type {Record<string, string>} */
const ERROR_TITLES = {
  syntax_error: "Syntax error",
  load_error: "The program did not load",
  exception: "Uncaught exception",
  timeout: "Timed out",
  memory_limit: "Out of memory",
  output_limit: "Output limit exceeded",
  halted: "Halted",
  cancelled: "Cancelled",
  disconnected: "Not connected",
};

/** @param {number} microseconds */
function formatDuration(microseconds) {
  if (microseconds < 1000) return `${microseconds} µs`;
  if (microseconds < 1e6) return `${(microseconds / 1000).toFixed(1)} ms`;
  return `${(microseconds / 1e6).toFixed(2)} s`;
}

export class QueryView {
  #solutions = new SolutionTable();
  #output = new OutputView();
  #messages = new MessageList();
  #stepper;
  #onMarksChange;
  #totals = { inferences: 0, microseconds: 0, branches: 0 };
  #isTraced = false;
  /** @type {Transition | undefined} */
  #lastTransition;
  /** The solution count at the end of the previous request. */
  #previousSolutionCount = 0;

  /** @param {() => void} onMarksChange Called when `getMarks` may have changed. */
  constructor(onMarksChange) {
    this.#onMarksChange = onMarksChange;
    this.#stepper = new Stepper(onMarksChange);
  }

  clear() {
    for (const component of [this.#solutions, this.#output, this.#messages, this.#stepper])
      component.clear();
    this.#totals = { inferences: 0, microseconds: 0, branches: 0 };
    this.#lastTransition = undefined;
    this.#previousSolutionCount = 0;
    getElement("stats").textContent = "";
    getElement("welcome").hidden = false;
    this.#setStatus("idle", "Ready");
    this.#onMarksChange();
  }

  /** @param {boolean} isTraced */
  beginQuery(isTraced) {
    this.clear();
    this.#isTraced = isTraced;
    getElement("welcome").hidden = true;
    this.showRunning();
  }

  showRunning() {
    this.#setStatus("busy", "Running…");
  }

  showStopped() {
    this.#output.flush();
    this.#setStatus("idle", `Stopped${this.#solutionCountSuffix}`);
  }

  /** @param {StreamEvent} event */
  onEvent(event) {
    if (event.event === "solution") this.#solutions.addSolution(event);
    else if (event.event === "output") this.#output.appendText(event.text);
    else if (event.event === "transition") this.#lastTransition = event;
  }

  /** @param {Inspection} inspection */
  onInspection(inspection) {
    this.#stepper.addStep(inspection);
  }

  /**
   * @param {EndEvent} endEvent
   * @param {boolean} timedOut
   */
  onEnd({ status, error, warnings = [], stats }, timedOut) {
    const solutionCount = this.#solutions.count;
    this.#output.flush();
    this.#messages.addWarnings(warnings);
    if (error) this.#messages.showError(error);
    if (stats) this.#addStats(stats);
    if (this.#previousSolutionCount > 0 && solutionCount > this.#previousSolutionCount)
      this.#solutions.scrollToLast();
    this.#previousSolutionCount = solutionCount;
    if (status === "done" || status === "halt") this.#showLastState(error ? "Halt" : "End");
    this.#onMarksChange();

    const solutions = formatCount(solutionCount, "solution");
    if (error)
      this.#setStatus(
        "error",
        `${ERROR_TITLES[error.code] ?? "Request rejected"}${this.#solutionCountSuffix}`,
      );
    else if (status === "done")
      this.#setStatus(
        solutionCount ? "success" : "failure",
        solutionCount ? solutions : "No solutions",
      );
    else if (timedOut)
      this.#setStatus(
        "more",
        `Paused at the time limit${this.#solutionCountSuffix}. Press Next to continue.`,
      );
    else if (solutionCount > 0) this.#setStatus("more", `${solutions} so far`);
    else if (this.#isTraced) this.#setStatus("more", "Stepping");
  }

  /**
   * @param {typeof PROGRAM_FILE | "goal"} text
   * @returns {Mark[]}
   */
  getMarks(text) {
    const { line } = this.#stepper;
    const marks = this.#messages.getMarks(text);
    return text === PROGRAM_FILE && line ? [{ kind: "current", line }, ...marks] : marks;
  }

  get #solutionCountSuffix() {
    const { count } = this.#solutions;
    return count ? ` after ${formatCount(count, "solution")}` : "";
  }

  /**
   * If Next ran to the end, the last transition was not sent, so its step number is unknown.
   * @param {string} state
   */
  #showLastState(state) {
    const last = this.#lastTransition;
    if (last)
      this.#stepper.addStep(
        last.state === state ? last : { step: NaN, state, depth: 0, goal: null },
      );
  }

  /** @param {NonNullable<EndEvent["stats"]>} stats */
  #addStats({ inferences, time_us, branches = 0 }) {
    const totals = this.#totals;
    totals.inferences += inferences;
    totals.microseconds += time_us;
    totals.branches += branches;
    if (this.#isTraced || totals.inferences === 0) return;
    const statistics = [
      formatCount(totals.inferences, "inference"),
      formatDuration(totals.microseconds),
    ];
    if (totals.branches > 1) statistics.push(formatCount(totals.branches, "branch", "branches"));
    getElement("stats").textContent = statistics.join(" · ");
  }

  /**
   * @param {"idle" | "busy" | "more" | "success" | "failure" | "error"} statusKind
   * @param {string} text
   */
  #setStatus(statusKind, text) {
    getElement("status-bar").dataset.status = statusKind;
    // Screen readers announce every write to this element, even of the same text.
    const status = getElement("status");
    if (status.textContent !== text) status.textContent = text;
  }
}
