// Maps programs to their parts in the store, so that each is encoded, stored and restored once.
#pragma once

#include <mutex>
#include <unordered_map>

#include "server/persistence/record_codec.hpp"

namespace resolvent::server {

// Retains a program until nothing else has used it for a while. Thread-safe.
class ProgramPartCache {
 public:
  explicit ProgramPartCache(MemoryAccount& budget) : budget_(budget) {}

  // `name_suffix` identifies the program's parent. Throws LimitReached.
  Part save(const Program& program, std::string_view name_suffix);
  std::optional<Program> find(std::string_view part_name);
  // `part` needs no bytes while the caller holds its program from find(). Throws BadSnapshot or
  // LimitReached.
  Program restore(const Part& part, const Program& parent);
  // Removes and returns the programs that only the cache holds and that were unused for
  // `idle_time`.
  std::vector<Program> remove_unused(Clock::duration idle_time);

 private:
  struct Entry {
    Program program;
    Part part;
    Charge charge;
    Clock::time_point last_use;
  };

  void add(const Program& program, const Part& part);

  MemoryAccount& budget_;
  std::mutex mutex_;  // guards both maps
  std::unordered_map<const Layer*, Entry> entries_;
  // A multimap, since equal programs can be in memory more than once.
  std::multimap<std::string, Entry*, std::less<>> entries_by_name_;
};

}  // namespace resolvent::server
