// The hash for tables whose keys are user-supplied texts.
#pragma once

#include <cstdint>
#include <string_view>

namespace resolvent {

// Uses a random per-process key, so that colliding texts cannot be precomputed. Thread-safe.
std::uint64_t keyed_hash(std::string_view text);

}  // namespace resolvent
