// The native tier: hot predicates as x86-64 machine code, on the interpreter's own stacks.
#pragma once

#include <memory>

#include "engine/machine/native_tier.hpp"

namespace resolvent {

// The tier translates a predicate once one of its sites has been reached `threshold` times, and is
// thread-safe. Returns null unless the host is x86-64. If the host denies executable memory, the
// tier translates nothing.
std::shared_ptr<NativeTier> make_native_tier(std::uint16_t threshold);

}  // namespace resolvent
