#include "engine/solver/snapshot/session_history.hpp"

#include <algorithm>
#include <chrono>
#include <span>

#include "engine/term/word_hash.hpp"

namespace resolvent {
namespace {

constexpr SectionTag kSequenceSection = 1;
constexpr SectionTag kAncestorsSection = 2;

bool descends_from(SessionVersion last, SessionVersion version) {
  return last.branch_id == version.branch_id && last.sequence >= version.sequence;
}

bool any_descends_from(std::span<const SessionVersion> ancestors, SessionVersion version) {
  return std::ranges::any_of(ancestors,
                             [&](SessionVersion last) { return descends_from(last, version); });
}

void transfer_ancestors(auto& codec, auto& ancestors) {
  codec.transfer_list(ancestors, [&](auto& last) { transfer_session_version(codec, last); });
}

}  // namespace

void SessionHistory::advance() {
  if (!owns_branch_) {
    // keyed_hash uses a per-process secret, so ids differ between processes too.
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    start_branch((keyed_hash(now) ^ mix(reinterpret_cast<std::uintptr_t>(this))) | 1);
    owns_branch_ = true;
  }
  ++version_.sequence;
}

void SessionHistory::start_branch(std::uint64_t branch_id) {
  if (version_.branch_id != 0) ancestors_.push_back(version_);
  if (ancestors_.size() > kMaxAncestorCount) ancestors_.erase(ancestors_.begin());
  version_.branch_id = branch_id;
}

bool SessionHistory::contains(SessionVersion version) const {
  return descends_from(version_, version) || any_descends_from(ancestors_, version);
}

bool SessionHistory::retains(SessionVersion version) const {
  const bool drops_oldest = !owns_branch_ && ancestors_.size() == kMaxAncestorCount;
  return descends_from(version_, version) ||
         any_descends_from(std::span(ancestors_).subspan(drops_oldest ? 1 : 0), version);
}

void SessionHistory::write_sections(ByteWriter& out) const {
  if (out.write_section(kSequenceSection)) out.write_varint(version_.sequence);
  if (out.write_section(kAncestorsSection, !ancestors_.empty())) {
    transfer_ancestors(out, ancestors_);
  }
}

void SessionHistory::read_sections(ByteReader& in, std::uint64_t branch_id) {
  version_.branch_id = branch_id;
  if (in.read_section(kSequenceSection)) version_.sequence = in.read_varint();
  if (in.read_section(kAncestorsSection)) transfer_ancestors(in, ancestors_);
  validate(ancestors_.size() <= kMaxAncestorCount, "too many ancestor branches");
}

void SessionHistory::write_step(ByteWriter& out, SessionVersion previous) const {
  transfer_session_version(out, previous);
  out.write_varint(version_.sequence - previous.sequence);
  if (out.write_bool(version_.branch_id != previous.branch_id)) {
    out.write_fixed64(version_.branch_id);
  }
}

void SessionHistory::read_step(ByteReader& in) {
  SessionVersion previous;
  transfer_session_version(in, previous);
  if (previous != version_) throw_mismatched("has changes to another session, or is out of order");
  const std::uint64_t step = in.read_varint();
  if (in.read_bool()) start_branch(in.read_fixed64());
  version_.sequence += step;
  owns_branch_ = false;
}

}  // namespace resolvent
