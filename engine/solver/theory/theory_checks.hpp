// Detects input to a stored theory that would load without an error and not do what was meant.
#pragma once

#include <span>
#include <vector>

#include "engine/solver/program.hpp"
#include "engine/solver/theory/relation.hpp"

namespace resolvent {

// Thread-safe. All throw LimitReached.

// Why a fact update must not name `relation`; nullopt if it may. With `create`, a relation that the
// rules neither define, declare nor call is allowed. The cost does not depend on the row count.
std::optional<std::string> check_updated_relation(const Program& program, const Relation& relation,
                                                  bool create);

// A warning for each of `relations` that is near a predicate which the rules call and nothing
// defines: the rows are probably under the wrong name or arity.
std::vector<std::string> find_misnamed_relations(const Program& program,
                                                 std::span<const Relation> relations);

// Whether `text` has no line end, and ends in a line comment that contains the end of a clause.
bool has_commented_out_clauses(const Program& base, std::string_view text);

}  // namespace resolvent
