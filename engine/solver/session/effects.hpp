// Applies side effects, and converts them to terms.
#pragma once

#include "engine/machine/host.hpp"
#include "engine/solver/query.hpp"

namespace resolvent {

// The only function through which a query changes its session. Throws PrologError or LimitReached.
void apply_effect(const SideEffect& effect, Query::State& query, Heap& heap);

// Returns the term that Query::take_effects reports for `effect`, or kNoCell if it is not listed.
// Call it before applying `effect`.
Cell make_effect_term(const SideEffect& effect, const Host& host, Heap& heap);

}  // namespace resolvent
