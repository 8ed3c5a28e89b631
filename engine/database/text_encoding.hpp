// Conversion between characters and the bytes of a file. All functions are thread-safe.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace resolvent {

// Snapshots store these numbers.
enum class TextEncoding : std::uint8_t { Utf8, Octet, Ascii, Latin1, Utf16Be, Utf16Le, Utf32Le };

// Accepts each of SWI-Prolog's names for an encoding.
std::optional<TextEncoding> find_encoding(std::string_view name);
std::string_view get_encoding_name(TextEncoding encoding);
// The highest code point that the encoding can represent.
char32_t get_max_code(TextEncoding encoding);

// Empty if the encoding has none.
std::string_view get_byte_order_mark(TextEncoding encoding);
// The encoding whose byte-order mark starts `bytes`.
std::optional<TextEncoding> detect_byte_order_mark(std::string_view bytes);

// Decodes the character at `offset`, and advances `offset`. Returns nothing, and leaves `offset`
// unchanged, at the end of `bytes` or at a malformed sequence.
std::optional<char32_t> decode_character(TextEncoding encoding, std::string_view bytes,
                                         std::size_t& offset);
// `code` is at most get_max_code(encoding).
void encode_character(TextEncoding encoding, char32_t code, std::string& bytes);

}  // namespace resolvent
