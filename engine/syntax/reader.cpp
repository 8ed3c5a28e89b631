#include "engine/syntax/reader.hpp"

#include "engine/syntax/characters.hpp"
#include "engine/syntax/parser.hpp"
#include "engine/term/deadline_guards.hpp"

namespace resolvent {
namespace {

// The position of `offset`, which is at or after `from`.
TextPosition locate_offset(Heap& heap, std::string_view text, TextPosition from,
                           std::size_t offset) {
  constexpr std::size_t kBytesPerCheck = 4096;
  while (from.offset < offset) {
    std::size_t end = std::min(from.offset + kBytesPerCheck, offset);
    if (end < offset && line_end_at(text, end - 1) == 2) ++end;
    heap.spend(end - from.offset);
    from.advance(text.substr(from.offset, end - from.offset));
  }
  return from;
}

// Appends the text of one term, with the characters outside quotes and comments converted.
void convert_term(Heap& heap, const SyntaxFlags& flags, std::string_view text,
                  bool reads_whole_text, Buffer<char>& out) {
  Lexer lexer(heap, flags, text, 0);
  Token token;
  const auto append_unchanged = [&](std::string_view segment) {
    afford_cells(heap, segment.size() / kCellBytes);
    out.append(segment);
  };
  do {
    const std::size_t layout_start = token.end;
    lexer.next(token);
    const std::string_view token_text = lexer.get_token_text(token);
    // A number may hold a quote too: 0'c.
    const bool has_quote =
        token_text.starts_with('"') || token_text.starts_with('`') || token_text.contains('\'');
    std::size_t offset = has_quote ? token.end : token.start;
    append_unchanged(text.substr(layout_start, offset - layout_start));
    while (offset < token.end) {
      heap.spend(1);
      const char32_t code = next_code(text, offset);
      const auto found = flags.conversions->find(code);
      std::string character;
      append_code(character, found == flags.conversions->end() ? code : found->second);
      out.append(character);
    }
  } while (reads_whole_text ? token.kind != TokenKind::EndOfText && token.kind != TokenKind::Invalid
                            : !token.ends_clause());
  // Reading stops at this invalid token, and the second scan must report the same error.
  if (reads_whole_text) append_unchanged(text.substr(token.end));
}

}  // namespace

Reader::Reader(Heap& heap, const Operators& operators, const SyntaxFlags& flags,
               std::string_view text, TextPosition from, FinalDot final_dot)
    : heap_(heap),
      operators_(operators),
      flags_(flags),
      text_(text),
      final_dot_(final_dot),
      position_(from),
      variables_(heap),
      converted_(heap.account()) {
  if (from.offset != 0 || from.line != 1 || from.column != 1) return;
  if (text.starts_with(kByteOrderMark)) position_.offset = kByteOrderMark.size();
  if (final_dot == FinalDot::Required && text.substr(position_.offset).starts_with("#!")) {
    position_ = locate_offset(heap_, text, position_, end_of_line(heap_, text, 0));
  }
}

ReadStatus Reader::read() {
  return flags_.char_conversion && flags_.conversions ? read_converted(false)
                                                      : read_from(text_, false);
}

ReadStatus Reader::read_whole() {
  return flags_.char_conversion && flags_.conversions ? read_converted(true)
                                                      : read_from(text_, true);
}

ReadStatus Reader::read_from(std::string_view text, bool reads_whole_text) {
  variables_.clear();
  if (source_layout_ != nullptr) source_layout_->start_text(text);
  Lexer lexer(heap_, flags_, text, position_.offset, std::exchange(source_layout_, nullptr));
  Parser parser(heap_, operators_, flags_.iso, lexer, variables_);
  const Token& token = parser.token();
  const TextPosition from = position_;
  start_ = position_ = locate_offset(heap_, text, from, token.start);
  if (token.kind == TokenKind::EndOfText && !reads_whole_text) return ReadStatus::EndOfText;

  term_ = parser.parse();
  if (token.kind == TokenKind::EndOfText && final_dot_ == FinalDot::Required && !reads_whole_text) {
    lexer.report(parser.get_previous_token_end(), "end_of_file",
                 "The last clause does not end with a full stop");
  } else if (token.kind == TokenKind::End && reads_whole_text) {
    parser.advance();
    if (token.kind != TokenKind::EndOfText) {
      lexer.report(token.start, "end_of_clause_expected",
                   "Expected one term, but more follows the full stop: join goals with a comma");
    }
  }
  while (!reads_whole_text && !token.ends_clause()) parser.advance();
  position_ = locate_offset(heap_, text, start_, token.end);
  if (lexer.get_error().kind == kNoCell) return ReadStatus::Term;

  error_ = std::move(lexer.get_error());
  error_.position = locate_offset(heap_, text, from, error_.position.offset);
  if (const auto quote = lexer.get_multiline_quote_offset();
      quote && *quote < error_.position.offset) {
    error_.message += " (the quoted text that starts on line " +
                      std::to_string(locate_offset(heap_, text, from, *quote).line) +
                      " runs past the end of that line: is a quote missing?)";
  }
  return ReadStatus::Fault;
}

ReadStatus Reader::read_converted(bool reads_whole_text) {
  const std::size_t base = std::exchange(position_.offset, 0);
  converted_.clear();
  convert_term(heap_, flags_, text_.substr(base), reads_whole_text, converted_);
  const std::string_view text(converted_.data(), converted_.size());
  const ReadStatus status = read_from(text, reads_whole_text);
  // Conversion preserves the character count, but not the byte count.
  const auto restore_offset = [&](TextPosition& position) {
    std::size_t count = count_codes(text.substr(0, position.offset));
    for (position.offset = base; count > 0; --count) {
      heap_.spend(1);
      next_code(text_, position.offset);
    }
  };
  restore_offset(start_);
  restore_offset(position_);
  if (status == ReadStatus::Fault) restore_offset(error_.position);
  return status;
}

Cell parse_number(Heap& heap, std::string_view text, const SyntaxFlags& flags, Layout layout) {
  Lexer lexer(heap, flags, text, 0);
  // Skip text that cannot be a number, because scanning it would intern an atom.
  if (layout == Layout::None && text.substr(0, 1).find_first_of("+-0123456789") != 0)
    return kNoCell;
  Token token;
  lexer.next(token);
  const std::string_view first = lexer.get_token_text(token);
  const bool negative = first == "-";
  if (negative || first == "+") {
    const std::size_t after_sign = token.end;
    lexer.next(token);
    if (token.start != after_sign && !(flags.iso && negative)) return kNoCell;
  }
  if (token.kind != TokenKind::Number || token.end != text.size()) return kNoCell;
  return negative ? negated(heap, token.value) : token.value;
}

}  // namespace resolvent
