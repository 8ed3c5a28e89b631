// Persistent key-value storage. If browser storage is disabled or full, values are kept in memory
// until the page is closed.

const PREFIX = "resolvent.";

export class LocalStore {
  #storageName;
  /** @type {Map<string, string>} */
  #unsaved = new Map();

  /** @param {"localStorage" | "sessionStorage"} storageName */
  constructor(storageName) {
    this.#storageName = storageName;
  }

  get isSaved() {
    return this.#unsaved.size === 0;
  }

  /** @param {string} key */
  get(key) {
    try {
      return this.#unsaved.get(key) ?? window[this.#storageName].getItem(PREFIX + key);
    } catch {
      return null;
    }
  }

  /**
   * @param {string} key
   * @param {string} value
   */
  set(key, value) {
    try {
      window[this.#storageName].setItem(PREFIX + key, value);
      this.#unsaved.delete(key);
    } catch {
      this.#unsaved.set(key, value);
    }
  }
}
