// The built-in library, which is the base of every program.
#pragma once

#include "engine/machine/library.hpp"

namespace resolvent {

// Returns all built-in primitives, functions and clauses, by topic, in the order of the predicate
// reference.
Library built_in_library(Library::Texts texts = Library::Texts::Kept);

}  // namespace resolvent
