// The flags that change how text is read and written.
#pragma once

#include <cstdint>
#include <map>
#include <memory>

namespace resolvent {

// The term type of double-quoted or back-quoted text.
enum class DoubleQuotes : std::uint8_t { Codes, Chars, Atom, String };

using CharacterMap = std::map<char32_t, char32_t>;

struct SyntaxFlags {
  bool iso = false;
  DoubleQuotes double_quotes = DoubleQuotes::String;
  DoubleQuotes back_quotes = DoubleQuotes::Codes;
  bool character_escapes = true;
  // Whether only names that start with an underscore are read as variables.
  bool var_prefix = false;
  // Whether Name(...) is a compound term even if Name is spelled as a variable.
  bool allow_variable_name_as_functor = false;
  // Whether write_term/2 and print/1 escape a character as \uXXXX rather than \xXX\ .
  bool character_escapes_unicode = true;
  // Whether the reader applies `conversions`.
  bool char_conversion = false;
  // Set by char_conversion/2; null while it is empty.
  std::shared_ptr<const CharacterMap> conversions;

  bool operator==(const SyntaxFlags&) const = default;
};

}  // namespace resolvent
