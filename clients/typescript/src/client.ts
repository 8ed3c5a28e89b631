import type { Endpoint } from "./endpoint.js";
import { sendWithFetch, type HttpRequest, type HttpResponse } from "./http.js";
import { QueryFactory } from "./query.js";
import { RestBackend } from "./rest.js";
import type { Theory, TheorySummary, WriteResult } from "./results.js";
import { ResumableSession } from "./resumable-session.js";
import { Session } from "./session.js";
import { openBrowserSocket, type Socket, type SocketEvents } from "./websocket-connection.js";
import type { Facts, Fields, Source } from "./wire.js";

const DEFAULT_URL = "http://127.0.0.1:8080";
const DEFAULT_RETRY_MS = 10_000;

export interface ClientOptions {
  token?: string;
  /** How long to retry, from the first failure, if the server is unreachable or overloaded. */
  retryMs?: number;
}

interface WriteOptions {
  /** The expected current version; 0 requires that the theory does not exist. */
  ifVersion?: number;
  /** The server applies writes with the same key once. The default is a new random key. */
  idempotencyKey?: string;
}

const getTheoryPath = (name: string) => `/v1/theories/${encodeURIComponent(name)}`;

// crypto.randomUUID is unavailable on pages that are served over plain HTTP.
function generateIdempotencyKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Client extends QueryFactory {
  readonly #endpoint: Endpoint;
  readonly #rest: RestBackend;

  /**
   * If `url` is undefined, Node.js reads RESOLVENT_URL and RESOLVENT_TOKEN from the environment.
   */
  constructor(url = DEFAULT_URL, { token = "", retryMs = DEFAULT_RETRY_MS }: ClientOptions = {}) {
    if (!/^https?:\/\//.test(url)) {
      throw new TypeError("url must start with http:// or https://");
    }
    const endpoint = { url: new URL(url).href.replace(/\/$/, ""), token: token.trim(), retryMs };
    const rest = new RestBackend(endpoint, (...args) => this.sendHttpRequest(...args));
    super(rest);
    this.#endpoint = endpoint;
    this.#rest = rest;
  }

  session(): Session {
    const endpoint = this.#endpoint;
    return new Session(
      new ResumableSession(endpoint, (url, events) => this.openSocket(url, endpoint.token, events)),
    );
  }

  /**
   * Creates a theory, or replaces its source and keeps its data. `facts` replaces only the
   * relations that it names; `replaceFacts` first drops all data.
   */
  putTheory(
    name: string,
    theory: string,
    options: Source & { replaceFacts?: boolean } & WriteOptions = {},
  ): Promise<WriteResult> {
    const { ifVersion, idempotencyKey, ...source } = options;
    const fields = { ...source, theory };
    return this.#sendWrite("PUT", getTheoryPath(name), { ifVersion, idempotencyKey }, fields);
  }

  /**
   * Atomically removes the facts that unify with a row of `remove`, then appends `add`. `create`
   * allows a relation that the theory's rules do not define, declare or call.
   */
  updateFacts(
    name: string,
    update: { add?: Facts; remove?: Facts; create?: boolean } & WriteOptions,
  ): Promise<WriteResult> {
    const { ifVersion, idempotencyKey, ...fields } = update;
    const path = `${getTheoryPath(name)}/facts`;
    return this.#sendWrite("POST", path, { ifVersion, idempotencyKey }, fields);
  }

  deleteTheory(name: string, options: WriteOptions = {}): Promise<void> {
    return this.#sendWrite("DELETE", getTheoryPath(name), options);
  }

  getTheory(name: string): Promise<Theory> {
    return this.#rest.sendRequest({ method: "GET", path: getTheoryPath(name) });
  }

  async listTheories(): Promise<TheorySummary[]> {
    const request = { method: "GET", path: "/v1/theories" };
    return (await this.#rest.sendRequest<{ theories: TheorySummary[] }>(request)).theories;
  }

  protected sendHttpRequest(url: string, request: HttpRequest): Promise<HttpResponse> {
    return sendWithFetch(url, request);
  }

  protected openSocket(url: string, token: string, events: SocketEvents): Socket {
    return openBrowserSocket(url, token, events);
  }

  async #sendWrite<T>(
    method: string,
    path: string,
    options: WriteOptions,
    fields?: Fields,
  ): Promise<T> {
    const { ifVersion, idempotencyKey = generateIdempotencyKey() } = options;
    if (!/^[!-~]+$/.test(idempotencyKey)) {
      throw new TypeError("idempotencyKey must be printable ASCII without spaces");
    }
    const headers: Record<string, string> = {};
    if (ifVersion === 0) headers["If-None-Match"] = "*";
    else if (ifVersion !== undefined) headers["If-Match"] = `"${ifVersion}"`;
    return this.#rest.sendRequest({ method, path, fields, headers, idempotencyKey });
  }
}
