// Commits writes to stored theories.
#pragma once

#include "server/theories/theory_replicator.hpp"

namespace resolvent::server {

// A write between TheoryWriter::prepare() and commit(). Used by one thread at a time.
struct PreparedWrite {
  TheoryWrite write;
  IdempotencyKey key;
  // A random identifier; see TheoryCommit::author.
  std::string author;
  protocol::Request request;
  // The entries to append. Between attempts, only those that do not depend on the latest version.
  TheoryLog::Entries entries;
  // Of a PUT. Each attempt consumes it.
  std::optional<LoadedSource> source;
  // Set if the idempotency key shows that the write is a repeat.
  std::optional<WriteResult> first_result;
};

// Thread-safe. Its methods block, and throw what ErrorConverter converts. Its constructor's
// arguments outlive it. A write is in the store before any query can see it.
class TheoryWriter {
 public:
  TheoryWriter(const TheoryLog& log, const TheoryBuilder& builder, VersionTable& table,
               TheoryReplicator& replicator, TheoryCompactor& compactor, MemoryBudget& budget,
               const ErrorConverter& errors)
      : log_(log),
        builder_(builder),
        table_(table),
        replicator_(replicator),
        compactor_(compactor),
        budget_(budget),
        errors_(errors) {}

  // Does all that is independent of the theory's state, including running a source's directives.
  PreparedWrite prepare(TheoryWrite write) const;
  // Call in the theory executor, under the theory's name.
  WriteResult commit(PreparedWrite prepared) const;

 private:
  // Absent if TheoryLog::append() returned false.
  using Attempt = std::optional<WriteResult>;

  WriteResult commit_put(PreparedWrite& prepared) const;
  WriteResult retry_until_committed(PreparedWrite& prepared,
                                    const std::function<Attempt(bool is_retry)>& attempt) const;
  Attempt try_put(PreparedWrite& prepared) const;
  Attempt try_update(PreparedWrite& prepared, bool is_retry) const;
  Attempt try_delete(PreparedWrite& prepared) const;
  bool append(PreparedWrite& prepared, TheoryHead head, WriteResult& result) const;
  void check_budget(const TheoryVersion& version) const;

  const TheoryLog& log_;
  const TheoryBuilder& builder_;
  VersionTable& table_;
  TheoryReplicator& replicator_;
  TheoryCompactor& compactor_;
  MemoryBudget& budget_;
  const ErrorConverter& errors_;
};

}  // namespace resolvent::server
