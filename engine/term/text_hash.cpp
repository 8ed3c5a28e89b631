#include "engine/term/text_hash.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <functional>
#include <random>

namespace resolvent {

std::uint64_t keyed_hash(std::string_view text) {
  // A full secret: with only a seed, XXH3 has collisions that hold for every seed.
  static const auto kSecret = [] {
    std::array<std::uint32_t, XXH3_SECRET_DEFAULT_SIZE / sizeof(std::uint32_t)> secret{};
    std::random_device entropy;
    std::ranges::generate(secret, std::ref(entropy));
    return secret;
  }();
  return XXH3_64bits_withSecret(text.data(), text.size(), kSecret.data(), sizeof kSecret);
}

}  // namespace resolvent
