// Marks the constants that a program's own text writes in arithmetic, such as `pi` in `X is pi`.
// The evaluator rejects a name that arrived as text (text_names.hpp) unless it is marked.
#pragma once

#include "engine/database/layer.hpp"

namespace resolvent {

// Returns a copy of `body` with kLiteralConstant around each atom, string and list in the
// expressions of its arithmetic goals, or `body` if there is none. The value of a bound variable is
// not marked.
Cell mark_literal_constants(Heap& heap, const Layer& layer, Cell body);

}  // namespace resolvent
