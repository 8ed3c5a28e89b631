import type { ResumableSession } from "./resumable-session.js";
import { HaltError } from "./errors.js";
import { wrapFunction, type Relation } from "./host-predicates.js";
import { QueryFactory } from "./query.js";
import type { ConsultResult } from "./results.js";
import type { Input, Term } from "./terms.js";
import type { Source } from "./wire.js";

/** Keeps clauses, flags and operators between queries. Connects on first use. */
export class Session extends QueryFactory implements AsyncDisposable {
  readonly #backend: ResumableSession;

  constructor(backend: ResumableSession) {
    super(backend);
    this.#backend = backend;
  }

  /** Loads `theory` and the `facts`, `files` and `flags` of `options` atomically. */
  async consult(
    theory: string,
    options: Source & { use?: string; version?: number; minVersion?: number } = {},
  ): Promise<ConsultResult> {
    const { error, warnings, output } = await this.#backend.sendRequest({
      ...options,
      op: "consult",
      theory,
    });
    if (error) throw new HaltError(error);
    return { warnings, output };
  }

  /**
   * Implements `name`/`arity` with `relation`, which receives the call's arguments and returns rows
   * to unify with them, or a boolean.
   */
  async provide<A extends Term[]>(
    name: string,
    arity: number,
    relation: Relation<A>,
  ): Promise<void> {
    // Register before sending: a query that calls the predicate may already be queued.
    this.#backend.relations.set(`${name}/${arity}`, relation as Relation);
    await this.#backend.sendRequest({ op: "provide", name, arity });
  }

  /**
   * Implements `name`/`arity` with `compute`, which receives all arguments except the last and
   * returns the last, or undefined or null to fail.
   */
  provideFunction<A extends Term[]>(
    name: string,
    arity: number,
    compute: Relation<A, Input | undefined>,
  ): Promise<void> {
    return this.provide(name, arity, wrapFunction(compute as Relation<Term[], Input | undefined>));
  }

  /** Removes the session's clauses, open queries and provided predicates. */
  async reset(): Promise<void> {
    await this.#backend.sendRequest({ op: "reset" });
  }

  close(): Promise<void> {
    return this.#backend.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
