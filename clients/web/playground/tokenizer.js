// Tokenizes Prolog text for highlighting. Accepts any input; only the server checks syntax.

/** @typedef {{kind: string, text: string}} Token */

/** @param {string} quote */
const makeQuotedPattern = (quote) =>
  String.raw`${quote}(?:\\(?:x[\da-fA-F]+|[0-7]+)\\|\\[^]|[^\\\n${quote}]+)*${quote}?`;

// The first matching pattern is used.
const PATTERNS = Object.entries({
  comment: String.raw`%[^\n]*|/\*[^]*?(?:\*/|$)`,
  number: String.raw`0'(?:\\.|''|.)|0[xob][\da-fA-F]+|\d+(?:_\d+)*(?:\.\d+)?(?:[eE][+\-]?\d+)?`,
  variable: String.raw`[\p{Lu}_][\p{L}\p{M}\p{N}_]*`,
  atom: String.raw`\p{L}[\p{L}\p{M}\p{N}_]*`,
  string: ["'", '"', "`"].map(makeQuotedPattern).join("|"),
  operator: String.raw`[+\-*/\\^<>=~:.?@#&$]+|[!;]`,
  plain: String.raw`\s+|[^]`,
});
const TOKEN = new RegExp(PATTERNS.map(([, pattern]) => `(${pattern})`).join("|"), "gu");
const WORD_OPERATORS = new Set(
  "is mod rem div xor in ins dynamic table discontiguous initialization".split(" "),
);

/**
 * The concatenation of the tokens' texts equals `text`.
 * @param {string} text
 * @param {boolean} isProgram Whether an atom in column 1 is a clause head.
 * @returns {Generator<Token>}
 */
export function* tokenize(text, isProgram = false) {
  for (const match of text.matchAll(TOKEN)) {
    const [lexeme] = match;
    let [kind] = PATTERNS[match.indexOf(lexeme, 1) - 1];
    if (lexeme === ".") kind = "plain";
    if (kind === "atom") {
      if (isProgram && (text[match.index - 1] ?? "\n") === "\n") kind = "head";
      else if (text[match.index + lexeme.length] === "(") kind = "functor";
      else if (WORD_OPERATORS.has(lexeme)) kind = "operator";
    }
    yield { kind, text: lexeme };
  }
}
