#include "server/theories/theory_writer.hpp"

#include "engine/solver/snapshot.hpp"
#include "engine/solver/theory/theory_checks.hpp"
#include "server/theories/theory_name.hpp"
#include "server/util/secure_random.hpp"

namespace resolvent::server {

using protocol::Error;
using protocol::ErrorCode;

PreparedWrite TheoryWriter::prepare(TheoryWrite write) const {
  PreparedWrite prepared{.key = IdempotencyKey(write), .author = new_secret()};
  std::string body = std::move(write.body);
  prepared.write = std::move(write);
  protocol::Request& request = prepared.request;
  if (prepared.write.kind == TheoryWrite::Kind::Delete) {
    prepared.entries.push_back({TheoryLogEntry::Kind::Removal});
    return prepared;
  }
  if (prepared.write.kind == TheoryWrite::Kind::Update) {
    request = budget_.parse_request(body, protocol::Route::Facts);
    if (request.error) throw Error(*request.error);
    prepared.entries.push_back({TheoryLogEntry::Kind::Update, 0, std::move(body)});
    return prepared;
  }
  prepared.first_result = prepared.key.find_result(log_.get_store());
  if (prepared.first_result) return prepared;
  const bool is_file = !prepared.write.origin.empty();
  if (!prepared.write.is_text) {
    request = budget_.parse_request(std::exchange(body, {}), protocol::Route::Theory);
    if (request.error) throw Error(*request.error);
  } else if (!is_file && body.empty()) {
    // curl sends this for a file that it cannot read.
    throw Error{ErrorCode::BadRequest,
                "the text is empty; to store a theory without rules, send the JSON body {}"};
  } else if (!is_file && has_commented_out_clauses(builder_.get_base(), body)) {
    throw Error{ErrorCode::BadRequest,
                "the text has no line end, so a comment extends to its end. curl -d @FILE drops "
                "line ends: use --data-binary @FILE. If the comment is intended, end it with a "
                "newline"};
  } else {
    request.theory = std::move(body);
  }
  request.replace_facts = request.replace_facts || prepared.write.replace_facts;
  request.settings.paging.timeout_ms =
      request.settings.paging.timeout_ms.or_else([&] { return prepared.write.timeout_ms; });
  prepared.entries.push_back({TheoryLogEntry::Kind::Source, 0, make_source_entry(request)});
  prepared.source = builder_.load_source(prepared.entries.front().bytes, request);
  return prepared;
}

WriteResult TheoryWriter::commit(PreparedWrite prepared) const {
  if (prepared.write.kind == TheoryWrite::Kind::Put) return commit_put(prepared);
  return retry_until_committed(prepared, [&](bool is_retry) {
    return prepared.write.kind == TheoryWrite::Kind::Update ? try_update(prepared, is_retry)
                                                            : try_delete(prepared);
  });
}

// A repeat can fail where the first request succeeded, for example on If-Match. So the key is
// looked up after a refusal as well as after a failed append.
WriteResult TheoryWriter::retry_until_committed(
    PreparedWrite& prepared, const std::function<Attempt(bool is_retry)>& attempt) const {
  constexpr int kAttemptsWithoutDelay = 3;
  for (int attempt_count = 0; !prepared.first_result; ++attempt_count) {
    if (attempt_count >= kAttemptsWithoutDelay) builder_.back_off();
    Result<Attempt> outcome = errors_.try_call([&] { return attempt(attempt_count != 0); });
    if (outcome) {
      if (Attempt& result = *outcome) return std::move(*result);
    } else if (outcome.error().code == ErrorCode::CommitUnknown ||
               outcome.error().code == ErrorCode::Overloaded) {
      throw std::move(outcome).error();
    }
    prepared.first_result = prepared.key.find_result(log_.get_store());
    if (!outcome && !prepared.first_result) throw std::move(outcome).error();
  }
  // The client expects to read its write from this replica.
  std::ignore = errors_.try_call([&] { replicator_.catch_up(prepared.write.name); });
  return std::move(*prepared.first_result);
}

// A PUT takes longer than an update, so it could lose to another replica's updates indefinitely. A
// retry therefore holds the lease, for a multiple of the time that the last attempt took.
WriteResult TheoryWriter::commit_put(PreparedWrite& prepared) const {
  const std::string& name = prepared.write.name;
  Clock::duration attempt_time{};
  return retry_until_committed(prepared, [&](bool is_retry) {
    if (is_retry) {
      prepared.source = builder_.load_source(prepared.entries.front().bytes, prepared.request);
      const auto lease_time = std::chrono::seconds(2) + 3 * attempt_time;
      while (log_.read_head(name).version != 0 &&
             !log_.acquire_lease(name, prepared.author, WallClock::now() + lease_time)) {
        builder_.back_off();
      }
    }
    const Clock::time_point start = Clock::now();
    Result<Attempt> outcome = errors_.try_call([&] { return try_put(prepared); });
    attempt_time = Clock::now() - start;
    if (outcome) return std::move(*outcome);
    if (is_retry) {
      std::ignore = errors_.try_call([&] { log_.acquire_lease(name, prepared.author, {}); });
    }
    throw std::move(outcome).error();
  });
}

TheoryWriter::Attempt TheoryWriter::try_put(PreparedWrite& prepared) const {
  const std::string& name = prepared.write.name;
  const Clock::time_point start = Clock::now();
  TheoryHead head;
  std::optional<std::string> provenance;
  Result<VersionPtr> previous = errors_.try_call([&] {
    VersionPtr version = replicator_.catch_up(name, &head);
    if (version) provenance = log_.read_provenance(name, version->root_number);
    return version;
  });
  // With replace_facts, the previous version serves only to count rows.
  if (!previous && (head.root == 0 || !prepared.request.replace_facts)) {
    if (head.root != 0) previous.error().message += "; replace_facts replaces it without its data";
    throw std::move(previous).error();
  }
  prepared.write.precondition.check_write(head.get_live_version());
  std::optional<LoadedSource> source = std::exchange(prepared.source, std::nullopt);
  if (!source) throw std::logic_error("a PUT has no loaded source");
  BuiltRoot root = builder_.build_root(std::move(*source), prepared.request,
                                       previous ? previous->get() : nullptr, provenance);
  const std::uint64_t number = head.version + 1;
  const std::uint64_t first_number = head.root != 0 ? head.first_version : number;
  TheoryVersion next{name, number, number, root.program, root.program};
  if (!previous || !*previous || next.count_bytes() > (*previous)->count_bytes()) {
    check_budget(next);
  }
  prepared.entries.resize(1);
  prepared.entries.push_back({TheoryLogEntry::Kind::Root, 0, save_program(root.program)});
  prepared.entries.push_back({TheoryLogEntry::Kind::Provenance, 0, save_program(root.provenance)});
  if (!append(prepared, {number, number, first_number, prepared.write.origin}, root.result)) {
    return std::nullopt;
  }
  table_.set_current(std::move(next), first_number, start);
  return std::move(root.result);
}

// Starts from the version in memory, which saves a read. If the append succeeds, that version was
// the latest; a refusal is final only once the store has confirmed it.
TheoryWriter::Attempt TheoryWriter::try_update(PreparedWrite& prepared, bool is_retry) const {
  const std::string& name = prepared.write.name;
  const Clock::time_point start = Clock::now();
  VersionPtr current = is_retry ? nullptr : table_.get_current(name);
  const bool is_confirmed = current == nullptr;
  if (!current) current = replicator_.catch_up(name);
  if (!current) throw make_not_found_error(name);
  WriteResult result;
  Result<TheoryVersion> next = errors_.try_call([&] {
    prepared.write.precondition.check_write(current->number);
    TheoryVersion version = builder_.build_update(*current, prepared.request,
                                                  prepared.entries.front().bytes.size(), result);
    if (result.added_count != 0) check_budget(version);
    return version;
  });
  if (!next) {
    if (!is_confirmed && log_.read_head(name).version != current->number) return std::nullopt;
    throw std::move(next).error();
  }
  if (!append(prepared, {next->number, next->root_number}, result)) return std::nullopt;
  table_.set_current(std::move(*next), 0, start);
  compactor_.schedule_merge(name);
  compactor_.schedule_checkpoint(name);
  return result;
}

// Does not load the theory, which may be damaged or too large.
TheoryWriter::Attempt TheoryWriter::try_delete(PreparedWrite& prepared) const {
  const std::string& name = prepared.write.name;
  const TheoryHead head = log_.read_head(name);
  if (head.root == 0) throw make_not_found_error(name);
  prepared.write.precondition.check_write(head.version);
  WriteResult result;
  if (!append(prepared, {head.version + 1}, result)) return std::nullopt;
  table_.remove_current(name);
  return result;
}

bool TheoryWriter::append(PreparedWrite& prepared, TheoryHead head, WriteResult& result) const {
  result.version = head.version;
  for (TheoryLogEntry& entry : prepared.entries) entry.version = head.version;
  return log_.append({prepared.write.name, std::move(head), prepared.entries, result, prepared.key,
                      prepared.author});
}

void TheoryWriter::check_budget(const TheoryVersion& version) const {
  constexpr std::size_t kMaxWrittenPercent = 75;
  if (!replicator_.exceeds_budget(version, kMaxWrittenPercent)) return;
  throw Error{ErrorCode::TooLarge, "after this write, stored theories would use more than " +
                                       std::to_string(kMaxWrittenPercent) +
                                       "% of --max-total-memory-mb; delete a theory or raise the "
                                       "limit"};
}

}  // namespace resolvent::server
