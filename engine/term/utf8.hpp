// UTF-8 encoding and decoding. Text inside the engine is always valid UTF-8.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace resolvent {

// Whether a code is a Unicode scalar value, and so can be part of a text.
constexpr bool is_code_point(long long code) {
  return code >= 0 && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF);
}

char32_t decode_multibyte(std::string_view text, std::size_t& position);
void append_wide(std::string& text, char32_t code);

// Returns the character at the byte offset `position`, and advances `position` past it.
inline char32_t next_code(std::string_view text, std::size_t& position) {
  const auto byte = static_cast<unsigned char>(text[position]);
  if (byte >= 0x80) return decode_multibyte(text, position);
  ++position;
  return byte;
}

// `text` is not empty.
inline char32_t get_last_code(std::string_view text) {
  std::size_t position = text.size() - 1;
  while (position > 0 && (text[position] & 0xC0) == 0x80) --position;
  return next_code(text, position);
}

inline void append_code(std::string& text, char32_t code) {
  if (code < 0x80) {
    text.push_back(static_cast<char>(code));
  } else {
    append_wide(text, code);
  }
}

// Counts the bytes that start a character, so `text` may begin or end inside one.
std::size_t count_codes(std::string_view text);

// The byte offset of the character that is `count` characters after the first one that starts at or
// after `offset`. The end of `text` counts as a character; beyond it, the result is npos.
std::size_t skip_codes(std::string_view text, std::size_t offset, std::size_t count);

// The byte offset of the first malformed character in unvalidated `text`, or npos.
std::size_t find_invalid_utf8(std::string_view text);

}  // namespace resolvent
