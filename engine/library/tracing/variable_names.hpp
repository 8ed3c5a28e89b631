// The variable names of clauses, which are stored under the flag track_variables, or for listing/1.
#pragma once

#include "engine/machine/request.hpp"
#include "engine/syntax/reader.hpp"

namespace resolvent {

// Call before reading `text`. If `text` may call listing/0,1, enables storing names from then on.
void enable_names_if_listed(const Request& request, std::string_view text);

// Stores the names for `clause`, which is being added. Does nothing unless storing is enabled.
void store_variable_names(const Request& request, const effect::AddClause& clause,
                          std::span<const NamedVariable> variables);

// Returns Name = Variable pairs for `clause`, a new copy of Head :- Body, or [] if none are stored.
Cell find_variable_names(const Request& request, Cell clause, std::uint32_t line);

}  // namespace resolvent
