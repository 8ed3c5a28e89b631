#include "engine/solver/snapshot.hpp"

#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/machine/code_reference_codec.hpp"
#include "engine/solver/query/query_state.hpp"
#include "engine/solver/snapshot/envelope.hpp"
#include "engine/solver/snapshot/image_record.hpp"
#include "engine/solver/snapshot/layer_codec.hpp"
#include "engine/solver/snapshot/program_codec.hpp"
#include "engine/term/scoped_limit_override.hpp"

namespace resolvent {
namespace {

// A session that was saved close to its memory limit must restore, and validation takes more
// memory.
std::size_t get_restore_limit(const MemoryAccount& account) {
  constexpr std::size_t kFactor = 3;
  return kFactor * std::min(account.limit(), MemoryAccount::kUnlimited / kFactor);
}

// Far above any real value, and far below overflow.
constexpr std::uint64_t kMaxCounter = std::uint64_t{1} << 62;

void write_duration(ByteWriter& out, Clock::duration duration) {
  out.write_varint(std::chrono::ceil<std::chrono::nanoseconds>(duration).count());
}

Clock::duration read_duration(ByteReader& in) {
  return std::chrono::nanoseconds(in.read_varint(kMaxCounter));
}

}  // namespace

// Implements the functions of snapshot.hpp that need the private state of sessions and queries.
struct Snapshots {
  static std::string save_session(Session& owner, PartSink* chunk_sink) {
    Session::State& session = *owner.state_;
    Layer& layer = session.layer();
    for (Query::State* query : session.queries_) query->synchronize_session();
    ChangeTracker& tracker = get_tracker(session);
    const Overdraft overdraft(layer.account());
    compact_unread_tables(session, chunk_sink != nullptr);
    tracker.update_version();
    tracker.clear_baseline();

    Encoder out(layer.symbols(), 0, chunk_sink);
    write_header(out, kSessionMagic);
    write_program_id(out, *layer.parent());
    out.write_fixed64(tracker.get_history().get_version().branch_id);
    LayerWriter(layer).write(out);
    session.channels().save(out, layer.settings());
    write_duration(out, session.running_time_);
    if (session.is_in_transaction()) out.write_varint(session.transaction_depth_ - 1);
    tracker.get_history().write_sections(out);
    out.end_sections();
    std::string bytes = finish_snapshot(out);
    tracker.mark_saved();
    return bytes;
  }

  static Session restore_session(std::string_view bytes, const Program& program,
                                 const SessionOptions& options, const Externals& externals) {
    Session owner(program, options);
    Session::State& session = *owner.state_;
    Layer& layer = session.layer();
    ChangeTracker& tracker = get_tracker(session);
    const Overdraft overdraft(layer.account(), get_restore_limit(layer.account()));
    Decoder in(open_snapshot(bytes, kSessionMagic), layer.symbols(), 0, &externals.part);
    read_format_version(in);
    expect_program_id(in, *program.layer());
    const std::uint64_t branch_id = in.read_fixed64();
    LayerReader(layer, externals.libraries).read(in);
    session.channels().restore(in, layer.settings());
    session.running_time_ = read_duration(in);
    if (layer.is_in_transaction()) session.transaction_depth_ = in.read_varint(kMaxCounter) + 1;
    tracker.get_history().read_sections(in, branch_id);
    in.end_sections();
    in.expect_end();
    tracker.mark_saved();
    tracker.record_absent_query();
    return owner;
  }

  static std::optional<std::string> save_session_changes(Session& owner) {
    Session::State& session = *owner.state_;
    if (!session.change_tracker_) return std::nullopt;
    ChangeTracker& tracker = *session.change_tracker_;
    session.synchronize_active_query();
    tracker.update_version();
    if (!tracker.has_unsaved_version()) return std::string();
    if (!tracker.can_write_changes()) return std::nullopt;

    const Overdraft overdraft(session.layer().account());
    Encoder out(session.layer().symbols());
    write_header(out, kChangesMagic);
    tracker.get_history().write_step(out, tracker.get_saved_version());
    tracker.write_changes(out);
    write_duration(out, session.running_time_);
    std::string bytes = finish_snapshot(out);
    tracker.clear_baseline();
    tracker.mark_changes_saved();
    return bytes;
  }

