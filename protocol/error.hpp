// The errors that reject a request before it starts. All functions are thread-safe.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/solver/source.hpp"
#include "protocol/limits.hpp"

namespace resolvent::protocol {

enum class ErrorCode : std::uint8_t {
  BadRequest,
  SyntaxError,
  LoadError,
  Unauthorized,
  Forbidden,
  NotFound,
  MethodNotAllowed,
  RequestTimeout,
  Conflict,
  PreconditionFailed,
  CursorGone,
  TooLarge,
  UnsupportedEncoding,
  UpgradeRequired,
  Internal,
  Overloaded,
  CommitUnknown,
};

struct Error {
  ErrorCode code = ErrorCode::BadRequest;
  std::string message;
  std::vector<Fault> details;
};

std::string_view code_name(ErrorCode code);
unsigned http_status(ErrorCode code);

Error to_error(const Refusal& refusal);
Error too_large(const Limits& limits, std::size_t Limits::* limit);
Error overloaded(const Limits& limits, std::size_t Limits::* limit);

// Returns the longest prefix of `text` that is valid UTF-8 and has at most `max_bytes` bytes.
std::string_view valid_prefix(std::string_view text, std::size_t max_bytes);
// Returns `text` in single quotes, truncated for use in an error message.
std::string in_quotes(std::string_view text);

}  // namespace resolvent::protocol
