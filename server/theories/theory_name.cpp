#include "server/theories/theory_name.hpp"

#include <algorithm>

namespace resolvent::server {
namespace {

constexpr std::size_t kMaxNameLength = 128;

}  // namespace

bool is_theory_name(std::string_view name) {
  const auto is_allowed = [](unsigned char byte) {
    return (byte < 128 && std::isalnum(byte) != 0) || byte == '_' || byte == '-' || byte == '.';
  };
  return !name.empty() && name.size() <= kMaxNameLength && name.front() != '.' &&
         std::ranges::all_of(name, is_allowed);
}

void check_theory_name(std::string_view name) {
  if (is_theory_name(name)) return;
  throw protocol::Error{protocol::ErrorCode::BadRequest,
                        protocol::in_quotes(name) + " cannot name a theory: use 1 to " +
                            std::to_string(kMaxNameLength) +
                            " ASCII letters, digits, '_', '-' and '.', and do not start with '.'"};
}

protocol::Error make_not_found_error(std::string_view name) {
  return {protocol::ErrorCode::NotFound, "no stored theory is named " + protocol::in_quotes(name)};
}

}  // namespace resolvent::server
