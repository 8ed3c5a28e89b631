// The lexer's quoted atoms, strings and escape sequences.
#include "engine/syntax/characters.hpp"
#include "engine/syntax/lexer.hpp"

namespace resolvent {
namespace {

constexpr bool is_control(char byte) { return static_cast<unsigned char>(byte) < ' '; }

}  // namespace

// The opening quote has been read.
Cell Lexer::scan_quoted(char quote) {
  const std::size_t first = offset_;
  const std::size_t end = find_byte_run_end(heap_, text_, first, [quote](char byte) {
    return byte != quote && byte != '\\' && !is_control(byte);
  });
  if (peek(end) == quote && peek(end + 1) != quote) {
    offset_ = end + 1;
    return make_quoted(quote, text_.substr(first, end - first));
  }
  Buffer<char> text(heap_.account());
  if (!unescape(first - 1, quote, text)) return kNoCell;
  return make_quoted(quote, {text.data(), text.size()});
}

bool Lexer::unescape(std::size_t start, char quote, Buffer<char>& text) {
  bool valid = true;
  while (offset_ < text_.size() && !(flags_.iso && line_end_at(text_, offset_) != 0)) {
    heap_.spend(1);
    const char byte = text_[offset_];
    if (byte == quote) {
      if (peek(++offset_) != quote) return valid;
      text.push_back(text_[offset_++]);
    } else if (byte == '\\' && flags_.character_escapes) {
      const std::int32_t code = scan_escape();
      std::string character;
      if (code >= 0) append_code(character, code);
      text.append(character);
      valid &= code != kInvalidEscape;
    } else if (const std::size_t bytes = line_end_at(text_, offset_)) {
      if (!multiline_quote_offset_) multiline_quote_offset_ = start;
      offset_ += bytes;
      text.push_back(text_[offset_ - 1]);  // of CRLF, only the LF
    } else {
      if (flags_.iso && is_control(byte)) {
        report(offset_, "illegal_character",
               "Between quotes, a tab or control character needs an escape such as \\t");
        valid = false;
      }
      text.push_back(text_[offset_++]);
    }
  }
  report(start, heap_.make("end_of_file_in_quoted", {ascii_atom(quote)}),
         std::string("This ") + quote + " is never closed");
  // The quote is probably unmatched, so scanning resumes immediately after it.
  offset_ = start + 1;
  return false;
}

Cell Lexer::make_quoted(char quote, std::string_view text) {
  if (quote == '\'') return heap_.atom(text);
  const DoubleQuotes type = quote == '"' ? flags_.double_quotes : flags_.back_quotes;
  if (type == DoubleQuotes::Atom) return heap_.atom(text);
  if (type == DoubleQuotes::String) return heap_.make_string(text);
  WorkStack items(heap_);
  for (std::size_t position = 0; position < text.size();) {
    heap_.spend(1);
    const std::size_t start = position;
    const char32_t code = next_code(text, position);
    items.push(type == DoubleQuotes::Codes ? small_int(code)
                                           : heap_.atom(text.substr(start, position - start)));
  }
  return heap_.make_list(items.cells());
}

// `offset_` is at the backslash.
std::int32_t Lexer::scan_escape() {
  const std::size_t start = offset_++;
  if (offset_ == text_.size()) {
    report(start, "end_of_file", "The text ends after a backslash");
    return kInvalidEscape;
  }
  if (const std::size_t bytes = line_end_at(text_, offset_)) {
    offset_ += bytes;
    const auto is_blank = [](char byte) { return byte == ' ' || byte == '\t'; };
    if (!flags_.iso) offset_ = find_byte_run_end(heap_, text_, offset_, is_blank);
    return kNoCharacter;
  }
  if (digit_value(peek(offset_)) < 8) return scan_numeric_escape(start, 8);
  const char letter = text_[offset_];
  next_code(text_, offset_);
  if (letter == 'x' && digit_value(peek(offset_)) < 16) return scan_numeric_escape(start, 16);
  if (letter == '\\' || letter == '\'' || letter == '"' || letter == '`') return letter;
  if (const std::size_t control = kControlEscapes.find(letter); control != std::string_view::npos) {
    return '\a' + static_cast<std::int32_t>(control);
  }
  if (!flags_.iso) {
    switch (letter) {
      case 'e': return '\x1B';
      case 's': return ' ';
      case 'u': return scan_unicode_escape(start, 4);
      case 'U': return scan_unicode_escape(start, 8);
      case 'c':
        offset_ = find_class_run_end(heap_, text_, offset_, CharClass::Layout);
        return kNoCharacter;
      default: break;
    }
  }
  const std::string name(text_.substr(start + 1, offset_ - start - 1));
  report(start, heap_.make("undefined_char_escape", {heap_.atom(name)}),
         "\\" + name + " is not an escape sequence: write \\\\ for a backslash");
  return kInvalidEscape;
}

std::int32_t Lexer::scan_numeric_escape(std::size_t start, unsigned radix) {
  constexpr std::int64_t kTooLarge = 0x110000;
  std::int64_t code = 0;
  for (; digit_value(peek(offset_)) < radix; ++offset_) {
    heap_.spend(1);
    code = std::min(code * radix + digit_value(text_[offset_]), kTooLarge);
  }
  if (peek(offset_) == '\\') {
    ++offset_;
  } else if (flags_.iso) {
    report(start, "illegal_escape", "A numeric escape sequence ends with a backslash");
    return kInvalidEscape;
  }
  if (is_code_point(code)) return static_cast<std::int32_t>(code);
  report(start, "Illegal character code", "This escape sequence is not a Unicode character");
  return kInvalidEscape;
}

std::int32_t Lexer::scan_unicode_escape(std::size_t start, std::size_t digit_count) {
  std::int64_t code = 0;
  for (; digit_count > 0 && digit_value(peek(offset_)) < 16; --digit_count) {
    code = code * 16 + digit_value(text_[offset_++]);
  }
  if (digit_count == 0 && is_code_point(code)) return static_cast<std::int32_t>(code);
  report(start, "Illegal \\u or \\U sequence",
         "\\u takes the 4 hexadecimal digits of a Unicode character, and \\U takes 8");
  return kInvalidEscape;
}

}  // namespace resolvent
