// Human-readable messages for exceptions.
#pragma once

#include <string>

#include "engine/syntax/operators.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

// Returns one line of bounded length for any `ball`. If it has context(_, Message), the line ends
// with Message.
std::string describe_exception(Heap& heap, const Operators& operators, Cell ball);

}  // namespace resolvent