  static void restore_session_changes(std::string_view bytes, Session& owner,
                                      const Externals& externals) {
    if (bytes.empty()) return;
    Session::State& session = *owner.state_;
    Layer& layer = session.layer();
    Decoder in(open_snapshot(bytes, kChangesMagic), layer.symbols());
    read_format_version(in);
    ChangeTracker* tracker = session.change_tracker_.get();
    if (tracker == nullptr || !tracker->can_write_changes() || tracker->has_unsaved_version() ||
        tracker->needs_new_version() || !session.queries_.empty()) {
      throw_mismatched(
          "has changes, which require a restored session that is unchanged and has no open query");
    }
    tracker->get_history().read_step(in);
    tracker->clear_baseline();
    const Overdraft overdraft(layer.account(), get_restore_limit(layer.account()));
    tracker->read_changes(in, externals.libraries);
    session.running_time_ = read_duration(in);
    in.expect_end();
    tracker->mark_changes_saved();
  }

  static std::string save_query(Query& owner) {
    Query::State& query = *owner.state_;
    Session::State& session = *query.session_;
    session.synchronize_active_query();
    query.synchronize_session();
    ChangeTracker& tracker = get_tracker(session);
    tracker.update_version();
    const SessionVersion version = tracker.get_history().get_version();

    const Overdraft overdraft(session.layer().account());
    ImageWriter out(session.layer());
    write_header(out, kQueryMagic);
    out.write_fixed64(checksum(engine_fingerprint()));
    transfer_session_version(out, version);
    const bool is_loader = out.write_bool(session.transaction_owner_ == &query);
    query.save(out);
    ImageDependencies& dependencies = out.get_dependencies();
    dependencies.requires_same_state = dependencies.requires_same_state || is_loader;
    out.write_bool(dependencies.requires_same_state);
    // These advance without counting as changes, so the image may be the only record of them.
    session.channels().save_transient_state(out);
    write_duration(out, session.running_time_);
    std::string image = finish_snapshot(out);
    record_image(query, version, std::move(dependencies));
    return image;
  }

  static Query restore_query(std::string_view image, Session& owner, const QueryOptions& options) {
    Session::State& session = *owner.state_;
    MemoryAccount& account = session.layer().account();
    const Overdraft overdraft(account, get_restore_limit(account));
    const ForeignCode::Libraries no_libraries;
    const ForeignCode foreign(session.layer(), no_libraries);
    ImageReader in(open_snapshot(image, kQueryMagic), session.layer(),
                   [&](Cell functor, bool is_provided) {
                     return foreign.make_primitive(functor, is_provided);
                   });
    read_format_version(in);
    if (in.read_fixed64() != checksum(engine_fingerprint())) {
      throw BadSnapshot(BadSnapshot::Kind::OtherEngine,
                        "The query was saved by an engine with another fingerprint.");
    }
    SessionVersion version;
    transfer_session_version(in, version);
    const ChangeTracker* tracker = session.change_tracker_.get();
    if (tracker == nullptr || !tracker->get_history().contains(version)) {
      throw_mismatched("is a query of another session, or of a later state of this session");
    }
    in.set_session_changed(!is_at_version(*tracker, version));
    const bool is_loader = in.read_bool();
    if (is_loader && (!session.is_in_transaction() || session.transaction_owner_ != nullptr)) {
      throw_mismatched("is a load, but the session has no transaction for it");
    }
    auto query = std::make_unique<Query::State>(owner.state_, options);
    const Query::State::Phase phase = query->restore(in);
    ImageDependencies& dependencies = in.get_dependencies();
    dependencies.requires_same_state = in.read_bool();
    if (dependencies.requires_same_state && in.has_session_changed()) {
      throw_mismatched("is a query that requires an earlier state of this session");
    }
    session.channels().restore_transient_state(in);
    session.running_time_ = std::max(session.running_time_, read_duration(in));
    in.expect_end();
    record_image(*query, version, std::move(dependencies));
    query->phase_ = phase;
    if (is_loader) session.transaction_owner_ = query.get();
    return Query(std::move(query));
  }

