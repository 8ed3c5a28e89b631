// JavaScript functions as predicates.
import { Throw } from "./errors.js";
import { Compound, type Input, type Term } from "./terms.js";
import { serializeRequest } from "./wire.js";

/** Rows to unify with the arguments, one for each solution; or whether the call succeeds. */
export type RelationResult = Iterable<readonly Input[]> | boolean | null | undefined;

/** The parameter types `A` are not checked at run time. */
export type Relation<A extends Term[] = Term[], R = RelationResult> = (
  ...args: A
) => R | Promise<R>;

export interface CallEvent {
  call: number;
  name: string;
  args: Term[];
}

export function wrapFunction(compute: Relation<Term[], Input | undefined>): Relation {
  return async (...args) => {
    const inputs = args.slice(0, -1);
    const result = await compute(...inputs);
    return result !== undefined && result !== null && [[...inputs, result]];
  };
}

/** Returns the serialized reply to a `call` event, and the value thrown, if any. */
export async function callRelation(
  relation: Relation,
  { call, name, args }: CallEvent,
): Promise<{ reply: string; thrown?: unknown }> {
  const header = { op: "reply", call };
  try {
    const rows = await relation(...args);
    const solutions = rows === true ? [args] : [...(rows || [])];
    return { reply: serializeRequest({ ...header, solutions }) };
  } catch (thrown) {
    const convertException = (error: unknown) => {
      const nameAndMessage =
        error instanceof Error ? [error.name, error.message] : ["Error", String(error)];
      const indicator = new Compound("/", [name, args.length]);
      return new Compound("error", [new Compound("host_error", nameAndMessage), indicator]);
    };
    try {
      const error = thrown instanceof Throw ? thrown.term : convertException(thrown);
      return { reply: serializeRequest({ ...header, error }), thrown };
    } catch (encodingError) {
      return {
        reply: serializeRequest({ ...header, error: convertException(encodingError) }),
        thrown: encodingError,
      };
    }
  }
}
