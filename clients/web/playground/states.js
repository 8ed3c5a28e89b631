// The solver's state machine: the position of each state, and the description of each edge.

/**
 * @typedef {object} State
 * @property {number} x
 * @property {number} y
 * @property {number} width
 * @property {Record<string, string>} edges The description of each outgoing edge, by target state.
 */

const GOAL_FAILED = "The goal fails.";
const GOAL_SUCCEEDED = "The goal succeeded; continue with the next goal.";

/** @type {Record<string, State>} */
export const STATES = {
  Init: {
    x: 165,
    y: 46,
    width: 64,
    edges: { GoalSelection: "Select the query's first goal." },
  },
  GoalSelection: {
    x: 315,
    y: 134,
    width: 96,
    edges: {
      GoalSelection: "Return to the calling frame, and select its next goal.",
      PrimitiveSelection: "Is the goal a built-in?",
      End: "No goal is left: a solution.",
    },
  },
  PrimitiveSelection: {
    x: 165,
    y: 134,
    width: 96,
    edges: {
      PrimitiveExecution: "The goal is a built-in; run it.",
      RuleSelection: "The goal is not a built-in; look up its clauses.",
      Exception: "The goal cannot be called.",
    },
  },
  PrimitiveExecution: {
    x: 315,
    y: 222,
    width: 96,
    edges: {
      GoalSelection: GOAL_SUCCEEDED,
      Backtracking: GOAL_FAILED,
      Exception: "The built-in threw an exception.",
      End: "halt/0 ends the query.",
    },
  },
  RuleSelection: {
    x: 315,
    y: 46,
    width: 96,
    edges: {
      RuleExecution: "Try a clause: unify the goal with its head.",
      GoalSelection: "The goal is true, a cut or a control construct.",
      Backtracking: "No clause can match.",
      Exception: "The predicate is unknown.",
    },
  },
  RuleExecution: {
    x: 465,
    y: 46,
    width: 96,
    edges: {
      GoalSelection: "The head matches; prove the clause's body.",
      Backtracking: "The head does not match.",
      Exception: "No => rule matches.",
    },
  },
  Backtracking: {
    x: 465,
    y: 134,
    width: 104,
    edges: {
      RuleExecution: "Backtrack to the newest choice point, and try its next clause.",
      PrimitiveExecution: "Backtrack into the built-in for its next solution.",
      GoalSelection: "Backtrack to the other branch of the disjunction.",
      End: "No choice point is left: there are no more solutions.",
    },
  },
  Exception: {
    x: 165,
    y: 222,
    width: 96,
    edges: {
      Exception: "Not caught in this frame; unwind one frame.",
      GoalSelection: "Caught; run the recovery goal.",
      Halt: "Nothing caught the exception.",
    },
  },
  End: {
    x: 465,
    y: 222,
    width: 64,
    edges: { Backtracking: "Look for another solution." },
  },
  Halt: { x: 44, y: 222, width: 64, edges: {} },
};

/**
 * @param {import("../wire.js").Transition} transition
 * @param {string} [from] The previous state, if known.
 */
export function describeTransition({ state, proved }, from) {
  if (state === "Init") return "The query is about to start.";
  if (proved) return "The goal is proved, and its frame is finished.";
  const description = from && STATES[from].edges[state];
  return description ?? (state === "Halt" ? "The query ended early." : "");
}
