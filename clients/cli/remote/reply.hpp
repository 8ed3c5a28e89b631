// The fields that the command line uses from a JSON reply: an event, an error or a stored theory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "clients/cli/output/error_info.hpp"
#include "protocol/term_tape.hpp"

namespace resolvent::cli {

struct Reply {
  // Metadata of a stored theory or of one of its predicates.
  struct TheoryInfo {
    std::string name;
    std::int64_t version = 0;
    std::int64_t bytes = 0;
    std::int64_t added = 0;
    std::int64_t removed = 0;
    std::int64_t arity = 0;
    std::int64_t clauses = 0;
    bool dynamic = false;
  };

  std::string event;
  // Empty unless the reply has an integer `id`.
  std::optional<std::int64_t> id;
  std::int64_t seq = 0;
  std::string session;
  std::optional<std::int64_t> last_request_id;
  std::string status;
  bool halted = false;
  std::string output;
  std::vector<std::string> warnings;
  ErrorInfo error;

  // For a solution event: `terms` holds one value per element of `names`, followed by the list of
  // constraints if `has_constraints` is set.
  std::vector<std::string> names;
  bool has_constraints = false;
  protocol::TermTape terms;

  TheoryInfo theory;
  std::vector<TheoryInfo> items;
};

// Throws std::runtime_error if `text` is not valid JSON.
Reply parse_reply(std::string_view text);

}  // namespace resolvent::cli
