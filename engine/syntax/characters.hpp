// The character classes of the lexer.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "engine/term/heap.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {

// The first four classes can continue a name.
enum class CharClass : std::uint8_t {
  Lower,  // starts an atom; letters without case too
  Upper,  // starts a variable
  Digit,
  Mark,  // only continues a name
  Symbol,
  Solo,
  Punctuation,
  Quote,
  Layout,
  Other,
};

constexpr bool is_alphanumeric(CharClass kind) { return kind <= CharClass::Mark; }

inline constexpr auto kAsciiClasses = [] {
  std::array<CharClass, 128> table{};
  table.fill(CharClass::Other);
  const auto set = [&](std::string_view characters, CharClass kind) {
    for (const char character : characters) table.at(character) = kind;
  };
  set("abcdefghijklmnopqrstuvwxyz", CharClass::Lower);
  set("ABCDEFGHIJKLMNOPQRSTUVWXYZ_", CharClass::Upper);
  set("0123456789", CharClass::Digit);
  set("#$&*+-./:<=>?@^~\\", CharClass::Symbol);
  set("!;", CharClass::Solo);
  set("()[]{},|%", CharClass::Punctuation);
  set("'\"`", CharClass::Quote);
  set(" \t\n\v\f\r", CharClass::Layout);
  return table;
}();

CharClass classify_non_ascii(char32_t code);

inline CharClass class_of(char32_t code) {
  return code < kAsciiClasses.size() ? kAsciiClasses[code] : classify_non_ascii(code);
}

// Returns the class of the character at the byte offset `position`, and advances `position` past
// it.
inline CharClass next_class(std::string_view text, std::size_t& position) {
  return class_of(next_code(text, position));
}

// Returns the offset at which the run that starts at `position` ends. `accept(offset)` advances
// past one character or byte, and returns whether it is in the run. Checks the deadline of `heap`.
template <typename Accept>
std::size_t find_run_end(Heap& heap, std::string_view text, std::size_t position, Accept accept) {
  constexpr std::size_t kBytesPerCheck = 4096;
  for (;;) {
    const std::size_t start = position;
    const std::size_t stop = std::min(start + kBytesPerCheck, text.size());
    for (std::size_t next = start; position < stop && accept(next);) position = next;
    heap.spend(position - start);
    if (position < stop || position >= text.size()) return position;
  }
}
template <typename BytePredicate>
std::size_t find_byte_run_end(Heap& heap, std::string_view text, std::size_t position,
                              BytePredicate is_accepted) {
  return find_run_end(heap, text, position,
                      [&](std::size_t& offset) { return is_accepted(text[offset++]); });
}
inline std::size_t find_class_run_end(Heap& heap, std::string_view text, std::size_t position,
                                      CharClass kind) {
  return find_run_end(heap, text, position,
                      [&](std::size_t& offset) { return next_class(text, offset) == kind; });
}
inline std::size_t find_name_end(Heap& heap, std::string_view text, std::size_t position) {
  return find_run_end(heap, text, position, [&](std::size_t& offset) {
    return is_alphanumeric(next_class(text, offset));
  });
}
inline std::size_t end_of_line(Heap& heap, std::string_view text, std::size_t position) {
  return find_byte_run_end(heap, text, position,
                           [](char byte) { return byte != '\n' && byte != '\r'; });
}

// 0 to 35 for a digit or an ASCII letter, and otherwise a value above any radix.
constexpr unsigned digit_value(char character) {
  if (character >= '0' && character <= '9') return character - '0';
  const int lower = character | 0x20;
  return lower >= 'a' && lower <= 'z' ? lower - 'a' + 10 : 99;
}

// The escape letters for the codes 7 (\a) to 13 (\r).
inline constexpr std::string_view kControlEscapes = "abtnvfr";

// Whether the atom with `text` must be quoted to read back as the same atom.
bool needs_quotes(Heap& heap, std::string_view text);
bool is_variable_name(Heap& heap, std::string_view text);

}  // namespace resolvent
