// The session backend: requests and events over a WebSocket that reconnects and resumes.
import type {
  Backend,
  RequestOptions,
  WireInspection,
  WirePage,
  WireSolution,
  WireTransition,
} from "./backend.js";
import { raceAbortSignal, Backoff, getResponseTimeoutMs, type Endpoint } from "./endpoint.js";
import { ConnectionError, isOverloaded, RequestError, type ErrorBody } from "./errors.js";
import { WebSocketConnection, type Socket, type SocketEvents } from "./websocket-connection.js";
import { callRelation, type CallEvent, type Relation } from "./host-predicates.js";
import { parseReply, serializeRequest, type Fields } from "./wire.js";

type FinalEvent =
  | ({ event: "end" } & Omit<WirePage, "solutions" | "output">)
  | { event: "error"; error: ErrorBody };
type RequestEvent = { id: number | null; seq: number } & (
  | FinalEvent
  | ({ event: "solution" } & WireSolution)
  | ({ event: "transition" } & WireTransition)
  | ({ event: "call" } & CallEvent)
  | { event: "output"; text: string }
);
type HelloEvent = { event: "hello"; session: string; last_seq: number; last_request_id?: number };

const CLOSE_TIMEOUT_MS = 2000;

/** The events received for one execution of a request. */
class Execution {
  readonly solutions: WireSolution[] = [];
  readonly trace: WireTransition[] = [];
  output = "";
  /** The value that the provided function threw in the latest `call`. */
  thrown?: unknown;
}

interface PendingRequest extends RequestOptions {
  id: number;
  responseTimeoutMs: number;
  execution: Execution;
}

/**
 * Runs one request at a time, and collects its events into a page in the REST format.
 *
 * Requests are sent in the order of their ids. The `last_request_id` of a connection's `hello`
 * therefore separates the requests that the server has from those that must be sent again.
 */
