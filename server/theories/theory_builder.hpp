// Builds the programs of stored theories.
#pragma once

#include "engine/solver/theory/data_merge.hpp"
#include "server/scheduling/memory_budget.hpp"
#include "server/theories/theory_log.hpp"
#include "server/theories/version.hpp"

namespace resolvent::server {

// Moves `theory`, `files` and `flags` out of `request`, into the bytes of a Source log entry.
std::string make_source_entry(protocol::Request& request);

// A source whose directives have run, and which has no data yet.
struct LoadedSource {
  Session session;
  WriteResult result;
};

struct BuiltRoot {
  Program program;
  Program provenance;
  WriteResult result;
};

// Adjacent layers of facts to merge into one: those above `floor`, up to and including `top`.
struct CompactionPlan {
  Program top;
  Program floor;
};

// Thread-safe. Its methods block, and throw what ErrorConverter converts. `limits` and `budget`
// outlive it.
//
// An update is merged into the top layer while that is small, and otherwise starts a new layer.
// Lower layers are merged until each is several times the size of the one above. So the cost of an
// update does not depend on the size of the theory, and the number of layers is logarithmic.
class TheoryBuilder {
 public:
  TheoryBuilder(Program base, const protocol::Limits& limits, MemoryBudget& budget)
      : base_(std::move(base)), limits_(limits), budget_(budget) {}

  const Program& get_base() const { return base_; }

  // `source` comes from make_source_entry(request); `request` has the limits.
  LoadedSource load_source(std::string_view source, const protocol::Request& request) const;
  // Adds the data of `previous`, which may be null, and the `facts` of `request`. `provenance` is
  // the log entry of the previous root.
  BuiltRoot build_root(LoadedSource source, const protocol::Request& request,
                       const TheoryVersion* previous,
                       const std::optional<std::string>& provenance) const;
  // Checks the relations that `update` names, and returns the next version. Sets the row counts of
  // `result`. `body_size` is the size of the request.
  TheoryVersion build_update(const TheoryVersion& version, const protocol::Request& update,
                             std::size_t body_size, WriteResult& result) const;
  // Without `start`, the first of `entries` is a root. Runs no directive and no check.
  TheoryVersion apply_log(const std::string& name, std::optional<TheoryVersion> start,
                          std::span<const TheoryLogEntry> entries) const;

  static std::optional<CompactionPlan> plan_compaction(const TheoryVersion& version);
  Program merge_layers(const CompactionPlan& plan) const;
  // Returns `version` on `merged`, or unchanged if it no longer has the layers of `plan`.
  TheoryVersion rebase_version(TheoryVersion version, const CompactionPlan& plan,
                               const Program& merged) const;

  // Makes running and later work throw.
  void cancel() { is_cancelled_ = true; }
  // Sleeps for a few milliseconds. Throws LimitReached once cancel() has been called.
  void back_off() const;

 private:
  TheoryVersion apply_update(TheoryVersion version, const protocol::Request& update,
                             std::size_t body_size) const;
  Program replay_layers(const Program& top, const Program& from, const Program& onto) const;
  Clock::time_point get_deadline(const protocol::Request& request) const;
  // Returns the warnings.
  std::vector<std::string> consult(Session& session, Source source,
                                   Clock::time_point deadline) const;

  const Program base_;
  const protocol::Limits& limits_;
  MemoryBudget& budget_;
  std::atomic<bool> is_cancelled_{false};
};

}  // namespace resolvent::server
