// The /v1/session messages that the playground reads. Terms are requested as text.

export interface SourceLocation {
  predicate?: string;
  source?: string;
  clause?: number;
  line?: number;
}

export interface Frame extends SourceLocation {
  goal?: string;
  depth?: number;
  variables?: Record<string, string>;
}

export interface ChoicePoint extends Frame {
  kind: "clauses" | "branch" | "primitive";
}

export interface Proof extends Frame {
  children: Proof[];
}

export interface Diagnostic {
  source?: string;
  line?: number;
  column?: number;
  message: string;
}

export interface ErrorBody {
  code: string;
  message: string;
  details?: Diagnostic[];
  stack?: SourceLocation[];
}

export interface Solution {
  event: "solution";
  bindings: Record<string, string>;
  constraints?: string[];
  proof?: Proof;
}

export interface Transition {
  step: number;
  state: string;
  depth: number;
  goal: string | null;
  proved?: boolean;
}

export interface Inspection extends Transition {
  frames: Frame[];
  choice_points: ChoicePoint[];
  choice_point_count: number;
}

export type StreamEvent =
  Solution | { event: "output"; text: string } | ({ event: "transition" } & Transition);

export interface EndEvent {
  event: "end" | "error";
  status?: "done" | "more" | "halt";
  error?: ErrorBody;
  warnings?: string[];
  stats?: { inferences: number; time_us: number; branches?: number };
}

export interface HelloEvent {
  event: "hello";
  session: string;
  last_request_id?: number;
}
