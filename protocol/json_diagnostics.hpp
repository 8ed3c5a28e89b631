// Locates the errors that simdjson reports without a position.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace resolvent::protocol {

struct JsonLexicalError {
  // The offset of the token that contains the error. The text before it has no lexical error.
  std::size_t token_offset = 0;
  std::size_t offset = 0;
  std::string_view reason;
};

// Finds the first invalid UTF-8 sequence, invalid escape, control character in a string, or
// unterminated string.
std::optional<JsonLexicalError> find_json_lexical_error(std::string_view text);

}  // namespace resolvent::protocol
