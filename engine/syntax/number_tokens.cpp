// Scanning of number tokens. These functions return kNoCell after reporting an error.
#include <charconv>
#include <cmath>

#include "engine/syntax/characters.hpp"
#include "engine/syntax/lexer.hpp"
#include "engine/term/bigint_conversion.hpp"
#include "engine/term/deadline_guards.hpp"
#include "engine/term/numbers.hpp"

namespace resolvent {
namespace {

constexpr bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }

constexpr unsigned get_prefix_radix(char letter) {
  switch (letter) {
    case 'x': return 16;
    case 'o': return 8;
    case 'b': return 2;
    default: return 0;
  }
}

}  // namespace

Cell negated(Heap& heap, Cell number) {
  if (is_small_int(number)) return heap.make_integer(-small_int_value(number));
  if (heap.is_float(number)) return heap.make_float(-heap.float_value(number));
  BigInteger result;
  mpz_neg(result.get(), IntegerView(heap, number).get());
  return make_integer(heap, result.get());
}

Cell Lexer::scan_number() {
  const std::size_t start = offset_;
  if (text_[offset_] == '0') {
    if (peek(offset_ + 1) == '\'') return scan_character_code();
    if (const unsigned radix = get_prefix_radix(peek(offset_ + 1));
        digit_value(peek(offset_ + 2)) < radix) {
      offset_ += 2;
      return scan_integer(radix);
    }
  }
  const auto find_digits_end = [this](std::size_t from) {
    return find_byte_run_end(heap_, text_, from, [](char byte) { return is_digit(byte); });
  };
  std::size_t end = find_digits_end(offset_);
  const auto has_exponent = [&] {
    const std::size_t sign = peek(end + 1) == '+' || peek(end + 1) == '-' ? 1 : 0;
    return (peek(end) == 'e' || peek(end) == 'E') && is_digit(peek(end + 1 + sign));
  };
  const bool has_fraction = peek(end) == '.' && is_digit(peek(end + 1));
  if (has_fraction || (!flags_.iso && has_exponent())) {
    if (has_fraction) end = find_digits_end(end + 1);
    if (has_exponent()) end = find_digits_end(end + 2);
    offset_ = end;
    return scan_float(start);
  }
  const Cell integer = scan_integer(10);
  if (peek(offset_) == '\'' && !flags_.iso && is_small_int(integer)) {
    const std::int64_t radix = small_int_value(integer);
    if (radix >= 2 && radix <= 36 && digit_value(peek(offset_ + 1)) < radix) {
      ++offset_;
      return scan_integer(radix);
    }
  }
  return integer;
}

// `offset_` is at the 0 of 0'c. If no character follows, the token is 0, and the quote starts the
// next token.
Cell Lexer::scan_character_code() {
  const std::size_t quote = offset_ + 1;
  offset_ += 2;
  const char first = peek(offset_);
  std::int32_t code = kNoCharacter;
  if (first == '\\' && flags_.character_escapes) {
    code = scan_escape();
  } else if (first == '\'' && peek(offset_ + 1) == '\'') {
    offset_ += 2;
    code = '\'';
  } else if (offset_ < text_.size() &&
             !(flags_.iso && (first == '\'' || static_cast<unsigned char>(first) < ' '))) {
    if (line_end_at(text_, offset_) == 2) ++offset_;
    code = static_cast<std::int32_t>(next_code(text_, offset_));
  }
  if (code == kInvalidEscape) return kNoCell;
  if (code == kNoCharacter) offset_ = quote;
  return small_int(std::max(code, 0));
}

// Digit groups are 1 000 000 or 1_000_000, with any white space after an underscore.
bool Lexer::skip_digit_separator(unsigned radix) {
  std::size_t next = offset_ + 1;
  if (flags_.iso) return false;
  if (peek(offset_) == '_') {
    next = find_class_run_end(heap_, text_, next, CharClass::Layout);
  } else if (peek(offset_) != ' ' || !is_digit(peek(next))) {
    return false;
  }
  if (digit_value(peek(next)) >= radix) return false;
  offset_ = next;
  return true;
}

Cell Lexer::scan_integer(unsigned radix) {
  const std::size_t start = offset_;
  std::int64_t value = 0;
  bool overflowed = false;
  std::size_t digit_count = 0;
  const auto consume_digit = [&](char byte) {
    const unsigned digit = digit_value(byte);
    if (digit >= radix) return false;
    overflowed |= __builtin_mul_overflow(value, radix, &value);
    overflowed |= __builtin_add_overflow(value, digit, &value);
    ++digit_count;
    return true;
  };
  do {
    offset_ = find_byte_run_end(heap_, text_, offset_, consume_digit);
  } while (skip_digit_separator(radix));
  return overflowed ? make_big_integer(start, digit_count, radix) : heap_.make_integer(value);
}

// The digits are the text from `start` to `offset_`.
Cell Lexer::make_big_integer(std::size_t start, std::size_t digit_count, unsigned radix) {
  const auto max_bits = static_cast<double>(heap_.account().integer_bits());
  if (static_cast<double>(digit_count - 1) * std::log2(radix) > max_bits) {
    report(
        start, "illegal_number",
        "An integer may have at most " + std::to_string(heap_.account().integer_bits()) + " bits");
    return kNoCell;
  }
  std::string digit_text;
  for (const char byte : text_.substr(start, offset_ - start)) {
    heap_.spend(1);
    if (digit_value(byte) < radix) digit_text += byte;
  }
  return integer_from_digits(heap_, digit_text, static_cast<int>(radix));
}

// The digits are the text from `start` to `offset_`.
Cell Lexer::scan_float(std::size_t start) {
  const std::string_view digits = text_.substr(start, offset_ - start);
  if (const std::string_view suffix = text_.substr(offset_, 3);
      !flags_.iso && digits.starts_with("1.") && (suffix == "Inf" || suffix == "NaN")) {
    offset_ += suffix.size();
    return heap_.make_float(suffix == "Inf" ? HUGE_VAL : std::nan(""));
  }
  constexpr std::chrono::nanoseconds kTimePerDigit{3};
  afford(heap_, kTimePerDigit * digits.size());
  double value = 0;
  if (std::from_chars(digits.begin(), digits.end(), value).ec != std::errc{}) {
    // from_chars does not distinguish overflow from underflow.
    heap_.account().require(digits.size());
    value = std::strtod(std::string(digits).c_str(), nullptr);
  }
  if (!std::isinf(value)) return heap_.make_float(value);
  report(start, "float_overflow", "This number is too large for a float");
  return kNoCell;
}

}  // namespace resolvent
