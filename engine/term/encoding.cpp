#include "engine/term/encoding.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cinttypes>
#include <cstdio>

namespace resolvent {

std::uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

ChunkHash hash_chunk(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.high64, hash.low64};
}

std::string format_chunk_hash(const ChunkHash& hash) {
  std::string text(2 * sizeof hash, '0');
  static_cast<void>(
      std::snprintf(text.data(), text.size() + 1, "%016" PRIx64 "%016" PRIx64, hash[0], hash[1]));
  return text;
}

}  // namespace resolvent
