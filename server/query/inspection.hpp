// Describes a suspended query without running it.
#pragma once

#include "server/query/query_execution.hpp"

namespace resolvent::server {

// Returns the members of the JSON reply. Throws protocol::Error.
std::string inspect_query(QueryExecution& execution, const protocol::Limits& limits);

}  // namespace resolvent::server