export class ResumableSession implements Backend {
  readonly isStateless = false;
  /** The provided predicates, keyed by "name/arity". */
  readonly relations = new Map<string, Relation>();
  readonly #endpoint: Endpoint;
  readonly #openSocket: (url: string, events: SocketEvents) => Socket;
  #connection?: WebSocketConnection;
  /** `#connection`, once the lost requests have been sent on it. */
  #readyConnection?: WebSocketConnection;
  /** The `hello` of `#connection`, until the events up to its `last_seq` have been read. */
  #hello?: HelloEvent;
  #sessionId?: string;
  #lastSeq = 0;
  #lastRequestId = 0;
  /** The serialized requests that have no final event yet, by id. */
  readonly #unansweredRequests = new Map<number, string>();
  /** A call outlives its request if a disconnect ends that request with `more`. */
  #latestReply?: string;
  #requestQueue: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(endpoint: Endpoint, openSocket: (url: string, events: SocketEvents) => Socket) {
    this.#endpoint = endpoint;
    this.#openSocket = openSocket;
  }

  solve(fields: Fields, options: RequestOptions): Promise<WirePage> {
    return this.sendRequest({ op: "solve", ...fields }, options);
  }

  next(cursor: string, fields: Fields, options: RequestOptions): Promise<WirePage> {
    return this.sendRequest({ op: "next", cursor, ...fields }, options);
  }

  step(cursor: string, fields: Fields, options: RequestOptions): Promise<WirePage> {
    return this.sendRequest({ op: "step", cursor, ...fields }, options);
  }

  inspect(cursor: string, options: RequestOptions): Promise<WireInspection> {
    return this.sendRequest({ op: "inspect", cursor }, options) as Promise<
      WirePage & WireInspection
    >;
  }

  async release(cursor: string): Promise<void> {
    this.#submitRequest({ op: "close", cursor });
  }

  /** Sends close code 1000, on a new connection if the current connection was lost. */
  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    if ((await this.#connection?.close()) || !this.#sessionId) return;
    // If this attempt fails too, the session expires on the server.
    const connection = this.#openConnection();
    await connection.receive(CLOSE_TIMEOUT_MS).catch(() => undefined);
    await connection.close();
  }

  sendRequest(fields: Fields, options: RequestOptions = {}): Promise<WirePage> {
    const { signal } = options;
    const page = this.#requestQueue.then(async () => {
      const backoff = new Backoff(this.#endpoint, signal);
      for (;;) {
        signal?.throwIfAborted();
        try {
          return await this.#executeRequest(fields, options);
        } catch (error) {
          if (!isOverloaded(error)) throw error;
          await backoff.waitOrThrow(error);
        }
      }
    });
    this.#requestQueue = page.catch(() => undefined);
    return raceAbortSignal(page, signal);
  }

  async #executeRequest(fields: Fields, options: RequestOptions): Promise<WirePage> {
    const request: PendingRequest = {
      ...options,
      id: this.#submitRequest(fields),
      responseTimeoutMs: getResponseTimeoutMs(fields),
      execution: new Execution(),
    };
    const finalEvent = await this.#waitForEnd(request).catch((error) => {
      this.#unansweredRequests.delete(request.id);
      this.#submitRequest({ op: "cancel", target: request.id });
      throw error;
    });
    if (finalEvent.event === "error") throw new RequestError(finalEvent.error);
    const { solutions, trace, output, thrown } = request.execution;
    if (finalEvent.error?.code === "exception") finalEvent.error.cause = thrown;
    return { ...finalEvent, solutions, trace, output };
  }

  /** Sends the request now, or as soon as a connection is ready. Returns the request's id. */
  #submitRequest(fields: Fields): number {
    const id = ++this.#lastRequestId;
    const text = serializeRequest({ id, ...fields });
    this.#unansweredRequests.set(id, text);
    this.#readyConnection?.send(text);
    return id;
  }

  /** Returns the `end` or `error` event of `request`, reconnecting as needed. */
  async #waitForEnd(request: PendingRequest): Promise<FinalEvent> {
    let backoff = new Backoff(this.#endpoint, request.signal);
    for (;;) {
      if (this.#isClosed) throw new Error("the session is closed");
      const previousSeq = this.#lastSeq;
      try {
        if (!this.#connection?.isOpen) {
          this.#hello = undefined;
          this.#connection = this.#openConnection();
        }
        return await this.#readEvents(this.#connection, request);
      } catch (error) {
        if (!(error instanceof ConnectionError) && !isOverloaded(error)) throw error;
        if (this.#lastSeq !== previousSeq) backoff = new Backoff(this.#endpoint, request.signal);
        await backoff.waitOrThrow(error);
      }
    }
  }

  #openConnection(): WebSocketConnection {
    let url = `${this.#endpoint.url.replace(/^http/, "ws")}/v1/session`;
    if (this.#sessionId) url += `?resume=${this.#sessionId}&after=${this.#lastSeq}`;
    return new WebSocketConnection((events) => this.#openSocket(url, events));
  }

  /** Handles events until the final event of `request`, and returns that event. */
  async #readEvents(connection: WebSocketConnection, request: PendingRequest): Promise<FinalEvent> {
    for (;;) {
      // The replayed events come first, because they may complete a request.
      if (this.#hello && this.#lastSeq >= this.#hello.last_seq) {
        this.#sendLostRequests(connection, this.#hello.last_request_id ?? 0, request);
        this.#hello = undefined;
      }
      const frame = await connection.receive(request.responseTimeoutMs, request.signal);
      const event = parseReply<RequestEvent | HelloEvent>(frame, request.hasTextTerms);
      if (event.event === "hello") {
        this.#sessionId = event.session;
        this.#hello = event;
        continue;
      }
      this.#lastSeq = event.seq;
      if (event.event === "end" || event.event === "error") {
        // A null id means that the server could not parse the id of a request.
        if (event.event === "error" && event.id === null) throw new RequestError(event.error);
        this.#unansweredRequests.delete(event.id as number);
        if (event.id === request.id) return event;
        if (event.event === "end" && event.cursor) {
          // An abandoned request ended before its `cancel` arrived.
          this.#submitRequest({ op: "close", cursor: event.cursor });
        }
      } else if (event.id === request.id) {
        this.#handleEvent(event, request);
      }
    }
  }

  #sendLostRequests(
    connection: WebSocketConnection,
    lastRequestId: number,
    request: PendingRequest,
  ): void {
    // After a crash, the server may have forgotten a request that had produced events.
    if (request.id > lastRequestId) request.execution = new Execution();
    // The server ignores a duplicate reply.
    if (this.#latestReply) connection.send(this.#latestReply);
    for (const [id, text] of this.#unansweredRequests) {
      if (id > lastRequestId) connection.send(text);
    }
    this.#readyConnection = connection;
  }

  #handleEvent(event: RequestEvent, request: PendingRequest): void {
    if (event.event === "solution") request.execution.solutions.push(event);
    else if (event.event === "transition") request.execution.trace.push(event);
    else if (event.event === "output") request.execution.output += event.text;
    else if (event.event === "call") void this.#handleCall(event, request);
  }

  // Runs concurrently with event handling, so the query's timeout also covers the function.
  async #handleCall(call: CallEvent, request: PendingRequest): Promise<void> {
    const { execution } = request;
    this.#latestReply = undefined;
    const relation = this.relations.get(`${call.name}/${call.args.length}`) as Relation;
    const { reply, thrown } = await callRelation(relation, call);
    // A repeated execution may reuse the call numbers of a forgotten execution.
    if (execution !== request.execution) return;
    execution.thrown = thrown;
    this.#latestReply = reply;
    this.#readyConnection?.send(reply);
  }
}
