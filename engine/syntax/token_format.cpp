#include "engine/syntax/token_format.hpp"

#include <charconv>
#include <cmath>
#include <cstdio>

#include "engine/syntax/characters.hpp"
#include "engine/term/bigint_conversion.hpp"

namespace resolvent {

void append_numeric_escape(std::string& out, char32_t code, bool hexadecimal) {
  std::array<char, 16> text{};
  const auto number = static_cast<unsigned>(code);
  if (hexadecimal) {
    std::snprintf(text.data(), text.size(), "\\x%X\\", number);
  } else {
    std::snprintf(text.data(), text.size(), code > 0xFFFF ? "\\U%08X" : "\\u%04X", number);
  }
  out += text.data();
}

void append_escaped(std::string& out, std::string_view text, char quote, bool hexadecimal,
                    char32_t max_code) {
  for (std::size_t offset = 0; offset < text.size();) {
    const char32_t code = next_code(text, offset);
    if (code >= '\a' && code <= '\r') {
      out += '\\';
      out += kControlEscapes[code - '\a'];
    } else if (code > max_code || (code != ' ' && class_of(code) >= CharClass::Layout)) {
      append_numeric_escape(out, code, hexadecimal);
    } else {
      if (code == '\\' || code == static_cast<char32_t>(quote)) out += '\\';
      append_code(out, code);
    }
  }
}

void append_with_doubled_quotes(std::string& out, std::string_view text, char quote) {
  for (const char byte : text) out.append(byte == quote ? 2 : 1, byte);
}

void append_float(std::string& out, double value, bool iso) {
  if (!std::isfinite(value)) {
    out += std::isnan(value) ? "1.5NaN" : (value < 0 ? "-1.0Inf" : "1.0Inf");
    return;
  }
  const double magnitude = std::fabs(value);
  const bool fixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e15);
  std::array<char, 40> digits{};
  const std::string_view text(
      digits.data(), std::to_chars(digits.begin(), digits.end(), value,
                                   fixed ? std::chars_format::fixed : std::chars_format::scientific)
                         .ptr);
  const std::string_view mantissa = text.substr(0, text.find('e'));
  out += mantissa;
  if (!mantissa.contains('.')) out += ".0";
  if (fixed) return;
  const std::string_view exponent = text.substr(mantissa.size() + 1);
  out += 'e';
  if (exponent[0] == '-' || !iso) out += exponent[0];
  out += exponent.substr(exponent[1] == '0' ? 2 : 1);
}

void append_integer(std::string& out, Heap& heap, Cell integer, int radix) {
  if (is_small_int(integer) && radix > 0) {
    std::array<char, 64> digits;
    const char* end =
        std::to_chars(digits.begin(), digits.end(), small_int_value(integer), radix).ptr;
    out.append(digits.data(), end - digits.data());
    return;
  }
  append_digits(out, heap, integer, radix);
}

void append_variable_name(std::string& out, std::uint64_t number) {
  constexpr std::uint64_t kLetterCount = 26;
  out += static_cast<char>('A' + number % kLetterCount);
  if (number >= kLetterCount) out += std::to_string(number / kLetterCount);
}

}  // namespace resolvent
