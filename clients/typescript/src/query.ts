// Queries, which fetch their solutions a page at a time.
import type { Backend } from "./backend.js";
import type { Bindings, Solution } from "./results.js";
import { QueryMetadata, Cursor } from "./cursor.js";
import type { Input } from "./terms.js";
import type { Fields, Source } from "./wire.js";

// Iteration starts with a page of one solution, so the server computes few unused solutions.
const PAGE_GROWTH_FACTOR = 8;
const MAX_PAGE_SIZE = 1000;

/** `timeoutMs` applies to each page. */
export interface QueryOptions extends Source {
  theory?: string;
  use?: string;
  /** Pins this version of the stored theory. By default a query uses the latest version. */
  version?: number;
  minVersion?: number;
  input?: string;
  terms?: "json" | "text";
  engine?: "classic" | "concurrent";
  onError?: "halt" | "continue";
  onTimeout?: "halt" | "suspend";
  explain?: boolean;
  effects?: boolean;
  trace?: number;
  /** Solutions per request. By default the page size grows from 1 to 1000. */
  pageSize?: number;
  /** Aborting also cancels the query on the server. */
  signal?: AbortSignal;
}

/** A lazy query: each iteration, `first`, `holds`, `all` or `open` executes it again. */
export class Query<B = Bindings> extends QueryMetadata implements AsyncIterable<Solution<B>> {
  readonly #backend: Backend;
  readonly #fields: Fields;
  readonly #pageSize?: number;
  readonly #signal?: AbortSignal;

  constructor(backend: Backend, { pageSize, signal, ...fields }: QueryOptions & Fields) {
    if (pageSize !== undefined && !(pageSize >= 1)) {
      throw new RangeError(`pageSize must be at least 1, got ${pageSize}`);
    }
    super();
    this.#backend = backend;
    this.#fields = fields;
    this.#pageSize = pageSize;
    this.#signal = signal;
  }

  /** Leaving the loop releases the query on the server. */
  [Symbol.asyncIterator](): AsyncGenerator<Solution<B>, void> {
    return this.#fetchSolutions(this.#pageSize ?? 1, this.#pageSize);
  }

  async first(): Promise<Solution<B> | undefined> {
    for await (const solution of this.#fetchSolutions(1, 1, !this.#backend.isStateless))
      return solution;
  }

  async holds(): Promise<boolean> {
    return (await this.first()) !== undefined;
  }

  all(): Promise<Solution<B>[]> {
    return Array.fromAsync(this.#fetchSolutions(this.#pageSize ?? MAX_PAGE_SIZE, this.#pageSize));
  }

  /** Returns a cursor for paging, stepping and inspection. Close it, or use `await using`. */
  open(): Cursor<B> {
    return this.#createCursor(true);
  }

  #createCursor(keep: boolean): Cursor<B> {
    return new Cursor(this.#backend, { ...this.#fields, keep }, this, this.#signal);
  }

  async *#fetchSolutions(
    limit: number,
    maxLimit = MAX_PAGE_SIZE,
    keep = true,
  ): AsyncGenerator<Solution<B>> {
    const cursor = this.#createCursor(keep);
    try {
      for (
        let page;
        (page = await cursor.next(limit));
        limit = Math.min(limit * PAGE_GROWTH_FACTOR, maxLimit)
      ) {
        for (const solution of page.solutions) {
          this.#signal?.throwIfAborted();
          yield solution;
        }
      }
    } finally {
      await cursor.close();
    }
  }
}

/** Provides `query` for clients and sessions. */
export abstract class QueryFactory {
  readonly #backend: Backend;

  constructor(backend: Backend) {
    this.#backend = backend;
  }

  /**
   * Creates a lazy query. `bindings` are sent as terms, and never spliced into `goal`. `B` declares
   * the variables of a solution, and is not checked at run time.
   */
  query<B = Bindings>(
    goal: string,
    bindings: Readonly<Record<string, Input>> = {},
    options: QueryOptions = {},
  ): Query<B> {
    return new Query(this.#backend, { ...options, goal, bindings });
  }
}
