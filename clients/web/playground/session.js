// One WebSocket session, which is resumed if its connection is lost. Only one request may be
// pending at a time.

/** @import { EndEvent, HelloEvent, StreamEvent } from "../wire.js" */
/**
 * @typedef {object} PendingRequest
 * @property {string} text The serialized request.
 * @property {Record<string, number>} receivedSizes By event type, for the current execution.
 * @property {Record<string, number>} deliveredSizes By event type, over all executions.
 * @property {(endEvent: EndEvent) => void} resolve
 * @property {(error: Error) => void} reject
 */

/** The server is unreachable or rejected the connection, or the session has ended. */
export class ConnectionError extends Error {}

// The only close code that ends a session.
const NORMAL_CLOSURE = 1000;
const RESUME_TIMEOUT_MS = 5000;
const RESUME_INTERVAL_MS = 250;

/**
 * Resolves to null if the handshake fails; browsers do not expose the reason.
 * @param {string} path
 * @param {string} token
 * @returns {Promise<{socket: WebSocket, hello: HelloEvent} | null>}
 */
function openSocket(path, token) {
  const url = new URL(path, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  // A subprotocol name cannot contain characters such as "/" and "=".
  const escapedToken = token.replace(
    /[^\w.~-]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  const socket = new WebSocket(url, token ? ["resolvent", `bearer.${escapedToken}`] : []);
  return new Promise((resolve) => {
    socket.onmessage = ({ data }) => resolve({ socket, hello: JSON.parse(data) });
    socket.onclose = () => resolve(null);
  });
}

export class Session {
  #token;
  #sessionId;
  /**
   * Undefined while the session is being resumed, and after it has ended.
   * @type {WebSocket | undefined}
   */
  #socket;
  #isClosed = false;
  #lastSeq = 0;
  #lastRequestId = 0;
  /** @type {PendingRequest | undefined} */
  #pendingRequest;
  /** The number of times that the connection was lost. */
  disconnectCount = 0;
  /** @type {(event: StreamEvent) => void} */
  onStreamEvent = () => {};

  /**
   * Resolves to null if the handshake fails.
   * @param {string} token
   */
  static async open(token) {
    const connection = await openSocket("v1/session", token);
    return connection && new Session(token, connection.socket, connection.hello);
  }

  /**
   * @param {string} token
   * @param {WebSocket} socket
   * @param {HelloEvent} hello
   */
  constructor(token, socket, hello) {
    this.#token = token;
    this.#sessionId = hello.session;
    this.#attachSocket(socket, hello);
  }

  /**
   * Rejects with ConnectionError.
   * @param {{op: string} & Record<string, unknown>} request
   * @returns {Promise<EndEvent>}
   */
  sendRequest(request) {
    return new Promise((resolve, reject) => {
      const text = JSON.stringify({ id: ++this.#lastRequestId, ...request });
      this.#pendingRequest = { text, receivedSizes: {}, deliveredSizes: {}, resolve, reject };
      if (this.#isClosed) this.close();
      else this.#socket?.send(text);
    });
  }

  /** Ends the session. The server cancels the running request. */
  close() {
    this.#isClosed = true;
    this.#socket?.close(NORMAL_CLOSURE);
    this.#socket = undefined;
    this.#pendingRequest?.reject(new ConnectionError("The connection to the server was lost."));
  }

  /**
   * Sends the pending request on `socket` unless the server has already received that request.
   * @param {WebSocket} socket
   * @param {HelloEvent} hello
   */
  #attachSocket(socket, { last_request_id = 0 }) {
    this.#socket = socket;
    if (this.#isClosed) return this.close();
    socket.onmessage = ({ data }) => this.#handleEvent(JSON.parse(data));
    socket.onclose = () => this.#resumeSession();
    if (this.#pendingRequest && this.#lastRequestId > last_request_id) {
      this.#pendingRequest.receivedSizes = {};
      socket.send(this.#pendingRequest.text);
    }
  }

  async #resumeSession() {
    this.#socket = undefined;
    this.disconnectCount++;
    const path = `v1/session?resume=${this.#sessionId}&after=${this.#lastSeq}`;
    const deadline = performance.now() + RESUME_TIMEOUT_MS;
    while (!this.#isClosed && performance.now() < deadline) {
      await new Promise((resolve) => setTimeout(resolve, RESUME_INTERVAL_MS));
      const connection = await openSocket(path, this.#token);
      if (connection) return this.#attachSocket(connection.socket, connection.hello);
    }
    this.close();
  }

  /** @param {(StreamEvent | EndEvent) & {id: number | null, seq: number}} event */
  #handleEvent(event) {
    this.#lastSeq = event.seq;
    const request = this.#pendingRequest;
    if (!request || (event.id ?? this.#lastRequestId) !== this.#lastRequestId) return;
    if (event.event === "solution" || event.event === "output" || event.event === "transition") {
      this.#deliverEvent(event, request);
    } else {
      this.#pendingRequest = undefined;
      request.resolve(event);
    }
  }

  /**
   * After a server crash, a request may execute twice. This skips the solutions, transitions and
   * output characters that the first execution delivered.
   * @param {StreamEvent} event
   * @param {PendingRequest} request
   */
  #deliverEvent(event, { receivedSizes, deliveredSizes }) {
    const type = event.event;
    receivedSizes[type] = (receivedSizes[type] ?? 0) + (type === "output" ? event.text.length : 1);
    const newSize = receivedSizes[type] - (deliveredSizes[type] ?? 0);
    if (newSize <= 0) return;
    deliveredSizes[type] = receivedSizes[type];
    this.onStreamEvent(type === "output" ? { ...event, text: event.text.slice(-newSize) } : event);
  }
}
