// Serialization of requests and parsing of replies.
import {
  Atom,
  Compound,
  Float,
  PartialList,
  PrologString,
  Var,
  type Input,
  type Term,
} from "./terms.js";

/** Rows by predicate name. A key may include the arity ("edge/2"), and must if it has no rows. */
export type Facts = Readonly<Record<string, readonly (readonly Input[])[]>>;

/** The inputs that are loaded with a theory's text, and the limits of the load. */
export interface Source {
  facts?: Facts;
  files?: Readonly<Record<string, string>>;
  flags?: Readonly<Record<string, string | number | boolean>>;
  timeoutMs?: number;
  memoryMb?: number;
}

/** A request's fields, with camel-case names. Undefined fields are omitted. */
export interface Fields {
  timeoutMs?: number;
  [name: string]: unknown;
}

type Members = Record<string, unknown>;

const TERM_MAP_FIELDS = ["bindings", "facts", "add", "remove"];
const TERM_FIELDS = ["solutions", "error"];
// The members of a reply whose value is a term, or an array or object of terms.
const TERM_MEMBERS = ["bindings", "variables", "args", "term"];
const LITERAL_ATOMS = new Map([
  ["true", true],
  ["false", false],
  ["null", null],
]);

const isInteger = (value: number) => Number.isSafeInteger(value) && !Object.is(value, -0);

// Class instances are excluded, because their enumerable properties may not be their contents.
function isPlainObject(value: unknown): value is Members {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === null || Object.getPrototypeOf(prototype) === null;
}

function describeValue(value: unknown): string {
  const isNumeric = typeof value === "number" || value instanceof Float;
  return isNumeric || value === undefined || value === null
    ? String(value)
    : `a value of type ${value.constructor?.name}`;
}

/** Returns the JSON literal that represents `value` exactly, or undefined if there is none. */
function serializeScalar(value: unknown): string | undefined {
  if (typeof value === "string" || typeof value === "boolean" || value === null) {
    return JSON.stringify(value);
  }
  if (typeof value === "bigint" || (typeof value === "number" && isInteger(value))) {
    return String(value);
  }
  const float = value instanceof Float ? value.value : value;
  if (typeof float !== "number" || !Number.isFinite(float)) return undefined;
  return Object.is(float, -0) ? "-0.0" : float.toExponential();
}

function serializeObject(members: [name: string, json: string][]): string {
  return `{${members.map(([name, json]) => `${JSON.stringify(name)}:${json}`).join()}}`;
}

function getDefinedEntries(members: Members): [string, unknown][] {
  return Object.entries(members).filter(([, value]) => value !== undefined);
}

/** Unlike JSON.stringify, throws a TypeError instead of changing or dropping a value. */
function serializeDocument(value: unknown, memberName: string): string {
  if (Array.isArray(value)) {
    return `[${Array.from(value, (item) => serializeDocument(item, memberName)).join()}]`;
  }
  if (isPlainObject(value)) {
    return serializeObject(
      getDefinedEntries(value).map(([name, member]) => [name, serializeDocument(member, name)]),
    );
  }
  const json = serializeScalar(value);
  if (json !== undefined) return json;
  throw new TypeError(
    `JSON cannot represent ${describeValue(value)} in the member "${memberName}"`,
  );
}

function serializeTerm(value: unknown): string {
  const json = serializeScalar(value);
  if (json !== undefined) return json;
  if (Array.isArray(value)) return `[${Array.from(value, serializeTerm).join()}]`;
  if (value instanceof Compound) {
    return `{"functor":${JSON.stringify(value.functor)},"args":${serializeTerm(value.args)}}`;
  }
  if (typeof value === "number" || value instanceof Float) {
    const float = Number(value);
    if (!Number.isFinite(float)) {
      return JSON.stringify({ float: Number.isNaN(float) ? "nan" : float < 0 ? "-inf" : "inf" });
    }
  }
  if (value instanceof Atom) return JSON.stringify({ atom: value.name });
  if (value instanceof PrologString) return JSON.stringify({ string: value.text });
  if (value instanceof Var) return JSON.stringify({ var: value.name });
  if (value instanceof PartialList) {
    return `{"list":${serializeTerm(value.items)},"tail":${serializeTerm(value.tail)}}`;
  }
  if (isPlainObject(value)) return `{"json":${serializeDocument(value, "")}}`;
  throw new TypeError(`${describeValue(value)} cannot be converted to a Prolog term`);
}

function serializeField(name: string, value: unknown): string {
  if (TERM_MAP_FIELDS.includes(name)) {
    if (!isPlainObject(value)) throw new TypeError(`${name} must be a plain object`);
    return serializeObject(Object.entries(value).map(([key, term]) => [key, serializeTerm(term)]));
  }
  return TERM_FIELDS.includes(name) ? serializeTerm(value) : serializeDocument(value, name);
}

export function serializeRequest(fields: Fields): string {
  return serializeObject(
    getDefinedEntries(fields).map(([name, value]) => [
      name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`),
      serializeField(name, value),
    ]),
  );
}

// JSON.parse cannot distinguish 2.0 from 2, so integral floats are tagged before parsing.
function tagIntegralFloats(text: string): string {
  if (!/[:,[]\s*-?\d+[.eE]/.test(text)) return text;
  let isInString = false;
  return text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') isInString = !isInString;
    const isIntegralFloat = !isInString && /[.eE]/.test(token) && isInteger(Number(token));
    return isIntegralFloat ? `{"float":${token}}` : token;
  });
}

// Decodes a tagged term. Variable names are never lowercase, so bindings cannot match.
function decodeObject(members: Members): object | number | bigint {
  if ("functor" in members) return new Compound(members.functor as string, members.args as Term[]);
  if ("var" in members) return new Var(members.var as string);
  if ("string" in members) return new PrologString(members.string as string);
  if ("int" in members) return BigInt(members.int as string);
  if ("tail" in members) return new PartialList(members.list as Term[], members.tail as Term);
  if (typeof members.float === "number") return new Float(members.float);
  if (typeof members.float === "string") return Number(members.float.replace("inf", "Infinity"));
  return members;
}

/** `hasTextTerms` is true for a query with `terms: "text"`, whose terms all remain strings. */
export function parseReply<T>(text: string, hasTextTerms = false): T {
  if (hasTextTerms) return JSON.parse(text);
  const reply = JSON.parse(tagIntegralFloats(text));
  // Iterative, because a term may be nested more deeply than the call stack allows.
  const stack: [container: object, containsTerms: boolean][] = [[reply, false]];
  for (let entry = stack.pop(); entry; entry = stack.pop()) {
    const [container, containsTerms] = entry as [Members, boolean];
    for (const key of Array.isArray(container) ? container.keys() : Object.keys(container)) {
      const value = container[key];
      if (typeof value === "string") {
        const isLiteral = (containsTerms || key === "term") && LITERAL_ATOMS.has(value);
        if (isLiteral) container[key] = LITERAL_ATOMS.get(value);
      } else if (typeof value === "object" && value !== null) {
        const decoded = (container[key] = decodeObject(value as Members));
        if (decoded instanceof Compound) stack.push([decoded.args, true]);
        else if (decoded instanceof PartialList) stack.push([decoded, true]);
        else if (decoded === value) {
          stack.push([value, containsTerms || TERM_MEMBERS.includes(key as string)]);
        }
      }
    }
  }
  return reply;
}
