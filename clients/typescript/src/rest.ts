// The REST backend: HTTP requests with retries.
import type { Backend, RequestOptions, WireInspection, WirePage } from "./backend.js";
import {
  Backoff,
  getAuthorizationHeaders,
  getResponseTimeoutMs,
  type Endpoint,
} from "./endpoint.js";
import {
  CommitUnknownError,
  ConnectionError,
  isOverloaded,
  RequestError,
  type ErrorBody,
} from "./errors.js";
import type { HttpResponse, SendHttpRequest } from "./http.js";
import { parseReply, serializeRequest, type Fields } from "./wire.js";

const RELEASE_TIMEOUT_MS = 2000;
const GATEWAY_STATUSES = [502, 503, 504];
// Node.js error codes that mean the request was not sent. Browsers expose no error code.
const CONNECT_ERROR_CODES = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "CONNECT_TIMEOUT"];

export interface RestRequest extends RequestOptions {
  method: string;
  path: string;
  fields?: Fields;
  headers?: Record<string, string>;
  /** Required for a write, so that the server applies it once despite retries. */
  idempotencyKey?: string;
}

/** The outcome of one unsuccessful attempt to send a request. */
interface Failure {
  error: Error;
  mayHaveExecuted: boolean;
  isTransient: boolean;
  retryAfterMs?: number;
}

/** Converts the `body` of an error response to an exception. */
export function parseErrorResponse(status: string, body: string): RequestError | ConnectionError {
  try {
    const { error } = JSON.parse(body) as { error: ErrorBody };
    if (Array.isArray(error.details)) return new RequestError(error);
  } catch {
    // The body is not JSON, so it is from a proxy or another program.
  }
  return new ConnectionError(`${status} is not a resolvent response: ${body.slice(0, 200)}`);
}

/** Throws the RequestError of `response`, unless a retry may succeed. */
function classifyErrorResponse({ status, body, retryAfter }: HttpResponse): Failure {
  const error = parseErrorResponse(`HTTP ${status}`, body);
  const retryAfterMs = 1000 * Number(retryAfter) || 0;
  if (error instanceof ConnectionError) {
    const isTransient = GATEWAY_STATUSES.includes(status);
    return { error, mayHaveExecuted: status < 300 || status >= 500, isTransient, retryAfterMs };
  }
  const mayHaveExecuted = (error.code as string) === "commit_unknown";
  if (!mayHaveExecuted && !isOverloaded(error)) throw error;
  return { error, mayHaveExecuted, isTransient: true, retryAfterMs };
}

function classifyNetworkError(cause: NodeJS.ErrnoException, url: string): Failure {
  const message = `no response from ${new URL(url).host}: ${cause.code ?? cause.message}`;
  const mayHaveExecuted = !CONNECT_ERROR_CODES.includes(cause.code ?? "");
  return { error: new ConnectionError(message, { cause }), mayHaveExecuted, isTransient: true };
}

export class RestBackend implements Backend {
  readonly isStateless = true;
  readonly #endpoint: Endpoint;
  readonly #sendHttpRequest: SendHttpRequest;

  constructor(endpoint: Endpoint, sendHttpRequest: SendHttpRequest) {
    this.#endpoint = endpoint;
    this.#sendHttpRequest = sendHttpRequest;
  }

  /** Retries transient failures. */
  async sendRequest<T>(request: RestRequest): Promise<T> {
    const { fields, idempotencyKey, signal } = request;
    const body = fields && serializeRequest(fields);
    const backoff = new Backoff(this.#endpoint, signal);
    let mayHaveExecuted = false;
    for (;;) {
      const result = await this.#sendOnce(request, body, getResponseTimeoutMs(fields));
      if ("status" in result) {
        if (result.status === 204) return undefined as T;
        if (result.status < 300 && result.body.startsWith("{")) {
          return parseReply(result.body, request.hasTextTerms);
        }
      }
      signal?.throwIfAborted();
      const failure = "status" in result ? classifyErrorResponse(result) : result;
      mayHaveExecuted ||= failure.mayHaveExecuted;
      // An `overloaded` reply to a retry says nothing about the earlier attempts.
      const error =
        mayHaveExecuted && idempotencyKey !== undefined
          ? new CommitUnknownError(failure.error, idempotencyKey)
          : failure.error;
      if (!failure.isTransient) throw error;
      await backoff.waitOrThrow(error, failure.retryAfterMs);
    }
  }

  async #sendOnce(
    request: RestRequest,
    body: string | undefined,
    timeoutMs: number,
  ): Promise<HttpResponse | Failure> {
    // The timer of AbortSignal.timeout cannot be cleared when the request completes.
    const timeoutController = new AbortController();
    const timer = setTimeout(() => timeoutController.abort(), timeoutMs);
    try {
      return await this.#sendHttpRequest(this.#endpoint.url + request.path, {
        method: request.method,
        headers: {
          "Content-Type": "application/json",
          ...getAuthorizationHeaders(this.#endpoint.token),
          ...(request.idempotencyKey && { "Idempotency-Key": request.idempotencyKey }),
          ...request.headers,
        },
        body,
        signal: request.signal
          ? AbortSignal.any([timeoutController.signal, request.signal])
          : timeoutController.signal,
      });
    } catch (cause) {
      return classifyNetworkError(cause as Error, this.#endpoint.url);
    } finally {
      clearTimeout(timer);
    }
  }

  solve(fields: Fields, options: RequestOptions): Promise<WirePage> {
    return this.sendRequest({ method: "POST", path: "/v1/solve", fields, ...options });
  }

  next(cursor: string, fields: Fields, options: RequestOptions): Promise<WirePage> {
    return this.sendRequest({
      method: "POST",
      path: `/v1/cursors/${cursor}/next`,
      fields,
      ...options,
    });
  }

  async step(): Promise<WirePage> {
    throw new TypeError("step() requires a query of a session");
  }

  inspect(cursor: string, options: RequestOptions): Promise<WireInspection> {
    return this.sendRequest({ method: "GET", path: `/v1/cursors/${cursor}`, ...options });
  }

  /** Deletes `cursor` without retries. If the request fails, the cursor expires later. */
  async release(cursor: string): Promise<void> {
    const request = { method: "DELETE", path: `/v1/cursors/${cursor}` };
    await this.#sendOnce(request, undefined, RELEASE_TIMEOUT_MS);
  }
}
