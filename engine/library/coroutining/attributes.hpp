// Reads and modifies the attributes of variables.
#pragma once

#include <string_view>

#include "engine/term/heap.hpp"

namespace resolvent {

// A program's keys are atoms. These internal keys are integers, so that no program can read or
// forge a value whose structure C++ relies on. coroutines.pl dispatches on the same numbers.
inline constexpr Cell kDifKey = small_int(0);
inline constexpr Cell kDomainKey = small_int(1);
inline constexpr Cell kPropagationKey = small_int(2);

inline bool has_attributes(const Heap& heap, Cell term) {
  return is_attvar(term) && heap.attributes(term) != kNil;
}

// Returns the attributed variables in `root`, followed by those in their attributes.
Buffer<Cell> find_attributed_variables(Heap& heap, Cell root);

// Returns the value for `key` in a chain of att/3 terms, or kNoCell.
Cell find_in_chain(Heap& heap, Cell chain, Cell key);

// Returns the value for `key`, or kNoCell. `term` is any dereferenced term.
inline Cell find_attribute(Heap& heap, Cell term, Cell key) {
  if (!is_attvar(term)) return kNoCell;
  const Cell first = heap.attributes(term);
  if (first != kNil && heap.arg(first, 0) == key) return heap.arg(first, 1);
  return find_in_chain(heap, first, key);
}

// `var` must be dereferenced and unbound. A plain variable is bound to a new attributed variable.
void put_attribute(Heap& heap, Cell var, Cell key, Cell value);
void remove_attribute(Heap& heap, Cell attvar, Cell key);

// Schedules '$unify_hook'(Key, Value, []) to run before the machine's next call, cut or test.
void wake_later(Heap& heap, Cell key, Cell value);

// Returns the head under which a clause of `module` is stored: `head` itself, unless it is a hook
// such as attr_unify_hook/2, which each module defines separately.
Cell qualify_hook_head(Heap& heap, std::string_view module, Cell head);

}  // namespace resolvent
