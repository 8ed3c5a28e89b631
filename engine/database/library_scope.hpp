// Binds the built-in library's goals to library predicates, including goals that are meta-called.
#pragma once

#include "engine/term/heap.hpp"

namespace resolvent {

// Modifies a built-in clause's `body` in place. `system:Goal`, and a literal goal argument of \+,
// findall/3 or a similar predicate, are qualified with kInternalModule. A variable goal stays in
// user scope.
void qualify_library_goals(Heap& heap, Cell body);

}  // namespace resolvent
