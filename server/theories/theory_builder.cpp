#include "server/theories/theory_builder.hpp"

#include <set>
#include <thread>

#include "engine/solver/session/program_delta.hpp"
#include "engine/solver/snapshot.hpp"
#include "engine/solver/theory/theory_checks.hpp"

namespace resolvent::server {
namespace {

// A top layer up to this size is copied by the next update.
constexpr std::size_t kMaxCopiedLayerBytes = 16'384;
// A layer is not merged if it is this many times the size of those above it.
constexpr std::size_t kLayerSizeRatio = 8;
// The fixed cost of replaying an update, as an equivalent number of body bytes.
constexpr std::size_t kUpdateOverheadBytes = 512;
constexpr std::size_t kReplayedUpdatesPerCompaction = 16;
// Also bounds how long a sleeping directive ignores cancellation.
constexpr std::chrono::milliseconds kBackOffInterval{20};

Relation get_relation(const protocol::Facts::Table& table) {
  return {table.name, table.arity.value_or(0)};
}

Source parse_source_entry(std::string_view bytes) {
  ByteReader reader(bytes);
  Source source{.theory = std::string(reader.read_string()), .rejects_early_halt = true};
  for (NamedTexts* texts : {&source.files, &source.flags}) {
    reader.read_list([&] {
      const std::string_view name = reader.read_string();
      texts->emplace_back(name, reader.read_string());
    });
  }
  return source;
}

// Omits the relations without rows, for which merge_data() has done all that is needed.
class NonEmptyRelationSink final : public FactSink {
 public:
  explicit NonEmptyRelationSink(FactSink& target) : target_(target) {}

  Heap& heap() override { return target_.heap(); }
  void declare(std::string_view name, std::size_t /*arity*/) override { pending_name_ = name; }
  void add(std::span<const Cell> row) override {
    if (const auto name = std::exchange(pending_name_, {})) target_.declare(*name, row.size());
    target_.add(row);
  }
  void mark_as_text(Cell text) override { target_.mark_as_text(text); }

