// Text to tokens. Atoms, numbers and strings are built on the heap during scanning.
#pragma once

#include <optional>

#include "engine/syntax/options.hpp"
#include "engine/syntax/source_layout.hpp"
#include "engine/syntax/syntax_error.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

// The kinds up to OpenCurly can start a term.
enum class TokenKind : std::uint8_t {
  Name,
  Variable,
  Number,
  Text,  // between double quotes or back quotes
  Open,
  OpenList,
  OpenCurly,
  Close,
  CloseList,
  CloseCurly,
  Comma,
  Bar,
  End,
  EndOfText,
  Invalid,  // see Lexer::get_error
};

struct Token {
  TokenKind kind = TokenKind::Invalid;
  Cell value = kNoCell;  // for a Name, a Number or a Text
  std::size_t start = 0;
  std::size_t end = 0;

  bool starts_term() const { return kind <= TokenKind::OpenCurly; }
  bool ends_clause() const { return kind == TokenKind::End || kind == TokenKind::EndOfText; }
};

// A copy continues from the same offset, which provides lookahead. Not thread-safe. `heap`, `flags`
// and `text` must outlive the lexer.
class Lexer {
 public:
  // Comments are reported to `source_layout`, unless it is null.
  Lexer(Heap& heap, const SyntaxFlags& flags, std::string_view text, std::size_t offset,
        SourceLayout* source_layout = nullptr)
      : heap_(heap), flags_(flags), text_(text), offset_(offset), source_layout_(source_layout) {}

  void next(Token& token);
  SourceLayout* get_source_layout() const { return source_layout_; }

  std::string_view get_token_text(const Token& token) const {
    return text_.substr(token.start, token.end - token.start);
  }
  // Whether `(` immediately follows `token`, as it follows a compound term's name.
  bool is_followed_by_open_paren(const Token& token) const { return peek(token.end) == '('; }
  bool is_quoted(const Token& token) const { return peek(token.start) == '\''; }

  // Records the first error only. Sets only the offset of its position.
  void report(std::size_t offset, Cell kind, std::string message);
  void report(std::size_t offset, std::string_view kind, std::string message) {
    report(offset, heap_.atom(kind), std::move(message));
  }
  SyntaxFault& get_error() { return error_; }
  // The start offset of the first quoted text that spans a line end.
  std::optional<std::size_t> get_multiline_quote_offset() const { return multiline_quote_offset_; }

 private:
  // The results of scan_escape() that are not character codes.
  static constexpr std::int32_t kNoCharacter = -1;
  static constexpr std::int32_t kInvalidEscape = -2;

  char peek(std::size_t offset) const { return offset < text_.size() ? text_[offset] : '\0'; }
  TokenKind scan(Cell& value);
  bool skip_layout();
  bool skip_block_comment();
  Cell intern_name(std::size_t start);

  // quoted_tokens.cpp
  Cell scan_quoted(char quote);
  bool unescape(std::size_t start, char quote, Buffer<char>& text);
  Cell make_quoted(char quote, std::string_view text);
  std::int32_t scan_escape();
  std::int32_t scan_numeric_escape(std::size_t start, unsigned radix);
  std::int32_t scan_unicode_escape(std::size_t start, std::size_t digit_count);

  // number_tokens.cpp
  Cell scan_number();
  Cell scan_character_code();
  Cell scan_integer(unsigned radix);
  bool skip_digit_separator(unsigned radix);
  Cell make_big_integer(std::size_t start, std::size_t digit_count, unsigned radix);
  Cell scan_float(std::size_t start);

  Heap& heap_;
  const SyntaxFlags& flags_;
  std::string_view text_;
  std::size_t offset_;
  SourceLayout* source_layout_;
  SyntaxFault error_;
  std::optional<std::size_t> multiline_quote_offset_;
};

// `number` may be an integer of any size or a float.
Cell negated(Heap& heap, Cell number);

}  // namespace resolvent
