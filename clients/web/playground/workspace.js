// The program, the goal and the options. Each example has its own draft, saved at every change.
import { getElement, createElement, getTypedElement } from "./dom.js";
import { Editor } from "./editor.js";
import { renderTerm } from "./terms.js";

/** @import { Example } from "./examples.js" */
/**
 * @typedef {object} Draft
 * @property {string} program
 * @property {string} goal
 * @property {boolean} proofs
 * @property {boolean} parallel
 * @property {string} use A stored theory's name, or empty.
 * @property {string} input
 */

export class Workspace {
  program = new Editor(getTypedElement("program", HTMLTextAreaElement), { isProgram: true });
  goal = new Editor(getTypedElement("goal", HTMLTextAreaElement), { isProgram: false });
  #exampleSelect = getTypedElement("example", HTMLSelectElement);
  #proofs = getTypedElement("proofs", HTMLInputElement);
  #parallel = getTypedElement("parallel", HTMLInputElement);
  #use = getTypedElement("use", HTMLInputElement);
  #input = getTypedElement("input", HTMLTextAreaElement);
  #restoreButton = getElement("restore");
  #examples;
  #store;
  #run;
  /**
   * The edited programs that Restore replaced, by example.
   * @type {Map<Example, string>}
   */
  #replacedPrograms = new Map();

  /**
   * @param {Example[]} examples
   * @param {import("./storage.js").LocalStore} store
   * @param {{run: () => void, clear: () => void}} actions
   */
  constructor(examples, store, { run, clear }) {
    this.#examples = examples;
    this.#store = store;
    this.#run = run;
    this.#exampleSelect.append(...examples.map(({ name, title }) => new Option(title, name)));
    this.#exampleSelect.value = store.get("example") ?? "";
    this.#exampleSelect.selectedIndex = Math.max(this.#exampleSelect.selectedIndex, 0);
    this.#exampleSelect.onchange = () => {
      store.set("example", this.#exampleSelect.value);
      clear();
      this.#loadDraft();
    };
    this.#restoreButton.onclick = () => this.#restoreOrUndo();
    for (const id of ["program", "goal", "proofs", "parallel", "use", "input"]) {
      getElement(id).addEventListener("input", () => this.#saveDraft());
    }
    // Reload when another tab saves; otherwise the next edit here would overwrite that tab's
    // changes.
    addEventListener("storage", () => this.#loadDraft());
    addEventListener("beforeunload", (event) => store.isSaved || event.preventDefault());
    this.#loadDraft();
  }

  /** @returns {Draft} */
  get draft() {
    return {
      program: this.program.text,
      goal: this.goal.text,
      proofs: this.#proofs.checked,
      parallel: this.#parallel.checked,
      use: this.#use.value,
      input: this.#input.value,
    };
  }

  get #example() {
    return this.#examples[this.#exampleSelect.selectedIndex];
  }

  get #storageKey() {
    return `draft.${this.#example.name}`;
  }

  get #suggestedGoals() {
    const userGoal = this.#store.get(`${this.#storageKey}.goal`);
    return userGoal ? [...this.#example.goals, userGoal] : this.#example.goals;
  }

  #renderSuggestions() {
    const buttons = this.#suggestedGoals.map((goal) =>
      createElement(
        "button",
        { title: goal, onclick: () => this.#runSuggestedGoal(goal) },
        renderTerm(goal),
      ),
    );
    getElement("suggestions").replaceChildren(...buttons);
  }

  /**
   * Runs `goal`. If it replaces a goal that the user typed, that goal is added to the suggestions.
   * @param {string} goal
   */
  #runSuggestedGoal(goal) {
    const replaced = this.goal.text;
    if (replaced.trim() && !this.#suggestedGoals.includes(replaced)) {
      this.#store.set(`${this.#storageKey}.goal`, replaced);
      this.#renderSuggestions();
    }
    this.goal.text = goal;
    this.#saveDraft();
    this.#run();
  }

  #loadDraft() {
    const { program, goals, proofs = false, parallel = false } = this.#example;
    /** @type {Partial<Draft>} */
    const saved = JSON.parse(this.#store.get(this.#storageKey) ?? "{}");
    this.program.text = saved.program ?? program;
    this.goal.text = saved.goal ?? goals[0] ?? "";
    this.#proofs.checked = saved.proofs ?? proofs;
    this.#parallel.checked = saved.parallel ?? parallel;
    this.#use.value = saved.use ?? "";
    this.#input.value = saved.input ?? "";
    if (saved.use || saved.input)
      getTypedElement("advanced-options", HTMLDetailsElement).open = true;
    this.#renderSuggestions();
    this.#updateRestoreButton();
  }

  get #isEdited() {
    return this.program.text !== this.#example.program;
  }

  // An unedited program is not saved, so updates of the server's example take effect.
  #saveDraft() {
    const program = this.#isEdited ? this.program.text : undefined;
    this.#store.set(this.#storageKey, JSON.stringify({ ...this.draft, program }));
    getElement("unsaved").hidden = this.#store.isSaved;
    this.#updateRestoreButton();
  }

  #updateRestoreButton() {
    const canRestore = this.#isEdited && this.#example.program !== "";
    this.#restoreButton.hidden = !canRestore && !this.#replacedPrograms.has(this.#example);
    this.#restoreButton.textContent = canRestore ? "Restore example" : "Undo restore";
  }

  #restoreOrUndo() {
    const example = this.#example;
    if (this.#isEdited) {
      this.#replacedPrograms.set(example, this.program.text);
      this.program.text = example.program;
    } else {
      this.program.text = this.#replacedPrograms.get(example) ?? example.program;
    }
    this.#saveDraft();
  }
}
