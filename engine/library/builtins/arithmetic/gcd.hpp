// Greatest common divisors, computed in steps with a deadline check between them.
#pragma once

#include "engine/term/heap.hpp"

namespace resolvent {

// `left` and `right` are integers of any size.
Cell greatest_common_divisor(Heap& heap, Cell left, Cell right);

}  // namespace resolvent
