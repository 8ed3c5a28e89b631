import type { Diagnostic, SourceLocation } from "./results.js";
import type { Input, Term } from "./terms.js";

export type RequestCode =
  | "bad_request"
  | "syntax_error"
  | "load_error"
  | "unauthorized"
  | "forbidden"
  | "not_found"
  | "conflict"
  | "cursor_gone"
  | "too_large"
  | "internal"
  | "overloaded";

export type HaltCode =
  "exception" | "timeout" | "memory_limit" | "output_limit" | "cancelled" | "halted";

export type ConnectionCode = "connection_failed" | "commit_unknown";

export abstract class ResolventError extends Error {
  abstract readonly code: RequestCode | HaltCode | ConnectionCode;
}

/** No response was received, or the response was not from a resolvent server. */
export class ConnectionError extends ResolventError {
  override readonly name: string = "ConnectionError";
  readonly code: ConnectionCode = "connection_failed";
}

/** A write may have been applied. It is safe to repeat with the same `idempotencyKey`. */
export class CommitUnknownError extends ConnectionError {
  override readonly name = "CommitUnknownError";
  override readonly code = "commit_unknown";

  constructor(
    cause: Error,
    readonly idempotencyKey: string,
  ) {
    const advice = `repeat it with idempotencyKey "${idempotencyKey}"`;
    super(`the write may or may not have been applied (${cause.message}); ${advice}`, { cause });
  }
}

export interface ErrorBody {
  code: RequestCode;
  message: string;
  details: Diagnostic[];
}

/** The server rejected the request, and changed nothing. */
export class RequestError extends ResolventError {
  override readonly name = "RequestError";
  readonly code: RequestCode;
  readonly details: Diagnostic[];

  constructor({ code, message, details }: ErrorBody) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

export interface HaltBody {
  code: HaltCode;
  message: string;
  term?: Term;
  stack: SourceLocation[];
  /** The value that a provided function threw. */
  cause?: unknown;
}

/** The query terminated abnormally. */
export class HaltError extends ResolventError {
  override readonly name = "HaltError";
  readonly code: HaltCode;
  /** The uncaught exception term, or the exit status of halt/1. */
  readonly term?: Term;
  /** The Prolog stack, innermost first. */
  readonly frames: SourceLocation[];

  constructor({ code, message, term, stack, cause }: HaltBody) {
    super(message, cause === undefined ? {} : { cause });
    this.code = code;
    this.term = term;
    this.frames = stack;
  }
}

/** A provided function throws a `Throw` to raise `term` as a Prolog exception. */
export class Throw extends Error {
  override readonly name = "Throw";

  constructor(readonly term: Input) {
    super("a Prolog exception thrown by a provided function");
  }
}

export const isOverloaded = (error: unknown) =>
  error instanceof RequestError && error.code === "overloaded";
