/**
 * @typedef {object} Example
 * @property {string} name The program's file name in examples/, and the draft's storage key.
 * @property {string} title
 * @property {string} program
 * @property {string[]} goals
 * @property {boolean} [proofs]
 * @property {boolean} [parallel]
 */

const EXAMPLES = [
  {
    name: "family",
    title: "Family",
    goals: ["grandparent(Elder, Child)", "ancestor(ann, Who)", "cousin(fay, Who)"],
  },
  {
    name: "access",
    title: "Access rules",
    goals: ["may(ann, Action, handbook)", "may(Who, read, payroll)", "may(cy, write, api)"],
    proofs: true,
  },
  {
    name: "sudoku",
    title: "Sudoku",
    goals: ["puzzle(Rows), sudoku(Rows)"],
  },
  {
    name: "grammar",
    title: "A grammar",
    goals: [
      "phrase(sentence(Tree), [the, cat, sees, a, dog, with, a, telescope])",
      "length(Words, 4), phrase(sentence(_), Words)",
    ],
  },
  {
    name: "queens",
    title: "Parallel queens",
    goals: ["aggregate_all(count, queens(11, _), Count)", "once(queens(8, Qs)), draw(Qs)"],
    parallel: true,
  },
];

/**
 * Returns the examples, followed by an empty entry for the user's program.
 * @returns {Promise<Example[]>}
 */
export async function loadExamples() {
  const pendingExamples = EXAMPLES.map(async (example) => {
    const response = await fetch(new URL(`examples/${example.name}.pl`, import.meta.url));
    if (!response.ok) throw new Error(`${response.url}: HTTP ${response.status}`);
    return { ...example, program: await response.text() };
  });
  const userProgram = { name: "own", title: "My program", program: "", goals: [] };
  return [...(await Promise.all(pendingExamples)), userProgram];
}
