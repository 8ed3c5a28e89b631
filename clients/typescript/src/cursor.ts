// Cursors: one execution of a query, advanced by one request at a time.
import type { Backend, RequestOptions, WirePage, WireSolution, WireTransition } from "./backend.js";
import { HaltError } from "./errors.js";
import type { Bindings, Solution } from "./results.js";
import type { Term } from "./terms.js";
import type { Inspection, Transition } from "./tracing.js";
import type { Fields } from "./wire.js";

/** The result of one request. A page without solutions is not necessarily the last page. */
export interface Page<B = Bindings> {
  solutions: Solution<B>[];
  transitions: Transition[];
}

/** The output, warnings, effects, errors and trace of the query's latest execution. */
export class QueryMetadata {
  output = "";
  warnings: string[] = [];
  version: number | undefined = undefined;
  effects: Term[] = [];
  errors: HaltError[] = [];
  trace: Transition[] = [];
  traceTruncated = false;
}

function decodeSolution<B>({ bindings, constraints, proof }: WireSolution): Solution<B> {
  const solution = bindings as Solution<B>;
  if (constraints) solution.constraints = constraints;
  if (proof) solution.proof = proof;
  return solution;
}

function decodeTransition({ step, state, depth, goal, proved }: WireTransition): Transition {
  return { step, state, depth, goal, proved: proved ?? false };
}

/**
 * Starts the query on the first call. Calls must not overlap. `next`, `step` and `inspect` return
 * undefined after the query has ended. If a halt ends a non-empty page, the page is returned and
 * the following call throws the HaltError.
 */
export class Cursor<B = Bindings> implements AsyncDisposable {
  readonly #backend: Backend;
  readonly #metadata: QueryMetadata;
  readonly #requestOptions: RequestOptions;
  #fields: Fields;
  #cursorId?: string;
  #hasEnded = false;
  #haltError?: HaltError;

  constructor(backend: Backend, fields: Fields, metadata: QueryMetadata, signal?: AbortSignal) {
    this.#backend = backend;
    this.#fields = fields;
    this.#metadata = metadata;
    this.#requestOptions = { signal, hasTextTerms: fields.terms === "text" };
  }

  /** Fetches up to `limit` more solutions. */
  async next(limit = 1): Promise<Page<B> | undefined> {
    if (this.#checkEnded()) return;
    if (this.#cursorId === undefined) return this.#start(limit);
    const { timeoutMs } = this.#fields;
    return this.#processReply(
      await this.#backend.next(this.#cursorId, { limit, timeoutMs }, this.#requestOptions),
    );
  }

  /** Executes up to `steps` more transitions. Requires a session and the option `trace`. */
  async step(steps = 1): Promise<Page<B> | undefined> {
    const cursorId = await this.#ensureStarted();
    if (cursorId === undefined) return;
    const { timeoutMs } = this.#fields;
    return this.#processReply(
      await this.#backend.step(cursorId, { steps, timeoutMs }, this.#requestOptions),
    );
  }

  async inspect(): Promise<Inspection | undefined> {
    const cursorId = this.#hasEnded ? undefined : await this.#ensureStarted();
    if (cursorId === undefined) return;
    const inspection = await this.#backend.inspect(cursorId, this.#requestOptions);
    return {
      ...decodeTransition(inspection),
      traced: inspection.traced,
      frames: inspection.frames,
      choicePoints: inspection.choice_points,
      choicePointCount: inspection.choice_point_count,
    };
  }

  /** Releases the query on the server. */
  async close(): Promise<void> {
    const cursorId = this.#cursorId;
    this.#cursorId = this.#haltError = undefined;
    this.#hasEnded = true;
    if (cursorId !== undefined) await this.#backend.release(cursorId);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  #checkEnded(): boolean {
    if (this.#haltError) throw this.#haltError;
    return this.#hasEnded;
  }

  async #ensureStarted(): Promise<string | undefined> {
    if (this.#cursorId === undefined && !this.#hasEnded) await this.#start(0);
    return this.#checkEnded() ? undefined : this.#cursorId;
  }

  async #start(limit: number): Promise<Page<B>> {
    Object.assign(this.#metadata, new QueryMetadata());
    const reply = await this.#backend.solve({ ...this.#fields, limit }, this.#requestOptions);
    // If a page without a cursor is interrupted, the second attempt needs a cursor to continue.
    this.#fields = { ...this.#fields, keep: true };
    return this.#processReply(reply);
  }

  #processReply(reply: WirePage): Page<B> {
    const solutions = reply.solutions.map(decodeSolution<B>);
    const transitions = (reply.trace ?? []).map(decodeTransition);
    this.#updateMetadata(reply, transitions);
    this.#cursorId = reply.cursor;
    this.#hasEnded = reply.status !== "more";
    if (reply.error) {
      this.#haltError = new HaltError(reply.error);
      if (solutions.length + transitions.length === 0) throw this.#haltError;
    }
    return { solutions, transitions };
  }

  #updateMetadata(reply: WirePage, transitions: Transition[]): void {
    const metadata = this.#metadata;
    metadata.output += reply.output;
    metadata.warnings.push(...reply.warnings);
    metadata.version = reply.version;
    for (const effect of reply.effects ?? []) metadata.effects.push(effect);
    for (const error of reply.errors ?? []) metadata.errors.push(new HaltError(error));
    // The server applies `trace` to each page. Appending after a truncated page would leave a gap.
    if (metadata.traceTruncated) return;
    const remainingCount = Number(this.#fields.trace ?? 0) - metadata.trace.length;
    for (const transition of transitions.slice(0, remainingCount)) metadata.trace.push(transition);
    metadata.traceTruncated = transitions.length > remainingCount || reply.trace_truncated === true;
  }
}
