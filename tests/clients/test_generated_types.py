"""Compiles a program against the types that openapi-typescript generates from openapi.json."""

import subprocess

from servers import ROOT

PROGRAM = """
import type { components, paths } from "./api.js";

type Schemas = components["schemas"];
type SolveOperation = paths["/v1/solve"]["post"];
type SolveBody = NonNullable<SolveOperation["requestBody"]>["content"]["application/json"];
type SolveReply = SolveOperation["responses"][200]["content"]["application/json"];

export const request: SolveBody = {
  goal: "p(X, Y)",
  bindings: { X: [1, [true], { functor: "f", args: [["a"], { var: "V" }] }] },
  facts: { p: [["a", { json: { age: 7 } }]] },
};
export const getValue = (reply: SolveReply): Schemas["Term"] => reply.solutions[0].bindings.Y;
export const message: Schemas["ClientMessage"] = { id: 1, op: "solve", goal: "true" };
// @ts-expect-error: a compound term requires `args`, also inside a list.
export const invalidTerm: Schemas["Term"] = [{ functor: "f" }];
"""


def test_generated_types_compile(tmp_path):
    tools = ROOT / "node_modules/.bin"
    (tmp_path / "main.ts").write_text(PROGRAM)
    for command in (
        [tools / "openapi-typescript", ROOT / "protocol/openapi.json", "--output", "api.ts"],
        [tools / "tsc", "--strict", "--noEmit", "--module", "nodenext", "main.ts"],
    ):
        subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
