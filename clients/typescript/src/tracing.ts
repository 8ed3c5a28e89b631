// The result types of tracing and inspection.
import type { Bindings, SourceLocation } from "./results.js";
import type { Term } from "./terms.js";

export type State =
  | "Init"
  | "GoalSelection"
  | "PrimitiveSelection"
  | "PrimitiveExecution"
  | "RuleSelection"
  | "RuleExecution"
  | "Backtracking"
  | "Exception"
  | "End"
  | "Halt";

/** The machine entered `state`. If `proved` is true, the frame of `goal` has completed. */
export interface Transition {
  step: number;
  state: State;
  depth: number;
  /** Null if there is no current goal. A goal that is an atom is always a string. */
  goal: Term;
  proved: boolean;
}

export interface Frame extends SourceLocation {
  depth?: number;
  goal?: Term;
  /** Present only if the flag track_variables is on. */
  variables?: Bindings;
}

export interface ChoicePoint extends Frame {
  kind: "clauses" | "branch" | "primitive";
}

/** The state of an open query. `frames` and `choicePoints` list the newest 100, newest first. */
export interface Inspection extends Transition {
  traced: boolean;
  frames: Frame[];
  choicePoints: ChoicePoint[];
  choicePointCount: number;
}
