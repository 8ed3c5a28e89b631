// The query's output. It may be unbounded, so only the last MAX_OUTPUT_LENGTH characters are kept,
// and the view is redrawn at most once per animation frame.
import { getElement, formatCount } from "./dom.js";

const MAX_OUTPUT_LENGTH = 100_000;

export class OutputView {
  #view = getElement("output");
  #text = "";
  #totalLength = 0;
  #animationFrameId = 0;

  clear() {
    this.#text = "";
    this.#totalLength = 0;
    this.flush();
  }

  /** @param {string} text */
  appendText(text) {
    this.#totalLength += text.length;
    this.#text += text;
    if (this.#text.length > 2 * MAX_OUTPUT_LENGTH)
      this.#text = this.#text.slice(-MAX_OUTPUT_LENGTH);
    this.#animationFrameId ||= requestAnimationFrame(() => this.flush());
  }

  flush() {
    cancelAnimationFrame(this.#animationFrameId);
    this.#animationFrameId = 0;
    getElement("output-card").hidden = this.#totalLength === 0;
    const truncationNotice = getElement("output-truncated");
    truncationNotice.hidden = this.#totalLength <= MAX_OUTPUT_LENGTH;
    truncationNotice.textContent = `the last ${formatCount(MAX_OUTPUT_LENGTH, "character")}`;
    const visibleText = this.#text.slice(-MAX_OUTPUT_LENGTH);
    if (visibleText === this.#view.textContent) return;
    this.#view.textContent = visibleText;
    this.#view.scrollTop = this.#view.scrollHeight;
  }
}
