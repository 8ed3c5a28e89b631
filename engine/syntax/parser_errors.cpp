// The parser's error messages.
#include "engine/syntax/parser.hpp"

namespace resolvent {

std::string Parser::describe_token(const Token& token) const {
  constexpr std::size_t kMaxExcerptBytes = 40;
  if (token.kind == TokenKind::End) return "the end of the clause";
  if (token.kind == TokenKind::EndOfText) return "the end of the text";
  const std::string_view text = lexer_.get_token_text(token);
  const std::string_view start = whole_codes(text, kMaxExcerptBytes);
  const std::string_view excerpt = start.substr(0, start.find_first_of("\r\n"));
  return "`" + std::string(excerpt) + (excerpt.size() < text.size() ? "...`" : "`");
}

// If the lexer has already reported an invalid token, that error takes precedence.
Parser::State Parser::report_error(const Token& token, std::string_view kind, std::string message) {
  const bool past_text = token.kind == TokenKind::EndOfText && previous_end_ != 0;
  lexer_.report(past_text ? previous_end_ : token.start, kind, std::move(message));
  return State::Failed;
}

Parser::State Parser::report_missing_term() {
  const std::string found = ", but found " + describe_token(token_);
  if (frame_.context == Context::Operand) {
    return report_error(
        token_, "operator_balance",
        "Expected a term after `" + std::string(heap_.atom_text(frame_.name)) + "`" + found);
  }
  if (frame_.context == Context::Arguments && get_subterms().empty() &&
      token_.kind == TokenKind::Close) {
    return report_error(token_, "cannot_start_term",
                        "A compound term needs at least one argument: leave out the ()");
  }
  if (token_.ends_clause()) return report_error(token_, "end_of_clause", "Expected a term" + found);
  const bool separator = token_.kind == TokenKind::Comma || token_.kind == TokenKind::Bar;
  return report_error(token_, separator ? "quoted_punctuation" : "cannot_start_term",
                      "Expected a term" + found);
}

Parser::State Parser::report_unexpected_token() {
  if (token_.kind == TokenKind::Name) {
    const OperatorUses& uses = operators_.find(token_.value);
    if (uses.infix() || uses.postfix()) {
      return report_error(
          token_, "operator_clash",
          "Operator priority clash at " + describe_token(token_) + ": add brackets");
    }
    if (token_.value == "."_atom) {
      return report_error(token_, "operator_expected",
                          "A full stop needs a space or a new line after it to end a clause");
    }
  }
  if (token_.kind == TokenKind::Open && is_atom(term_)) {
    return report_error(token_, "operator_expected",
                        "No space may come between a name and its `(`");
  }
  std::string expected;
  switch (frame_.context) {
    case Context::Brackets: expected = "an operator or `)`"; break;
    case Context::Curly: expected = "an operator or `}`"; break;
    case Context::Arguments: expected = "an operator, `,` or `)`"; break;
    case Context::List: expected = "an operator, `,`, `|` or `]`"; break;
    case Context::Tail: expected = "`]` after the tail of the list"; break;
    default: expected = "an operator, `,` or a full stop"; break;
  }
  std::string_view kind = "operator_expected";
  if (token_.kind == TokenKind::Comma || token_.kind == TokenKind::Bar) {
    kind = frame_.context == Context::Tail ? "list_rest" : "operator_clash";
  } else if (!token_.starts_term() && !token_.ends_clause()) {
    kind = "cannot_start_term";
  }
  return report_error(token_, kind,
                      "Expected " + expected + ", but found " + describe_token(token_));
}

}  // namespace resolvent
