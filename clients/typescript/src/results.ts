// The result types of queries and of stored-theory requests.
import type { Term } from "./terms.js";

/** A predicate indicator (Name/Arity) and, if known, the location of one of its clauses. */
export interface SourceLocation {
  predicate?: string;
  source?: string;
  clause?: number;
  line?: number;
}

export interface Proof extends SourceLocation {
  goal?: Term;
  depth: number;
  children: Proof[];
}

export type Bindings = Record<string, Term>;

/** Maps each variable name to its term. `constraints` and `proof` are not valid variable names. */
export type Solution<B = Bindings> = B & { constraints?: Term[]; proof?: Proof };

/** An error in `theory`, `goal` or a file. `line` and `column` start at 1. */
export interface Diagnostic {
  source: string;
  line: number;
  column: number;
  message: string;
}

export interface ConsultResult {
  warnings: string[];
  output?: string;
}

export interface WriteResult extends ConsultResult {
  name: string;
  version: number;
  /** The number of rows added. */
  added: number;
  /** The number of rows removed. */
  removed: number;
}

export interface TheorySummary {
  name: string;
  version: number;
  bytes: number;
}

export interface Theory extends TheorySummary {
  predicates: { name: string; arity: number; clauses: number; dynamic: boolean }[];
}
