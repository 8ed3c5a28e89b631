// Checks a machine's heap, trail and stacks. The collector asserts this after each collection.
#pragma once

#include <optional>
#include <string_view>

#include "engine/machine/stacks.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

// Returns the first violated invariant of a machine stopped at `site`, or nothing. It reads every
// cell, so the heap must hold no garbage. It changes nothing, and runs on the machine's thread.
std::optional<std::string_view> find_invariant_violation(Heap& heap, const Stacks& stacks,
                                                         const Site& site, Cell* registers);

}  // namespace resolvent
