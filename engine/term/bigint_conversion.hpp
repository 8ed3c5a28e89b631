// Converts unbounded integers to and from digit strings, within the time and memory limits.
#pragma once

#include <string>

#include "engine/term/heap.hpp"

namespace resolvent {

// `radix` is from 2 to 36; a negative `radix` selects uppercase letters.
void append_digits(std::string& out, Heap& heap, Cell integer, int radix);
// `digits` is an optional minus sign followed by digits that are valid in `radix`.
Cell integer_from_digits(Heap& heap, const std::string& digits, int radix);

}  // namespace resolvent
