// The text of single tokens.
#pragma once

#include <string>

#include "engine/term/heap.hpp"

namespace resolvent {

// As \xXX\ if `hexadecimal`, which is the standard's form, and otherwise as \uXXXX or \UXXXXXXXX.
void append_numeric_escape(std::string& out, char32_t code, bool hexadecimal);
// Appends `text` without its enclosing quotes. Escapes control characters, and those above
// `max_code`.
void append_escaped(std::string& out, std::string_view text, char quote, bool hexadecimal,
                    char32_t max_code = U'\U0010FFFF');
// Appends `text` without its enclosing quotes, for when the flag character_escapes is false.
void append_with_doubled_quotes(std::string& out, std::string_view text, char quote);
void append_float(std::string& out, double value, bool iso);
// `radix` is from 2 to 36; a negative `radix` selects uppercase letters.
void append_integer(std::string& out, Heap& heap, Cell integer, int radix = 10);
// A, B ... Z, A1 ...
void append_variable_name(std::string& out, std::uint64_t number);

}  // namespace resolvent
