// Maps a machine's stacks to the user clauses that are running.
#pragma once

#include <optional>

#include "engine/machine/machine.hpp"
#include "engine/machine/tracer.hpp"

namespace resolvent {

// The library predicate whose frame represents an uncompiled rule.
inline constexpr Cell kUncompiledRule = functor("$body"_atom, 4);

// Calls `visit(site, frame)` on `site`, which may be null, and on each of its return sites, until
// `visit` returns false.
template <typename Visit>
void for_each_site(const Stacks& stacks, const Site* site, const Site* continuation,
                   std::size_t frame, Visit visit) {
  if (site != nullptr && !visit(*site, frame)) return;
  if (site != nullptr && !site->has_frame && !visit(*continuation, frame)) return;
  for (; frame != Stacks::kRootFrame; frame = stacks.header(frame).parent) {
    if (!visit(*stacks.header(frame).continuation, stacks.header(frame).parent)) return;
  }
}

// The user clause that `site` belongs to, if any.
std::optional<TraceFrame> get_logic_frame(const Layer& layer, const Stacks& stacks,
                                          const Site& site, std::size_t frame);
// `frame` must not be the query's frame.
TraceFrame get_logic_frame(const Layer& layer, const Heap& heap, const GoalFrame& frame);

}  // namespace resolvent
