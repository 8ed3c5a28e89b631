// The server's address, timeouts and the retry policy.
import type { Fields } from "./wire.js";

const INITIAL_DELAY_MS = 50;
const MAX_DELAY_MS = 1000;
// The largest default `timeoutMs` of any request, and the extra time allowed for the response.
const DEFAULT_TIMEOUT_MS = 60_000;
const RESPONSE_MARGIN_MS = 30_000;
// setTimeout fires immediately if its delay is larger.
const MAX_TIMER_MS = 2 ** 31 - 1;

export interface Endpoint {
  url: string;
  /** The bearer token, or the empty string. */
  token: string;
  retryMs: number;
}

export function getAuthorizationHeaders(token: string): Record<string, string> {
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** Returns how long to wait for a response before the connection is considered lost. */
export function getResponseTimeoutMs(fields?: Fields): number {
  return Math.min((fields?.timeoutMs ?? DEFAULT_TIMEOUT_MS) + RESPONSE_MARGIN_MS, MAX_TIMER_MS);
}

/** Settles like `promise`, but rejects as soon as `signal` aborts. */
export function raceAbortSignal<T>(promise: Promise<T>, signal?: AbortSignal): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener("abort", abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener("abort", abort));
  });
}

/** Exponential backoff for one request. `retryMs` counts from the first failure. */
export class Backoff {
  #deadline?: number;
  #delayMs = INITIAL_DELAY_MS;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly signal?: AbortSignal,
  ) {}

  async waitOrThrow(error: unknown, minDelayMs = 0): Promise<void> {
    const now = performance.now();
    this.#deadline ??= now + this.endpoint.retryMs;
    const delayMs = Math.max(minDelayMs, (this.#delayMs * (1 + Math.random())) / 2);
    if (now + delayMs > this.#deadline) throw error;
    this.#delayMs = Math.min(2 * this.#delayMs, MAX_DELAY_MS);
    await raceAbortSignal(new Promise((resolve) => setTimeout(resolve, delayMs)), this.signal);
  }
}
