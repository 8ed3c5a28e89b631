// Preserved in the declarations, so that they compile under any `lib` setting.
/// <reference lib="esnext.disposable" preserve="true" />
export { Client, type ClientOptions } from "./client.js";
export {
  CommitUnknownError,
  ConnectionError,
  HaltError,
  RequestError,
  ResolventError,
  Throw,
  type ConnectionCode,
  type HaltCode,
  type RequestCode,
} from "./errors.js";
export type { RelationResult, Relation } from "./host-predicates.js";
export type { Query, QueryOptions } from "./query.js";
export type * from "./results.js";
export type { Page, Cursor } from "./cursor.js";
export type { Session } from "./session.js";
export {
  Atom,
  Compound,
  Float,
  PartialList,
  PrologString,
  Var,
  type Input,
  type Term,
} from "./terms.js";
export type * from "./tracing.js";
export type { Facts, Source } from "./wire.js";
