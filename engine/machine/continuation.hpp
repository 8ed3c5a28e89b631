// Captures a delimited continuation from the stacks, so that it can be resumed any number of times.
#pragma once

#include "engine/machine/stacks.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

// Whether `site` is in the library predicate `functor`.
bool belongs_to(const Site& site, Cell functor);

struct SavedFrame {
  // The site at which the frame's clause resumes.
  const Site* site;
  // For a catch/3 frame, the alternative that receives the ball; otherwise null.
  const Site* handler;
};

// Why a continuation cannot be captured.
enum class Obstacle : std::uint8_t {
  None,
  Conclusion,  // failing now would be interpreted as having no solution: see Site::concludes
  Control,     // a built-in such as setup_call_cleanup/3 needs its choice points
};

// These two functions are for lazy primitives, and act on the continuation of the primitive's call.

// Appends to `frames` the frames up to the nearest one of the built-in predicate `delimiter`,
// outermost first, and sets `slots` to the list of their live slots. The delimiter's clause must
// end by failing. On an error, `frames` is unchanged.
Obstacle capture_frames(Heap& heap, Stacks& stacks, Cell delimiter, Buffer<SavedFrame>& frames,
                        Cell& slots);

// Pushes `frames`, so that they run when the primitive succeeds. A cut in them removes only the
// choice points created after this call.
void reinstate_frames(Heap& heap, Stacks& stacks, std::span<const SavedFrame> frames, Cell slots);

}  // namespace resolvent