  static bool is_image_current(const Query& owner) {
    const Query::State& query = *owner.state_;
    if (!query.last_image_) return false;
    const ImageRecord& image = *query.last_image_;
    const ChangeTracker& tracker = *query.session_->change_tracker_;
    if (image.dependencies.requires_same_state) {
      return is_at_version(tracker, image.session_version);
    }
    const std::uint64_t replacement_count = query.layer().get_replacement_count();
    if (image.validated_replacement_count != replacement_count) {
      for (const auto& [predicate, generation] : image.dependencies.definitions) {
        if (predicate->get_generation() != generation) return false;
      }
      image.validated_replacement_count = replacement_count;
    }
    return tracker.get_history().retains(image.session_version);
  }

  static bool is_replayable(const Query& owner) {
    Query::State& query = *owner.state_;
    // The branches of a parallel search have heaps of their own, whose marks are not collected.
    return !query.search_ && is_image_current(owner) && !query.machine_.heap().is_unrepeatable() &&
           query.session_->change_tracker_->get_saved_version().sequence <=
               query.last_image_->session_version.sequence;
  }

  static void discard(Query& owner) {
    Query::State& query = *owner.state_;
    Session::State& session = *query.session_;
    if (query.search_) query.search_->abandon();
    query.phase_ = Query::State::Phase::Ended;
    if (session.change_tracker_) session.change_tracker_->record_absent_query();
    if (session.transaction_owner_ == &query) session.transaction_owner_ = nullptr;
  }

 private:
  using AddressSet = boost::unordered_flat_set<const void*>;

  static ChangeTracker& get_tracker(Session::State& session) {
    if (!session.change_tracker_) {
      session.change_tracker_ =
          std::make_unique<ChangeTracker>(session.layer(), session.channels());
    }
    return *session.change_tracker_;
  }

  static bool is_at_version(const ChangeTracker& tracker, SessionVersion version) {
    return tracker.get_history().get_version() == version && !tracker.needs_new_version();
  }

  static void record_image(Query::State& query, SessionVersion version,
                           ImageDependencies dependencies) {
    query.last_image_ = std::make_unique<ImageRecord>(version, std::move(dependencies),
                                                      query.layer().get_replacement_count());
    query.machine_.heap().clear_unrepeatable();
  }

  // The live tables are compacted, not copies of them, because later images and change records
  // identify rows by their indexes in the live tables.
  static void compact_unread_tables(Session::State& session, bool has_chunk_sink) {
    const auto requires_same_state = [](const Query::State* query) {
      return query->last_image_ && query->last_image_->dependencies.requires_same_state;
    };
    if (session.change_tracker_->has_absent_queries() ||
        std::ranges::any_of(session.queries_, requires_same_state)) {
      return;
    }
    std::optional<AddressSet> read_tables;
    session.layer().compact_for_snapshot([&](const Predicate& predicate) {
      // Compacting a table of several chunks would change all of them.
      if (has_chunk_sink && !predicate.clauses()->is_single_chunk()) return false;
      if (!read_tables) read_tables = collect_read_tables(session);
      return !read_tables->contains(predicate.clauses());
    });
  }

  // Includes every table that an open query or its last image reads.
  static AddressSet collect_read_tables(Session::State& session) {
    AddressSet addresses;
    for (Query::State* query : session.queries_) {
      query->for_each_reference([](Cell) {},
                                [&](const void* address) { addresses.insert(address); });
      if (!query->last_image_) continue;
      for (const auto& definition : query->last_image_->dependencies.definitions) {
        addresses.insert(definition.predicate->clauses());
      }
    }
    return addresses;
  }
};

std::string save_session(Session& session, PartSink* parts) {
  return Snapshots::save_session(session, parts);
}

Session restore_session(std::string_view bytes, const Program& program,
                        const SessionOptions& options, const Externals& externals) {
  return Snapshots::restore_session(bytes, program, options, externals);
}

std::optional<std::string> save_session_changes(Session& session) {
  return Snapshots::save_session_changes(session);
}

void restore_session_changes(std::string_view bytes, Session& session, const Externals& externals) {
  Snapshots::restore_session_changes(bytes, session, externals);
}

std::string save_query(Query& query) { return Snapshots::save_query(query); }

Query restore_query(std::string_view image, Session& session, const QueryOptions& options) {
  return Snapshots::restore_query(image, session, options);
}

bool is_image_current(const Query& query) { return Snapshots::is_image_current(query); }

bool is_replayable(const Query& query) { return Snapshots::is_replayable(query); }

void discard(Query query) { Snapshots::discard(query); }

}  // namespace resolvent
