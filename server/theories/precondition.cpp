#include "server/theories/precondition.hpp"

#include <algorithm>

#include "protocol/error.hpp"

namespace resolvent::server {
namespace {

// Accepts weak tags, which a compressing proxy produces, and tags without quotes.
bool matches_version(std::string_view tags, std::optional<std::uint64_t> version) {
  constexpr std::string_view kDelimiters = " \t\"W/";
  while (version && !tags.empty()) {
    std::string_view tag = tags.substr(0, tags.find(','));
    tags.remove_prefix(std::min(tag.size() + 1, tags.size()));
    tag.remove_prefix(std::min(tag.find_first_not_of(kDelimiters), tag.size()));
    tag = tag.substr(0, tag.find_last_not_of(kDelimiters) + 1);
    if (tag == "*" || (*version != 0 && tag == std::to_string(*version))) return true;
  }
  return false;
}

protocol::Error make_precondition_error(const std::string& header,
                                        std::optional<std::uint64_t> version) {
  std::string cause = "the theory does not exist";
  if (version) {
    cause = *version == 0 ? "the resource has no entity tag"
                          : "the theory is at version " + std::to_string(*version);
  }
  return {protocol::ErrorCode::PreconditionFailed, header + " fails: " + cause};
}

}  // namespace

bool Precondition::check_read(std::optional<std::uint64_t> version) const {
  if (if_match && !matches_version(*if_match, version)) {
    throw make_precondition_error(if_match->empty() ? "an empty If-Match" : "If-Match", version);
  }
  return if_none_match && matches_version(*if_none_match, version);
}

void Precondition::check_write(std::optional<std::uint64_t> version) const {
  if (check_read(version)) throw make_precondition_error("If-None-Match", version);
}

}  // namespace resolvent::server
