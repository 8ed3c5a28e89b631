// The hash for tables whose keys are user-supplied numbers.
#pragma once

#include <array>

#include "engine/term/cell.hpp"
#include "engine/term/text_hash.hpp"

namespace resolvent {

// Uses a random per-process key, because mix() alone can be inverted to find collisions.
inline std::uint64_t keyed_hash(std::uint64_t word) {
  static const std::array kKey{keyed_hash("mask"), keyed_hash("multiplier") | 1};
  const __uint128_t product = static_cast<__uint128_t>(word ^ kKey[0]) * kKey[1];
  return mix(static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64));
}

}  // namespace resolvent
