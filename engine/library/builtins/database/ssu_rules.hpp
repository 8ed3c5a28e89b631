// Single-sided unification rules, Head, Guard => Body: they match a call without binding its
// variables, and then commit.
#pragma once

#include "engine/library/builtins/database/clause_terms.hpp"

namespace resolvent {

inline constexpr Cell kMatchingRule = functor("=>"_atom, 2);

// Returns an equivalent clause, which tests the arguments, runs the guard and cuts. Throws
// PrologError.
ClauseParts translate_matching_rule(Heap& heap, Cell rule);

// Returns the clause that follows a predicate's rules, and raises an error if none has matched.
ClauseParts no_match_clause(Heap& heap, Cell functor);

// Adds a translated rule, and keeps the no-match clause last.
void add_matching_rule(const Request& request, const effect::AddClause& rule);

// Whether the predicate of `table` is defined by => rules.
bool has_matching_rules(Heap& heap, const ClauseTable& table);

}  // namespace resolvent
