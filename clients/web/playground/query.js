// One query in a dedicated session: earlier runs cannot affect the results, and closing the session
// cancels the query.
import { ConnectionError } from "./session.js";
import { PROGRAM_FILE } from "./terms.js";

/** @import { EndEvent, Inspection, StreamEvent } from "../wire.js" */
/** @import { Session } from "./session.js" */

/**
 * @typedef {object} Observer
 * @property {(event: StreamEvent) => void} onEvent
 * @property {(endEvent: EndEvent, timedOut: boolean) => void} onEnd A request has completed.
 * @property {(inspection: Inspection) => void} onInspection
 * @property {() => void} onStateChange `isBusy` or `isOpen` may have changed.
 */

export class Query {
  isOpen = true;
  #connect;
  #observer;
  /** @type {Session | undefined} */
  #session;
  #queue = Promise.resolve();
  #queuedCount = 0;
  #solutionCount = 0;

  /**
   * @param {import("./workspace.js").Draft} draft
   * @param {boolean} isTraced Whether the query can be stepped.
   * @param {() => Promise<Session>} connect
   * @param {Observer} observer Is not called after `close`.
   */
  constructor(draft, isTraced, connect, observer) {
    this.draft = draft;
    this.isTraced = isTraced;
    this.#connect = connect;
    this.#observer = observer;
  }

  get isBusy() {
    return this.isOpen && this.#queuedCount > 0;
  }

  /** Loads the program, and suspends the query before its first step. */
  start() {
    const { program, goal, proofs, parallel, use, input } = this.draft;
    this.#enqueueTask(async () => {
      const session = await this.#connect();
      if (!this.isOpen) return session.close();
      this.#session = session;
      session.onStreamEvent = (event) => {
        if (event.event === "solution") this.#solutionCount++;
        this.#observer.onEvent(event);
      };
      const traceFields = { trace: 1, flags: { track_variables: "on" } };
      await this.#executeRequest({
        op: "solve",
        use: use.trim() || undefined,
        theory: `:- consult('${PROGRAM_FILE}').`,
        files: { [PROGRAM_FILE]: program },
        input,
        goal,
        terms: "text",
        limit: 0,
        explain: proofs,
        engine: parallel && !this.isTraced ? "concurrent" : "classic",
        ...(this.isTraced ? traceFields : {}),
      });
    });
  }

  /**
   * Fetches up to `limit` solutions. At the server's timeout the query is suspended.
   * @param {number} limit
   */
  next(limit) {
    this.#advanceQuery({ op: "next", limit, on_timeout: "suspend" });
  }

  step() {
    this.#advanceQuery({ op: "step", steps: 1 });
  }

  close() {
    this.isOpen = false;
    this.#session?.close();
  }

  /** @param {{op: string, limit?: number} & Record<string, unknown>} request */
  #advanceQuery(request) {
    this.#enqueueTask(async () => {
      await this.#executeRequest(request);
      if (!this.isTraced || !this.isOpen) return;
      const inspection = await this.#session?.sendRequest({ op: "inspect" });
      if (inspection?.error) this.#observer.onEnd(inspection, false);
      else this.#observer.onInspection(/** @type {EndEvent & Inspection} */ (inspection));
    });
  }

  /** @param {{op: string, limit?: number} & Record<string, unknown>} request */
  async #executeRequest(request) {
    const session = /** @type {Session} */ (this.#session);
    const expectedCount = this.#solutionCount + (request.limit ?? 0);
    const { disconnectCount } = session;
    const endEvent = await session.sendRequest(request);
    const remainingCount = endEvent.status === "more" ? expectedCount - this.#solutionCount : 0;
    // A disconnect ends the running request early, like a timeout.
    const wasInterrupted = remainingCount > 0 && session.disconnectCount > disconnectCount;
    this.#handleEnd(endEvent, remainingCount > 0 && !wasInterrupted);
    if (wasInterrupted) await this.#executeRequest({ ...request, limit: remainingCount });
  }

  /**
   * @param {EndEvent} endEvent
   * @param {boolean} timedOut
   */
  #handleEnd(endEvent, timedOut) {
    if (!this.isOpen) return;
    if (endEvent.status !== "more") this.close();
    this.#observer.onEnd(endEvent, timedOut);
    this.#observer.onStateChange();
  }

  /**
   * Runs `task` after the queued tasks, so no key press is lost while a request is pending.
   * @param {() => Promise<void>} task
   */
  #enqueueTask(task) {
    this.#queuedCount++;
    this.#observer.onStateChange();
    this.#queue = this.#queue.then(async () => {
      try {
        if (this.isOpen) await task();
      } catch (error) {
        if (!(error instanceof ConnectionError)) throw error;
        const errorBody = { code: "disconnected", message: error.message };
        this.#handleEnd({ event: "error", error: errorBody }, false);
      } finally {
        this.#queuedCount--;
        if (this.isOpen) this.#observer.onStateChange();
      }
    });
  }
}
