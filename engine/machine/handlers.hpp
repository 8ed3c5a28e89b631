// Recognises the choice points of catch/3 and of cleanup handlers. `choice` is the end of a choice
// point. These run on the thread that owns the stacks.
#pragma once

#include "engine/machine/stacks.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

bool is_cleanup_choice(const Stacks& stacks, std::size_t choice);
// Whether the newest choice point is an alternative of the library predicate `functor`.
bool is_newest_choice_of(const Stacks& stacks, Cell functor);
// Returns the flag of a cleanup handler's choice point that is true once its goal has exited.
Cell& get_exited_flag(Heap& heap, const Stacks& stacks, std::size_t choice);
// Returns the choice point of the newest running catch/3 or of a newer cleanup handler, or
// Stacks::kLastChoice if there is none.
std::size_t find_handler(Heap& heap, Stacks& stacks);

}  // namespace resolvent
