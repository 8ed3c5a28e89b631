#include "engine/syntax/lexer.hpp"

#include <cstdio>

#include "engine/syntax/characters.hpp"

namespace resolvent {
namespace {

TokenKind get_punctuation_kind(char32_t code) {
  switch (code) {
    case '(': return TokenKind::Open;
    case ')': return TokenKind::Close;
    case '[': return TokenKind::OpenList;
    case ']': return TokenKind::CloseList;
    case '{': return TokenKind::OpenCurly;
    case '}': return TokenKind::CloseCurly;
    case ',': return TokenKind::Comma;
    default: return TokenKind::Bar;
  }
}

std::string format_code_point(char32_t code) {
  std::array<char, 16> name{};
  std::snprintf(name.data(), name.size(), "U+%04X", static_cast<unsigned>(code));
  return name.data();
}

}  // namespace

void Lexer::next(Token& token) {
  const bool comments_closed = skip_layout();
  token.start = offset_;
  token.kind = comments_closed ? scan(token.value) : TokenKind::Invalid;
  token.end = offset_;
  heap_.spend(8);
}

void Lexer::report(std::size_t offset, Cell kind, std::string message) {
  if (error_.kind == kNoCell) error_ = {kind, std::move(message), {offset}};
}

TokenKind Lexer::scan(Cell& value) {
  if (offset_ == text_.size()) return TokenKind::EndOfText;
  const std::size_t start = offset_;
  const char32_t first = next_code(text_, offset_);
  switch (class_of(first)) {
    case CharClass::Punctuation: return get_punctuation_kind(first);
    case CharClass::Upper:
      offset_ = find_name_end(heap_, text_, offset_);
      if (flags_.var_prefix && first != '_') break;
      if (flags_.allow_variable_name_as_functor && peek(offset_) == '(') break;
      return TokenKind::Variable;
    case CharClass::Lower: offset_ = find_name_end(heap_, text_, offset_); break;
    case CharClass::Solo: break;
    case CharClass::Symbol:
      if (std::size_t next_offset = offset_;
          first == '.' && (offset_ == text_.size() || text_[offset_] == '%' ||
                           next_class(text_, next_offset) == CharClass::Layout)) {
        return TokenKind::End;
      }
      offset_ = find_class_run_end(heap_, text_, offset_, CharClass::Symbol);
      break;
    case CharClass::Digit:
      offset_ = start;
      value = scan_number();
      return value == kNoCell ? TokenKind::Invalid : TokenKind::Number;
    case CharClass::Quote:
      value = scan_quoted(static_cast<char>(first));
      if (value == kNoCell) return TokenKind::Invalid;
      return first == '\'' ? TokenKind::Name : TokenKind::Text;
    default:
      report(start, "illegal_character",
             "The character " + format_code_point(first) + " is allowed only between quotes");
      return TokenKind::Invalid;
  }
  value = intern_name(start);
  return TokenKind::Name;
}

Cell Lexer::intern_name(std::size_t start) {
  return offset_ - start == 1 ? ascii_atom(text_[start])
                              : heap_.atom(text_.substr(start, offset_ - start));
}

bool Lexer::skip_layout() {
  while (offset_ < text_.size()) {
    std::size_t next_offset = offset_;
    const char32_t code = next_code(text_, next_offset);
    if (class_of(code) == CharClass::Layout) {
      heap_.spend(1);
      offset_ = next_offset;
      continue;
    }
    const std::size_t start = offset_;
    if (code == '%') {
      offset_ = end_of_line(heap_, text_, offset_);
    } else if (code == '/' && peek(next_offset) == '*') {
      if (!skip_block_comment()) return false;
    } else {
      break;
    }
    if (source_layout_ != nullptr) source_layout_->add_comment(start, offset_);
  }
  return true;
}

// Comments nest, except under `iso`.
bool Lexer::skip_block_comment() {
  const std::size_t start = offset_;
  std::size_t depth = 1;
  bool nested = false;
  for (offset_ += 2; offset_ < text_.size(); ++offset_) {
    heap_.spend(1);
    if (text_[offset_] == '*' && peek(offset_ + 1) == '/') {
      ++offset_;
      if (--depth == 0) {
        ++offset_;
        return true;
      }
    } else if (text_[offset_] == '/' && peek(offset_ + 1) == '*' && !flags_.iso) {
      ++depth;
      nested = true;
    }
  }
  report(start, "end_of_file_in_block_comment",
         nested ? "This comment is never closed: each /* inside it needs its own */"
                : "This comment is never closed with */");
  return false;
}

}  // namespace resolvent
