// Positions in a text.
#pragma once

#include <cstddef>
#include <string_view>

namespace resolvent {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

// The longest prefix of `text` that has at most `bytes` bytes and splits no character.
inline std::string_view whole_codes(std::string_view text, std::size_t bytes) {
  while (bytes > 0 && bytes < text.size() && (text[bytes] & 0xC0) == 0x80) --bytes;
  return text.substr(0, bytes);
}

// The length in bytes of the line end (LF, CRLF or CR) at `offset`, or zero if there is none.
inline std::size_t line_end_at(std::string_view text, std::size_t offset) {
  if (offset >= text.size() || (text[offset] != '\n' && text[offset] != '\r')) return 0;
  return text.substr(offset).starts_with("\r\n") ? 2 : 1;
}

struct TextPosition {
  std::size_t offset = 0;  // in bytes
  std::size_t line = 1;
  std::size_t column = 1;  // in characters

  // Advances past `text`, which starts at this position and does not end inside a CRLF.
  void advance(std::string_view text);
};

}  // namespace resolvent
