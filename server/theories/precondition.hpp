// The conditional request headers of RFC 9110, section 13.1.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace resolvent::server {

// Each header's value is "*" or a list of entity tags; an empty list matches nothing. In the
// methods, `version` is absent if the resource does not exist, and 0 if it has no entity tag.
struct Precondition {
  std::optional<std::string> if_match;
  std::optional<std::string> if_none_match;

  // Returns whether If-None-Match fails, which calls for 304. Throws protocol::Error if If-Match
  // fails.
  bool check_read(std::optional<std::uint64_t> version) const;
  // Throws protocol::Error if either header fails.
  void check_write(std::optional<std::uint64_t> version) const;
};

}  // namespace resolvent::server
