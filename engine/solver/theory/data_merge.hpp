// Carries the data of a stored theory over to a new source.
//
// A root program holds the clauses of a source, followed in each table by data rows. Its provenance
// is a second, small program, which only the next merge reads. For each data relation it has the
// serial number of the first data row, and the source facts that updates have removed (tombstones).
#pragma once

#include <map>
#include <vector>

#include "engine/solver/session.hpp"
#include "engine/solver/theory/relation.hpp"

namespace resolvent {

struct PreviousTheory {
  Program root;
  // `root`, with the layers of later fact updates.
  Program program;
  // Absent for a root of release 0.1.0. Any fact of a dynamic predicate may then be data, and is
  // kept as data unless the new source has an equal fact.
  std::optional<Program> provenance;
};

struct MergeOptions {
  // The relations whose data rows are dropped, and how many rows the caller will add to each.
  std::map<Relation, std::size_t> replaced;
  // Drops all data rows and tombstones.
  bool drops_all_data = false;
};

struct MergeResult {
  // On the same parent as the session.
  Program provenance;
  // Facts that became visible or ceased to be, excluding those that the caller will add.
  std::size_t added_count = 0;
  std::size_t removed_count = 0;
  // The relations that have data rows, and that the source neither defines nor declares.
  std::vector<Relation> undeclared;
  std::vector<std::string> warnings;
};

// A relation has data rows, but the new source does not allow it any.
struct DataConflict {
  Relation relation;
  std::string reason;
};

// `session` has loaded the new source and has no query; its memory limit grows by the size of the
// carried rows. `previous` may be null. Throws DataConflict, Refusal (for a relation in
// `options.replaced`) or LimitReached, after which `session` must be discarded.
MergeResult merge_data(Session& session, const PreviousTheory* previous,
                       const MergeOptions& options, MemoryAccount* budget, const Slice& slice);

}  // namespace resolvent
