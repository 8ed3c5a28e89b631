// The actions of the Run, Next, Step, Play and Stop buttons.
import { Connector } from "./connector.js";
import { getElement, setAvailable, getTypedElement } from "./dom.js";
import { Query } from "./query.js";
import { QueryView } from "./query-view.js";
import { PROGRAM_FILE } from "./terms.js";
import { Workspace } from "./workspace.js";

const PLAY_INTERVAL_MS = 500;

export class Controls {
  workspace;
  #connector = new Connector();
  #view = new QueryView(() => this.#updateMarks());
  /** @type {Query | undefined} */
  #query;
  #playTimerId = 0;

  /**
   * @param {import("./examples.js").Example[]} examples
   * @param {import("./storage.js").LocalStore} store
   */
  constructor(examples, store) {
    this.workspace = new Workspace(examples, store, {
      run: () => this.run(),
      clear: () => {
        this.stop();
        this.#view.clear();
      },
    });
    this.#updateButtons();
  }

  run() {
    this.#startQuery(false)?.next(this.#limit);
  }

  next() {
    const query = this.#query;
    if (!query?.isOpen || (query.isBusy && !query.isTraced)) return;
    this.#pausePlayback();
    this.#view.showRunning();
    query.next(query.isTraced ? 1 : this.#limit);
  }

  /** Continues the traced query if the draft is unchanged, and otherwise starts a new one. */
  step() {
    this.#pausePlayback();
    const query = this.#query;
    const canContinue =
      query?.isOpen &&
      query.isTraced &&
      JSON.stringify(query.draft) === JSON.stringify(this.workspace.draft);
    (canContinue ? query : this.#startQuery(true))?.step();
  }

  /** Steps until the next solution. */
  play() {
    if (this.#playTimerId) return this.#pausePlayback();
    this.step();
    this.#playTimerId = window.setInterval(
      () => this.#query?.isBusy || this.#query?.step(),
      PLAY_INTERVAL_MS,
    );
    this.#updateButtons();
  }

  stop() {
    if (!this.#query?.isOpen) return;
    this.#query.close();
    this.#view.showStopped();
    this.#updateButtons();
  }

  get #limit() {
    return Number(getTypedElement("limit", HTMLSelectElement).value);
  }

  /** @param {boolean} isTraced */
  #startQuery(isTraced) {
    const { draft } = this.workspace;
    if (!draft.goal.trim()) return void getElement("goal").focus();
    this.stop();
    const view = this.#view;
    const query = new Query(draft, isTraced, () => this.#connector.connect(), {
      onEvent: (event) => {
        if (event.event === "solution" && this.#playTimerId) this.#pausePlayback();
        view.onEvent(event);
      },
      onEnd: (endEvent, timedOut) => view.onEnd(endEvent, timedOut),
      onInspection: (inspection) => view.onInspection(inspection),
      onStateChange: () => this.#updateButtons(),
    });
    this.#query = query;
    view.beginQuery(isTraced);
    query.start();
    // On a narrow screen the results are below the editor.
    getElement("query-card").scrollIntoView({ block: "start" });
    return query;
  }

  #pausePlayback() {
    clearInterval(this.#playTimerId);
    this.#playTimerId = 0;
    getElement("play").textContent = "Play";
  }

  #updateButtons() {
    const { isOpen = false, isBusy = false, isTraced = false } = this.#query ?? {};
    if (!isOpen) this.#pausePlayback();
    if (this.#playTimerId) getElement("play").textContent = "Pause";
    setAvailable(getElement("next"), isOpen && (isTraced || !isBusy));
    setAvailable(getElement("stop"), isOpen);
    getElement("results").ariaBusy = String(isBusy);
  }

  // Marks are omitted if the text was edited after the query started, as line numbers may differ.
  #updateMarks() {
    const { program, goal } = this.workspace;
    const submittedDraft = this.#query?.draft;
    program.setMarks(
      program.text === submittedDraft?.program ? this.#view.getMarks(PROGRAM_FILE) : [],
    );
    goal.setMarks(goal.text === submittedDraft?.goal ? this.#view.getMarks("goal") : []);
  }
}
