// Joins tokens into text, with a space only where two tokens would otherwise be read as one.
#pragma once

#include <string>

#include "engine/syntax/characters.hpp"
#include "engine/syntax/position.hpp"
#include "engine/term/deadline_guards.hpp"

namespace resolvent {

// Not thread-safe. `heap` and `out` must outlive the sink.
class TokenSink {
 public:
  TokenSink(Heap& heap, std::string& out, std::size_t max_bytes, bool iso)
      : heap_(heap), out_(out), max_bytes_(max_bytes), iso_(iso) {}

  // Separates the first token from earlier output that ends in `code`.
  void continue_after(char32_t code) {
    last_code_ = code;
    const CharClass kind = class_of(code);
    if (kind != CharClass::Layout && kind != CharClass::Punctuation)
      previous_token_ = PreviousToken::EarlierOutput;
  }
  // Returns whether a space was inserted before `text`.
  bool write_token(std::string_view text) {
    if (text.empty()) return false;
    std::size_t offset = 0;
    const bool has_space = needs_space_before(next_code(text, offset));
    if (has_space) out_ += ' ';
    append(text);
    last_code_ = get_last_code(text);
    return has_space;
  }
  // A bracket or separator that needs no space before it.
  void write_punctuation(char character) {
    last_code_ = character;
    append({&character, 1});
  }
  // Prevents the next token from being read as the last token's argument list or digits.
  void mark_prefix_operator(bool is_minus) {
    previous_token_ = is_minus ? PreviousToken::Minus : PreviousToken::PrefixOperator;
  }
  // Appends `text` to the current token.
  void append(std::string_view text) {
    previous_token_ = PreviousToken::Other;
    const std::size_t size = out_.size() + text.size();
    if (size > max_bytes_) [[unlikely]] {
      throw_output_limit(text);
    }
    if (size > checked_bytes_) [[unlikely]] {
      // Two copies of the text exist during reallocation, and when it is copied to its destination.
      checked_bytes_ = size + size / 16;
      heap_.account().require(2 * checked_bytes_);
    }
    if (size > out_.capacity()) afford_cells(heap_, size / kCellBytes);
    heap_.spend(4 + text.size());
    out_ += text;
  }

 private:
  enum class PreviousToken : std::uint8_t { Other, EarlierOutput, PrefixOperator, Minus };

  bool needs_space_before(char32_t first) const {
    const CharClass last_class = class_of(last_code_);
    const CharClass first_class = class_of(first);
    if (previous_token_ != PreviousToken::Other && first == '(') return true;
    if (previous_token_ >= PreviousToken::PrefixOperator && first == '{' && !iso_) return true;
    if (previous_token_ == PreviousToken::Minus && first_class == CharClass::Digit) return true;
    if (is_alphanumeric(last_class)) {
      return is_alphanumeric(first_class) || (first == '\'' && last_class == CharClass::Digit);
    }
    if (last_class == CharClass::Quote) return first == last_code_;
    return last_class == CharClass::Symbol && first_class == CharClass::Symbol;
  }

  [[noreturn]] void throw_output_limit(std::string_view text) {
    out_ += whole_codes(text, max_bytes_ - std::min(out_.size(), max_bytes_));
    throw LimitReached{Limit::Output};
  }

  Heap& heap_;
  std::string& out_;
  std::size_t max_bytes_;
  std::size_t checked_bytes_ = 4096;
  bool iso_;
  char32_t last_code_ = ' ';
  PreviousToken previous_token_ = PreviousToken::Other;
};

}  // namespace resolvent
