// One WebSocket connection.
import { raceAbortSignal } from "./endpoint.js";
import { ConnectionError } from "./errors.js";
import { parseErrorResponse } from "./rest.js";

export interface SocketEvents {
  onMessage(frame: string): void;
  /** Called once, even if the socket never opened. `errorBody` is from a rejected handshake. */
  onClose(closeCode: number, cause: string, errorBody?: string): void;
}

export interface Socket {
  send(frame: string): void;
  /** Closes with code 1000, which ends the session on the server. */
  close(): void;
  /** Disconnects, and leaves the session resumable. */
  abort(): void;
}

export type OpenSocket = (events: SocketEvents) => Socket;

/** The only close code that ends a session. Any other code leaves the session resumable. */
export const NORMAL_CLOSURE = 1000;
const ABORT_CLOSE_CODE = 4001;

export function openBrowserSocket(url: string, token: string, events: SocketEvents): Socket {
  // A subprotocol name cannot contain characters such as "/" and "=".
  const escaped = token.replace(
    /[^\w.~-]/g,
    (character) => `%${character.charCodeAt(0).toString(16)}`,
  );
  const socket = new WebSocket(url, token ? ["resolvent", `bearer.${escaped}`] : []);
  let cause = "cannot open a session: unreachable server, invalid token or expired session";
  // On unload a browser sends code 1001. A page that enters the back/forward cache may resume.
  const closeOnUnload = ({ persisted }: PageTransitionEvent) => {
    if (!persisted) socket.close(NORMAL_CLOSURE);
  };
  globalThis.addEventListener?.("pagehide", closeOnUnload);
  socket.onopen = () => (cause = "the connection was lost");
  socket.onmessage = (event) => events.onMessage(event.data);
  socket.onclose = ({ code }) => {
    globalThis.removeEventListener?.("pagehide", closeOnUnload);
    events.onClose(code, cause);
  };
  return {
    send: (frame) => socket.send(frame),
    close: () => socket.close(NORMAL_CLOSURE),
    abort: () => socket.close(ABORT_CLOSE_CODE),
  };
}

export class WebSocketConnection {
  readonly #socket: Socket;
  #frames: string[] = [];
  #failure?: Error;
  #closeCode?: number;
  #notifyReceiver = () => {};
  readonly #closed = Promise.withResolvers<undefined>();

  constructor(open: OpenSocket) {
    this.#socket = open({
      onMessage: (frame) => {
        this.#frames.push(frame);
        this.#notifyReceiver();
      },
      onClose: (closeCode, cause, errorBody) => {
        this.#closeCode = closeCode;
        this.#fail(errorBody ? parseErrorResponse(cause, errorBody) : new ConnectionError(cause));
      },
    });
  }

  get isOpen(): boolean {
    return !this.#failure;
  }

  /** Requires a completed handshake. `frame` is lost if the connection has failed. */
  send(frame: string): void {
    if (this.isOpen) this.#socket.send(frame);
  }

  /** Returns the next frame. Throws if the connection closes or `responseTimeoutMs` elapses. */
  async receive(responseTimeoutMs: number, signal?: AbortSignal): Promise<string> {
    if (this.#frames.length === 0 && this.isOpen) {
      const timer = setTimeout(() => {
        this.#fail(new ConnectionError(`no event received for ${responseTimeoutMs} ms`));
        this.#socket.abort();
      }, responseTimeoutMs);
      const notified = new Promise<void>((resolve) => (this.#notifyReceiver = resolve));
      await raceAbortSignal(notified, signal).finally(() => clearTimeout(timer));
    }
    const frame = this.#frames.shift();
    if (frame === undefined) throw this.#failure;
    return frame;
  }

  /** Sends close code 1000, which ends the session. Returns whether that was confirmed. */
  async close(): Promise<boolean> {
    this.#socket.close();
    await this.#closed.promise;
    return this.#closeCode === NORMAL_CLOSURE;
  }

  #fail(error: Error): void {
    this.#failure ??= error;
    this.#notifyReceiver();
    this.#closed.resolve(undefined);
  }
}
