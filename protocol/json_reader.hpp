// JSON text as a stream of tokens. No tree is built, and nesting does not use the C++ stack.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/error.hpp"

namespace resolvent::protocol {

struct Token {
  enum class Kind : std::uint8_t {
    Null,
    Boolean,
    Integer,
    BigInteger,  // outside the range of int64_t; the digits are in `text`
    Float,
    String,
    Key,
    BeginObject,
    EndObject,
    BeginArray,
    EndArray,
  };

  Kind kind = Kind::Null;
  // UTF-8, valid until the next token. For a Boolean, Null, BigInteger or Float, the literal.
  std::string_view text;
  std::int64_t integer = 0;
  double real = 0;
  // The number of enclosing arrays and objects. A bracket does not count its own container.
  std::size_t depth = 0;
  // The offset of its first byte, not counting a byte order mark.
  std::size_t offset = 0;
};

class TokenHandler {
 public:
  virtual ~TokenHandler() = default;
  virtual void take(const Token& token) = 0;
};

// Thrown by a TokenHandler for well-formed JSON that fails validation.
struct BadValue {
  std::string message;
};

// Passes each token of `text` to `handler`, skipping a byte order mark. Throws Error if `text` is
// malformed or exceeds `limits.json_depth`.
void read_json(std::string_view text, const Limits& limits, TokenHandler& handler);
// Returns the working memory that read_json() uses for `text`: 1 to 5 times its size.
std::size_t estimate_json_parser_bytes(std::string_view text);

// Returns a diagnostic with the line and column of the token at `offset`.
Fault fault_at_token(std::string_view text, std::size_t offset, std::string message);

// Appends `key` to `keys`. Throws Error at `limits.json_keys`, because a key uses several times the
// memory of its text.
void add_key(std::vector<std::string>& keys, std::string_view key, const Limits& limits);
// Sorts the keys of one object, and throws BadValue if one is repeated.
void require_distinct(std::span<std::string> keys);
BadValue duplicate_key(std::string_view key);

}  // namespace resolvent::protocol
