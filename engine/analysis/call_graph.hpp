// The calls that a program's rules make, directly and through the meta-arguments of built-ins.
#pragma once

#include <set>

#include "engine/database/layer.hpp"

namespace resolvent {

// An edge of the call graph.
struct CallEdge {
  const Predicate& caller;
  // Of the calling clause.
  std::uint32_t line;
  // A functor, which may be undefined.
  Cell callee;
};

// Calls `visit` on each call whose callee the text of a rule determines, in no set order. Returns
// the functors of the predicates that the rules assert or declare when they run. `heap` is scratch
// space on the symbols of `layer`. Thread-safe if the layers below `layer` are frozen.
std::set<Cell> walk_call_graph(const Layer& layer, Heap& heap,
                               const std::function<void(const CallEdge&)>& visit);

}  // namespace resolvent
