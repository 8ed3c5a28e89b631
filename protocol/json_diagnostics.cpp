#include "protocol/json_diagnostics.hpp"

#include <charconv>
#include <cstdint>

#include "engine/term/utf8.hpp"

namespace resolvent::protocol {
namespace {

constexpr std::size_t kUnicodeEscapeBytes = 6;

// Returns the code unit of the \uXXXX escape that `text` starts with.
std::optional<std::uint16_t> parse_unicode_escape(std::string_view text) {
  if (!text.starts_with("\\u") || text.size() < kUnicodeEscapeBytes) return std::nullopt;
  const char* end = text.data() + kUnicodeEscapeBytes;
  std::uint16_t code_unit = 0;
  if (std::from_chars(text.data() + 2, end, code_unit, 16).ptr != end) return std::nullopt;
  return code_unit;
}

// Returns the length of the escape that `text` starts with, or 0 if it is invalid.
std::size_t measure_escape(std::string_view text) {
  constexpr int kSurrogateMask = 0xFC00;
  constexpr int kHighSurrogate = 0xD800;
  constexpr int kLowSurrogate = 0xDC00;
  if (text.size() > 1 && std::string_view(R"("\/bfnrt)").contains(text[1])) return 2;
  const auto first = parse_unicode_escape(text);
  if (!first || (*first & kSurrogateMask) == kLowSurrogate) return 0;
  if ((*first & kSurrogateMask) != kHighSurrogate) return kUnicodeEscapeBytes;
  const auto second = parse_unicode_escape(text.substr(kUnicodeEscapeBytes));
  return second && (*second & kSurrogateMask) == kLowSurrogate ? 2 * kUnicodeEscapeBytes : 0;
}

}  // namespace

std::optional<JsonLexicalError> find_json_lexical_error(std::string_view text) {
  const std::size_t invalid_utf8_offset = find_invalid_utf8(text);
  std::optional<std::size_t> string_offset;
  std::size_t offset = 0;
  const auto make_error = [&](std::string_view reason) {
    return JsonLexicalError{string_offset.value_or(offset), offset, reason};
  };
  for (; offset < text.size(); ++offset) {
    const auto byte = static_cast<unsigned char>(text[offset]);
    if (offset == invalid_utf8_offset) return make_error("invalid UTF-8");
    if (byte == '"') {
      string_offset = string_offset ? std::nullopt : std::optional(offset);
    } else if (byte == '\\') {
      if (!string_offset) return make_error("backslash outside a string");
      const std::size_t length = measure_escape(text.substr(offset));
      if (length == 0) return make_error(R"(invalid escape sequence; write a backslash as \\)");
      offset += length - 1;
    } else if (byte < ' ' && string_offset) {
      return make_error(R"(control character in a string; it must be escaped, as in \n)");
    }
  }
  if (string_offset) return make_error("missing closing quote");
  return std::nullopt;
}

}  // namespace resolvent::protocol
