// Identifies the saved states of a session, so that a query image or a change record is never
// restored on a state that it does not belong to.
#pragma once

#include <vector>

#include "engine/term/byte_stream.hpp"

namespace resolvent {

// One state of a session. Two sessions restored from the same bytes get different branch ids as
// soon as they change.
struct SessionVersion {
  std::uint64_t branch_id = 0;
  // Grows by one for each changed state that a save function observes.
  std::uint64_t sequence = 0;

  bool operator==(const SessionVersion&) const = default;
};

void transfer_session_version(auto& codec, auto& version) {
  codec.transfer_fixed64(version.branch_id);
  codec.transfer_varint(version.sequence);
}

// The current version of a session, and the most recent branches that it descends from.
class SessionHistory {
 public:
  // The number of ancestor branches that are kept.
  static constexpr std::size_t kMaxAncestorCount = 16;

  SessionVersion get_version() const { return version_; }
  // Moves to the next version. The first call on a new or restored history starts a new branch.
  void advance();
  // Whether the current version is `version` or descends from it.
  bool contains(SessionVersion version) const;
  // Whether contains(version) is true both now and after advance().
  bool retains(SessionVersion version) const;

  // The branch id is not in these sections, since format 1 has it elsewhere. They use tags 1 and 2.
  void write_sections(ByteWriter& out) const;
  void read_sections(ByteReader& in, std::uint64_t branch_id);
  // The step from `previous` to the current version, for a change record.
  void write_step(ByteWriter& out, SessionVersion previous) const;
  // Throws BadSnapshot, and changes nothing, unless the step starts at the current version.
  void read_step(ByteReader& in);

 private:
  void start_branch(std::uint64_t branch_id);

  SessionVersion version_;
  // The last version of each ancestor branch, oldest first.
  std::vector<SessionVersion> ancestors_;
  // Whether this object started the current branch. Only then may it extend the branch.
  bool owns_branch_ = false;
};

}  // namespace resolvent
