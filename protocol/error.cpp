#include "protocol/error.hpp"

#include <array>
#include <utility>

#include "engine/term/utf8.hpp"

namespace resolvent::protocol {
namespace {

struct ErrorCodeInfo {
  std::string_view name;
  unsigned status;
};

// Indexed by ErrorCode.
constexpr auto kCodes = std::to_array<ErrorCodeInfo>({
    {"bad_request", 400},
    {"syntax_error", 400},
    {"load_error", 400},
    {"unauthorized", 401},
    {"forbidden", 403},
    {"not_found", 404},
    {"bad_request", 405},
    {"bad_request", 408},
    {"conflict", 409},
    {"conflict", 412},
    {"cursor_gone", 410},
    {"too_large", 413},
    {"bad_request", 415},
    {"bad_request", 426},
    {"internal", 500},
    {"overloaded", 503},
    {"commit_unknown", 503},
});

ErrorCode get_error_code(Refusal::Kind kind) {
  switch (kind) {
    case Refusal::Kind::Syntax: return ErrorCode::SyntaxError;
    case Refusal::Kind::Load: return ErrorCode::LoadError;
    default: return ErrorCode::BadRequest;
  }
}

}  // namespace

std::string_view code_name(ErrorCode code) { return kCodes.at(std::to_underlying(code)).name; }

unsigned http_status(ErrorCode code) { return kCodes.at(std::to_underlying(code)).status; }

Error to_error(const Refusal& refusal) {
  return {get_error_code(refusal.kind), refusal.message, refusal.faults};
}

Error too_large(const Limits& limits, std::size_t Limits::* limit) {
  return {ErrorCode::TooLarge, "the request is over " + describe_limit(limits, limit)};
}

Error overloaded(const Limits& limits, std::size_t Limits::* limit) {
  return {ErrorCode::Overloaded, "the server is at " + describe_limit(limits, limit)};
}

std::string_view valid_prefix(std::string_view text, std::size_t max_bytes) {
  text = text.substr(0, max_bytes);
  return text.substr(0, find_invalid_utf8(text));
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kMaxQuotedBytes = 80;
  const std::string_view prefix = valid_prefix(text, kMaxQuotedBytes);
  return "'" + std::string(prefix) + (prefix.size() < text.size() ? "...'" : "'");
}

}  // namespace resolvent::protocol
