#include "engine/database/text_encoding.hpp"

#include <algorithm>
#include <array>

#include "engine/syntax/position.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

struct EncodingName {
  std::string_view name;
  TextEncoding encoding;
};

// An encoding's first name is the one that is reported.
constexpr auto kEncodingNames = std::to_array<EncodingName>({
    {"utf8", TextEncoding::Utf8},
    {"text", TextEncoding::Utf8},
    {"UTF-8", TextEncoding::Utf8},
    {"octet", TextEncoding::Octet},
    {"ascii", TextEncoding::Ascii},
    {"iso_latin_1", TextEncoding::Latin1},
    {"ISO-8859-1", TextEncoding::Latin1},
    {"utf16be", TextEncoding::Utf16Be},
    {"unicode_be", TextEncoding::Utf16Be},
    {"UTF-16BE", TextEncoding::Utf16Be},
    {"utf16le", TextEncoding::Utf16Le},
    {"unicode_le", TextEncoding::Utf16Le},
    {"UTF-16LE", TextEncoding::Utf16Le},
    {"wchar_t", TextEncoding::Utf32Le},
});

constexpr char32_t kHighSurrogate = 0xD800;
constexpr char32_t kLowSurrogate = 0xDC00;
constexpr char32_t kSurrogateMask = 0x3FF;
constexpr int kSurrogateBits = 10;
constexpr char32_t kFirstSupplementary = 0x10000;

std::size_t get_unit_bytes(TextEncoding encoding) {
  if (encoding == TextEncoding::Utf32Le) return 4;
  return encoding == TextEncoding::Utf16Be || encoding == TextEncoding::Utf16Le ? 2 : 1;
}

// Returns the bit shift of the byte at `index` in a code unit.
std::size_t get_byte_shift(TextEncoding encoding, std::size_t index) {
  return 8 * (encoding == TextEncoding::Utf16Be ? 1 - index : index);
}

std::optional<char32_t> read_code_unit(TextEncoding encoding, std::string_view bytes,
                                       std::size_t& offset) {
  const std::size_t size = get_unit_bytes(encoding);
  if (offset + size > bytes.size()) return std::nullopt;
  char32_t unit = 0;
  for (std::size_t index = 0; index < size; ++index) {
    unit |= char32_t{static_cast<unsigned char>(bytes[offset++])}
            << get_byte_shift(encoding, index);
  }
  return unit;
}

void write_code_unit(TextEncoding encoding, char32_t unit, std::string& bytes) {
  for (std::size_t index = 0; index < get_unit_bytes(encoding); ++index) {
    bytes += static_cast<char>(unit >> get_byte_shift(encoding, index));
  }
}

}  // namespace

std::optional<TextEncoding> find_encoding(std::string_view name) {
  const auto* found = std::ranges::find(kEncodingNames, name, &EncodingName::name);
  return found == kEncodingNames.end() ? std::nullopt : std::optional(found->encoding);
}

std::string_view get_encoding_name(TextEncoding encoding) {
  return std::ranges::find(kEncodingNames, encoding, &EncodingName::encoding)->name;
}

char32_t get_max_code(TextEncoding encoding) {
  if (encoding == TextEncoding::Ascii) return 0x7F;
  return encoding == TextEncoding::Octet || encoding == TextEncoding::Latin1 ? 0xFF : 0x10FFFF;
}

std::string_view get_byte_order_mark(TextEncoding encoding) {
  switch (encoding) {
    case TextEncoding::Utf8: return kByteOrderMark;
    case TextEncoding::Utf16Be: return "\xFE\xFF";
    case TextEncoding::Utf16Le: return "\xFF\xFE";
    default: return "";
  }
}

std::optional<TextEncoding> detect_byte_order_mark(std::string_view bytes) {
  for (const auto encoding : {TextEncoding::Utf8, TextEncoding::Utf16Be, TextEncoding::Utf16Le}) {
    if (bytes.starts_with(get_byte_order_mark(encoding))) return encoding;
  }
  return std::nullopt;
}

std::optional<char32_t> decode_character(TextEncoding encoding, std::string_view bytes,
                                         std::size_t& offset) {
  if (encoding == TextEncoding::Utf8) {
    constexpr std::size_t kMaxSequenceBytes = 4;
    if (offset >= bytes.size() || find_invalid_utf8(bytes.substr(offset, kMaxSequenceBytes)) == 0) {
      return std::nullopt;
    }
    return next_code(bytes, offset);
  }
  std::size_t end = offset;
  std::optional<char32_t> code = read_code_unit(encoding, bytes, end);
  if (code && get_unit_bytes(encoding) == 2 && (*code & ~kSurrogateMask) == kHighSurrogate) {
    const std::optional<char32_t> low = read_code_unit(encoding, bytes, end);
    if (!low || (*low & ~kSurrogateMask) != kLowSurrogate) return std::nullopt;
    code = kFirstSupplementary + ((*code & kSurrogateMask) << kSurrogateBits) +
           (*low & kSurrogateMask);
  }
  if (!code || !is_code_point(*code) || *code > get_max_code(encoding)) return std::nullopt;
  offset = end;
  return code;
}

void encode_character(TextEncoding encoding, char32_t code, std::string& bytes) {
  if (encoding == TextEncoding::Utf8) return append_code(bytes, code);
  if (get_unit_bytes(encoding) == 2 && code >= kFirstSupplementary) {
    code -= kFirstSupplementary;
    write_code_unit(encoding, kHighSurrogate | (code >> kSurrogateBits), bytes);
    code = kLowSurrogate | (code & kSurrogateMask);
  }
  write_code_unit(encoding, code, bytes);
}

}  // namespace resolvent
