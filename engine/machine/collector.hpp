// A mark-and-slide garbage collector, which preserves the order of live cells.
#pragma once

#include "engine/machine/stacks.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

// The machine is stopped at `site`. If this throws LimitReached, no cell has moved.
void collect_garbage(Heap& heap, Stacks& stacks, const Site& site, Cell* registers,
                     Cell* extra_root = nullptr);

}  // namespace resolvent
