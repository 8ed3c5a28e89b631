#include "engine/term/utf8.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace resolvent {
namespace {

utf8proc_ssize_t decode_code_point(std::string_view text, std::size_t position,
                                   utf8proc_int32_t& code) {
  return utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + position),
                          static_cast<utf8proc_ssize_t>(text.size() - position), &code);
}

}  // namespace

char32_t decode_multibyte(std::string_view text, std::size_t& position) {
  utf8proc_int32_t code = 0;
  position += std::max<utf8proc_ssize_t>(decode_code_point(text, position, code), 1);
  return code;
}

void append_wide(std::string& text, char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data());
  text.append(bytes.begin(), bytes.begin() + size);
}

std::size_t count_codes(std::string_view text) {
  constexpr std::uint64_t kLowBits = 0x0101010101010101;
  std::size_t count = 0;
  for (std::uint64_t word = 0; text.size() >= sizeof word; text.remove_prefix(sizeof word)) {
    std::memcpy(&word, text.data(), sizeof word);
    // A one in each byte that starts a character, summed into the top byte.
    count += ((~word >> 7 | word >> 6) & kLowBits) * kLowBits >> 56;
  }
  return count + std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::size_t skip_codes(std::string_view text, std::size_t offset, std::size_t count) {
  constexpr std::size_t kWordBytes = sizeof(std::uint64_t);
  for (; count >= kWordBytes && text.size() - offset >= kWordBytes; offset += kWordBytes) {
    count -= count_codes({text.data() + offset, kWordBytes});
  }
  for (; offset < text.size(); ++offset) {
    if ((text[offset] & 0xC0) != 0x80 && count-- == 0) return offset;
  }
  return count == 0 ? offset : std::string_view::npos;
}

std::size_t find_invalid_utf8(std::string_view text) {
  for (std::size_t position = 0; position < text.size();) {
    utf8proc_int32_t code = 0;
    const auto size = (text[position] & 0x80) == 0 ? 1 : decode_code_point(text, position, code);
    if (size < 0) return position;
    position += size;
  }
  return std::string_view::npos;
}

}  // namespace resolvent
