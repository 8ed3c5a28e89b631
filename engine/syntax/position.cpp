#include "engine/syntax/position.hpp"

#include <cstdint>
#include <cstring>

namespace resolvent {
namespace {

// Whether each byte is ASCII and above CR, and so takes one column.
constexpr bool is_single_column_ascii(std::uint64_t word) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  return ((word | (word - ('\r' + 1) * kOnes)) & 0x80 * kOnes) == 0;
}

}  // namespace

void TextPosition::advance(std::string_view text) {
  offset += text.size();
  for (std::size_t index = 0; index < text.size();) {
    std::uint64_t word = 0;
    if (text.size() - index >= sizeof word) std::memcpy(&word, &text[index], sizeof word);
    if (is_single_column_ascii(word)) {
      index += sizeof word;
      column += sizeof word;
      continue;
    }
    if (line_end_at(text, index) == 1) {
      ++line;
      column = 1;
    } else if ((text[index] & 0xC0) != 0x80) {
      ++column;
    }
    ++index;
  }
}

}  // namespace resolvent
