// The checks on object keys that json_reader.hpp declares. They do not depend on simdjson.
#include <algorithm>

#include "protocol/json_reader.hpp"

namespace resolvent::protocol {

void add_key(std::vector<std::string>& keys, std::string_view key, const Limits& limits) {
  if (keys.size() == limits.json_keys) throw too_large(limits, &Limits::json_keys);
  keys.emplace_back(key);
}

void require_distinct(std::span<std::string> keys) {
  std::ranges::sort(keys);
  const auto repeated = std::ranges::adjacent_find(keys);
  if (repeated != keys.end()) throw duplicate_key(*repeated);
}

BadValue duplicate_key(std::string_view key) { return {"duplicate key " + in_quotes(key)}; }

}  // namespace resolvent::protocol
