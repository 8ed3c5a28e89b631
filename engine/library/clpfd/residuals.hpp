// The residual constraints of a variable.
#pragma once

#include "engine/library/clpfd/store.hpp"

namespace resolvent::fd {

// Returns the number of residual constraints on `variable`.
std::int64_t get_degree(Heap& heap, Variable variable);

// Returns the domain and constraints of `var` as goals, in a list that ends in `tail`. Marks the
// constraints, so that no other variable reports them until backtracking.
Cell make_residual_goals(Store& store, Cell var, Cell tail);

}  // namespace resolvent::fd