 private:
  FactSink& target_;
  std::optional<std::string_view> pending_name_;
};

}  // namespace

std::string make_source_entry(protocol::Request& request) {
  ByteWriter writer;
  writer.write_string(std::exchange(request.theory, {}));
  for (NamedTexts* texts : {&request.files, &request.flags}) {
    writer.write_list(std::exchange(*texts, {}), [&](const auto& named_text) {
      writer.write_string(named_text.first);
      writer.write_string(named_text.second);
    });
  }
  return writer.take_bytes();
}

LoadedSource TheoryBuilder::load_source(std::string_view source,
                                        const protocol::Request& request) const {
  const std::size_t memory_mb = request.settings.memory_mb.value_or(limits_.memory_mb);
  LoadedSource loaded{budget_.create_session(base_, memory_mb * protocol::kMebibyte)};
  loaded.session.set_output_limit(limits_.output_bytes);
  loaded.result.warnings =
      consult(loaded.session, parse_source_entry(source), get_deadline(request));
  loaded.result.output = loaded.session.take_output();
  return loaded;
}

BuiltRoot TheoryBuilder::build_root(LoadedSource source, const protocol::Request& request,
                                    const TheoryVersion* previous,
                                    const std::optional<std::string>& provenance) const {
  MemoryAccount& account = budget_.get_account();
  WriteResult& result = source.result;
  MergeOptions options{.drops_all_data = request.replace_facts};
  for (const protocol::Facts::Table& table : request.facts.tables) {
    options.replaced[get_relation(table)] += table.rows;
    result.added_count += table.rows;
  }
  std::optional<PreviousTheory> theory;
  if (previous != nullptr) {
    theory = {previous->root, previous->program};
    if (provenance) theory->provenance = restore_program(*provenance, base_, &account);
  }
  try {
    MergeResult merged = merge_data(source.session, theory ? &*theory : nullptr, options, &account,
                                    {.cancelled = &is_cancelled_});
    const auto add_facts = [&](FactSink& sink) {
      NonEmptyRelationSink filter(sink);
      request.facts.add_to(filter);
    };
    consult(source.session, {.facts = add_facts}, get_deadline(request));
    const Program program = std::move(source.session).freeze();
    result.added_count += merged.added_count;
    result.removed_count = merged.removed_count;
    result.warnings.append_range(merged.warnings);
    result.warnings.append_range(find_misnamed_relations(program, merged.undeclared));
    return {program, merged.provenance, std::move(result)};
  } catch (const DataConflict& conflict) {
    const auto& [name, arity] = conflict.relation;
    throw protocol::Error{protocol::ErrorCode::Conflict,
                          "the theory has stored rows that the new source does not allow: " +
                              conflict.reason + ". To drop the rows, send \"facts\": {\"" + name +
                              "/" + std::to_string(arity) + "\": []} or replace_facts"};
  }
}

TheoryVersion TheoryBuilder::build_update(const TheoryVersion& version,
                                          const protocol::Request& update, std::size_t body_size,
                                          WriteResult& result) const {
  std::set<Relation> relations;
  for (const auto& [field, facts] :
       {std::pair("remove", &update.removals), std::pair("add", &update.facts)}) {
    for (const protocol::Facts::Table& table : facts->tables) {
      const Relation relation = get_relation(table);
      if (facts == &update.facts) result.added_count += table.rows;
      if (!relations.insert(relation).second) continue;
      if (const auto reason = check_updated_relation(version.program, relation, update.create)) {
        throw protocol::Error{protocol::ErrorCode::BadRequest,
                              "In " + std::string(field) + ": " + *reason};
      }
    }
  }
  TheoryVersion next = apply_update(version, update, body_size);
  result.removed_count = result.added_count;
  for (const Relation& relation : relations) {
    result.removed_count += count_clauses(*version.program.layer(), relation);
    result.removed_count -= count_clauses(*next.program.layer(), relation);
  }
  return next;
}

TheoryVersion TheoryBuilder::apply_update(TheoryVersion version, const protocol::Request& update,
                                          std::size_t body_size) const {
  const Program top = version.program;
  Session session = budget_.create_session(top, MemoryAccount::kUnlimited);
  consult(session,
          {.facts = [&](FactSink& sink) { update.facts.add_to(sink); },
           .retractions = [&](FactSink& sink) { update.removals.add_to(sink); },
           .checks_relations = false},
          Clock::time_point::max());
  version.program = std::move(session).freeze();
  if (top.layer() != version.root.layer() &&
      std::max(top.bytes(), version.program.bytes()) <= kMaxCopiedLayerBytes) {
    version.program = merge_layers({version.program, parent_of(top)});
  }
  ++version.number;
  version.log_bytes += body_size + kUpdateOverheadBytes;
  return version;
}

TheoryVersion TheoryBuilder::apply_log(const std::string& name, std::optional<TheoryVersion> start,
                                       std::span<const TheoryLogEntry> entries) const {
  // An update that was accepted must replay, whatever the limits are now.
  constexpr protocol::Limits kNoLimits{
      .json_depth = SIZE_MAX, .json_keys = SIZE_MAX, .integer_digits = SIZE_MAX};
  MemoryAccount* const account = &budget_.get_account();
  if (!start) {
    const Program root = restore_program(entries.front().bytes, base_, account);
    start = {name, entries.front().version, entries.front().version, root, root};
    entries = entries.subspan(1);
  }
  TheoryVersion version = std::move(*start);
  for (std::size_t update_count = 0; const TheoryLogEntry& entry : entries) {
    if (entry.kind == TheoryLogEntry::Kind::Checkpoint) {
      version.number = entry.version;
      version.program = restore_program(entry.bytes, version.root, account);
      version.checkpoint_bytes = entry.bytes.size();
      version.log_bytes = 0;
      continue;
    }
    const protocol::Request update = read_request(entry.bytes, protocol::Route::Facts, kNoLimits);
    if (update.error) {
      throw protocol::Error{protocol::ErrorCode::Internal,
                            "cannot parse a logged update: " + update.error->message};
    }
    version = apply_update(std::move(version), update, entry.bytes.size());
    if (++update_count % kReplayedUpdatesPerCompaction != 0) continue;
    while (const std::optional<CompactionPlan> plan = plan_compaction(version)) {
      version = rebase_version(std::move(version), *plan, merge_layers(*plan));
    }
  }
  return version;
}

// Excludes the top layer, which the next update may replace.
std::optional<CompactionPlan> TheoryBuilder::plan_compaction(const TheoryVersion& version) {
  const auto is_root = [&](const Program& layer) { return layer.layer() == version.root.layer(); };
  if (is_root(version.program)) return std::nullopt;
  for (Program top = parent_of(version.program); !is_root(top); top = parent_of(top)) {
    Program floor = parent_of(top);
    std::size_t bytes = top.bytes();
    for (; !is_root(floor) && floor.bytes() < kLayerSizeRatio * bytes; floor = parent_of(floor)) {
      bytes += floor.bytes();
    }
    if (floor.layer() != parent_of(top).layer()) return CompactionPlan{top, floor};
  }
  return std::nullopt;
}

Program TheoryBuilder::merge_layers(const CompactionPlan& plan) const {
  return replay_layers(plan.top, plan.floor, plan.floor);
}

TheoryVersion TheoryBuilder::rebase_version(TheoryVersion version, const CompactionPlan& plan,
                                            const Program& merged) const {
  if (std::ranges::contains(version.layers(), plan.top.layer(), &Program::layer)) {
    version.program = replay_layers(version.program, plan.top, merged);
  }
  return version;
}

Program TheoryBuilder::replay_layers(const Program& top, const Program& from,
                                     const Program& onto) const {
  return replay(top, from, onto, &budget_.get_account(), {.cancelled = &is_cancelled_});
}

void TheoryBuilder::back_off() const {
  if (is_cancelled_) throw LimitReached{Limit::Cancelled};
  std::this_thread::sleep_for(kBackOffInterval);
}

Clock::time_point TheoryBuilder::get_deadline(const protocol::Request& request) const {
  constexpr std::size_t kDefaultTimeoutMs = 60'000;
  return Clock::now() + std::chrono::milliseconds(request.settings.paging.timeout_ms.value_or(
                            std::min(kDefaultTimeoutMs, limits_.timeout_ms)));
}

std::vector<std::string> TheoryBuilder::consult(Session& session, Source source,
                                                Clock::time_point deadline) const {
  Query query = session.consult(std::move(source));
  const Slice slice{.deadline = deadline, .cancelled = &is_cancelled_};
  for (Progress progress{}; (progress = query.run(slice)) != Progress::Done;) {
    if (progress == Progress::Refused) throw protocol::to_error(query.refusal());
    if (progress == Progress::Halted) {
      if (is_cancelled_) throw LimitReached{Limit::Cancelled};
      if (query.halt().code == Halt::Code::MemoryLimit && deadline == Clock::time_point::max()) {
        throw LimitReached{Limit::Memory};
      }
      throw protocol::Error{protocol::ErrorCode::LoadError,
                            "loading stopped: " + query.halt().message};
    }
    if (progress == Progress::Sleeping) {
      std::this_thread::sleep_until(
          std::min({query.wake_time(), deadline, Clock::now() + kBackOffInterval}));
    }
  }
  return query.take_warnings();
}

}  // namespace resolvent::server
