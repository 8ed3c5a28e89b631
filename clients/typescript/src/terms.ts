// The terms that have no native JavaScript value.

/**
 * A string is an atom, and true, false and null are the atoms of those names. An integer is a
 * number, or a bigint beyond the safe range.
 */
export type Term =
  | string
  | boolean
  | null
  | number
  | bigint
  | Term[]
  | Float
  | PrologString
  | Compound
  | Var
  | PartialList;

/** A value that can be sent. A plain object is a JSON document, and becomes `json([...])`. */
export type Input = Term | Atom | readonly Input[] | { readonly [key: string]: unknown };

/** A float with an integral value, such as 2.0. The plain number 2 is an integer. */
export class Float {
  constructor(readonly value: number) {}

  valueOf(): number {
    return this.value;
  }

  toString(): string {
    return String(this.value);
  }

  toJSON(): number {
    return this.value;
  }
}

/** An atom that arithmetic may evaluate, such as pi. Arithmetic rejects a plain string. */
export class Atom {
  constructor(readonly name: string) {}

  toString(): string {
    return this.name;
  }
}

export class PrologString {
  constructor(readonly text: string) {}

  toString(): string {
    return this.text;
  }

  toJSON(): string {
    return this.text;
  }
}

/** `new Compound("point", [1, 2])` is point(1, 2). */
export class Compound {
  readonly args: readonly Term[];

  constructor(
    readonly functor: string,
    args: readonly Input[],
  ) {
    this.args = args as readonly Term[];
  }
}

/**
 * A variable. Equal names denote one variable within a solution, `bindings` or a row. As in Prolog,
 * each "_" is a distinct variable.
 */
export class Var {
  constructor(readonly name: string = "_") {}
}

/** A list that does not end in []: `new PartialList([1], new Var("T"))` is [1|T]. */
export class PartialList {
  constructor(
    readonly items: readonly Term[],
    readonly tail: Term,
  ) {}
}
