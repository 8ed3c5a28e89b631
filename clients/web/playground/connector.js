// Opens a session, and prompts for the token if the server requires one.
import { getElement, getTypedElement } from "./dom.js";
import { ConnectionError, Session } from "./session.js";
import { LocalStore } from "./storage.js";

const UNAUTHORIZED = 401;

/**
 * Resolves to the token, or to the empty string if the user cancels.
 * @param {boolean} wasRejected
 * @returns {Promise<string>}
 */
function promptForToken(wasRejected) {
  const dialog = getTypedElement("token-dialog", HTMLDialogElement);
  const field = getTypedElement("token", HTMLInputElement);
  getElement("token-rejected").hidden = !wasRejected;
  field.value = "";
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue ? field.value.trim() : "");
  });
}

/**
 * Finds out over HTTP why a handshake failed. Returns if `token` is missing or invalid, and
 * otherwise throws ConnectionError.
 * @param {string} token
 */
async function diagnoseHandshake(token) {
  const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
  const response = await fetch("v1/solve", { method: "POST", body: "{}", headers }).catch(() => {
    throw new ConnectionError("The server cannot be reached.");
  });
  if (response.status === UNAUTHORIZED) return;
  if (response.ok) {
    throw new ConnectionError(
      "The WebSocket handshake failed. The server may have reached its session limit, or be " +
        "behind a proxy that does not forward WebSockets.",
    );
  }
  const body = await response.json().catch(() => null);
  throw new ConnectionError(
    `The server rejected the request: ${body?.error?.message ?? `HTTP ${response.status}`}`,
  );
}

export class Connector {
  #store = new LocalStore("sessionStorage");

  /** Rejects with ConnectionError. */
  async connect() {
    for (let token = this.#store.get("token") ?? ""; ;) {
      const session = await Session.open(token);
      if (session) {
        this.#store.set("token", token);
        return session;
      }
      await diagnoseHandshake(token);
      token = await promptForToken(token !== "");
      if (!token) throw new ConnectionError("The server requires a token. Run again to enter it.");
    }
  }
}
