// A cache of compiled inline theories.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "engine/solver/program.hpp"
#include "engine/solver/source.hpp"
#include "server/scheduling/scheduler.hpp"

namespace resolvent::server {

// Predicate indicators: names and arities.
using Indicators = std::vector<std::pair<std::string, std::size_t>>;

struct CompiledTheory {
  Program parent;
  NamedTexts flags;
  NamedTexts files;
  std::string theory;
  // The static predicates of `parent` that this theory makes dynamic.
  Indicators opened;

  Program program;
  std::vector<std::string> warnings;
  // The memory reserved for `flags`, `files` and `theory`.
  std::optional<Charge> texts;
};

// Evicts the least recently used theories to stay within `capacity` bytes. Thread-safe.
class TheoryCache {
 public:
  struct Key {
    const Program& parent;
    const NamedTexts& flags;
    const NamedTexts& files;
    const std::string& theory;
    const Indicators& opened;
  };

  struct Stats {
    std::size_t theory_count;
    std::size_t bytes;
    std::uint64_t hit_count;
    std::uint64_t insertion_count;
  };

  TheoryCache(std::size_t capacity, Scheduler& scheduler)
      : capacity_(capacity), scheduler_(scheduler) {}

  std::shared_ptr<const CompiledTheory> find(const Key& key);
  void add(std::shared_ptr<const CompiledTheory> compiled);
  // Evicts the theories whose parent does not satisfy `is_retained`.
  void retain_by_parent(const std::function<bool(const Program&)>& is_retained);
  // Evicts at least `bytes` bytes, or all entries if the cache is smaller.
  void evict_bytes(std::size_t bytes);
  Stats get_stats() const;

 private:
  struct Entry {
    std::shared_ptr<const CompiledTheory> compiled;
    std::size_t hash;
    std::size_t bytes = 0;
  };
  using Entries = std::list<Entry>;

  void update_entry_size(Entry& entry);
  void evict(Entries::iterator entry);

  std::size_t capacity_;
  Scheduler& scheduler_;
  // Guards all of the fields below.
  mutable std::mutex mutex_;
  Entries entries_;  // most recently used first
  std::unordered_map<std::size_t, Entries::iterator> entries_by_hash_;
  std::size_t bytes_ = 0;
  std::uint64_t hit_count_ = 0;
  std::uint64_t insertion_count_ = 0;
};

}  // namespace resolvent::server
