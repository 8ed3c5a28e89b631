// The interface that the REST and session backends implement, and the wire format of replies.
import type { HaltBody } from "./errors.js";
import type { Bindings, Proof } from "./results.js";
import type { Term } from "./terms.js";
import type { ChoicePoint, Frame, Transition } from "./tracing.js";
import type { Fields } from "./wire.js";

export interface WireSolution {
  bindings: Bindings;
  constraints?: Term[];
  proof?: Proof;
}

export type WireTransition = Omit<Transition, "proved"> & { proved?: true };

export interface WireInspection extends WireTransition {
  traced: boolean;
  frames: Frame[];
  choice_points: ChoicePoint[];
  choice_point_count: number;
}

export interface WirePage {
  solutions: WireSolution[];
  status: "done" | "more" | "halt";
  cursor?: string;
  error?: HaltBody;
  errors?: HaltBody[];
  effects?: Term[];
  trace?: WireTransition[];
  trace_truncated?: true;
  output: string;
  warnings: string[];
  version?: number;
}

export interface RequestOptions {
  signal?: AbortSignal;
  /** True if the query was started with `terms: "text"`. */
  hasTextTerms?: boolean;
}

export interface Backend {
  /** True if queries have no persistent side effects, so an interrupted one can be repeated. */
  readonly isStateless: boolean;
  solve(fields: Fields, options: RequestOptions): Promise<WirePage>;
  next(cursor: string, fields: Fields, options: RequestOptions): Promise<WirePage>;
  step(cursor: string, fields: Fields, options: RequestOptions): Promise<WirePage>;
  inspect(cursor: string, options: RequestOptions): Promise<WireInspection>;
  release(cursor: string): Promise<void>;
}
