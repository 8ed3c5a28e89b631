// Saves and restores programs, sessions and open queries. docs/snapshots.md has the formats.
//
// A function that takes a session or a query must be called on the thread that is using the
// session, while no query of it is in run(). Every restore function can throw BadSnapshot or
// LimitReached. Every save function can throw LimitReached, which leaves its argument usable.
#pragma once

#include "engine/solver/session.hpp"
#include "engine/term/chunk_sink.hpp"
#include "engine/term/snapshot_error.hpp"

namespace resolvent {

// A hash of the instruction table, the built-in library and kImageAbi, in hexadecimal. A query
// image is valid only under the fingerprint that saved it. Thread-safe.
std::string_view engine_fingerprint();

// The objects that a snapshot refers to by name.
struct Externals {
  PartSource part;
  // The C++ libraries that were loaded, which are found by their aliases.
  std::vector<std::shared_ptr<const Library>> libraries;
};

// Saves the program's own layer, without its parent. Thread-safe. Every later release can restore
// the result.
std::string save_program(const Program& program);
// `parent` is the saved program's parent, or a restored copy of it. Runs no directive. `budget` may
// be null, and must outlive the program.
Program restore_program(std::string_view bytes, const Program& parent,
                        MemoryAccount* budget = nullptr, const Externals& externals = {});

// Saves what the session adds to its program, including output that has not been taken. Every later
// release can restore the result, which is self-contained if `parts` is null.
std::string save_session(Session& session, PartSink* parts = nullptr);
Session restore_session(std::string_view bytes, const Program& program,
                        const SessionOptions& options = {}, const Externals& externals = {});

// Returns the changes since the last save_session, save_session_changes or restore, in time and
// bytes proportional to them. Every later release can restore the result, which is self-contained.
// - An empty string means that nothing has changed. Running time, caches, and output that was
//   written and then taken are not changes.
// - nullopt means that save_session is required: the session has never been saved, a save_session
//   threw, or a load is in progress or was at the last save.
// Each result applies only to the state that the previous call saved, by either function: after
// losing one, call save_session. A session that was never saved tracks no changes.
std::optional<std::string> save_session_changes(Session& session);
// Applies the results of save_session_changes in order, after restore_session and before
// restore_query. An empty string is accepted. Tracking continues from the restored state. If it
// throws, discard the session.
void restore_session_changes(std::string_view bytes, Session& session,
                             const Externals& externals = {});

// Returns the image of a query, wherever it stopped. The image needs the session's changes up to
// this call, which may be saved before or after it. The query can continue afterwards, but the
// terms of its solution() are invalid, and those of call() have moved.
std::string save_query(Query& query);
// `session` is restored to the image's state or a later one; see is_image_current. Restore all its
// queries before running any. A load whose image is not restored is rolled back. call() and
// wake_time() have their saved values.
Query restore_query(std::string_view image, Session& session, const QueryOptions& options = {});

// These two concern the query's last image, from save_query or restore_query, and are false if
// there is none. A concurrent query of the session must be suspended or saved first.

// Whether the image can be restored on the session as it would be saved now, in full or as changes.
// Progress of the query since the image does not matter. It becomes false when a clause table or
// primitive of the session that the image uses is replaced (compacted, cleared or abolished), after
// any change if the query is in a load, and once the session has been restored and changed more
// than 16 times since. O(1), except that the first call after any such replacement checks each of
// the session's predicates that the image uses.
bool is_image_current(const Query& query);
// Whether running the restored image is certain to repeat the solutions and output that the query
// has given since, provided that nothing else has changed the session. False once the query has
// read a clock or statistics, seeded the random generator from entropy, called a provided predicate
// or a C++ library, used a time or inference limit, written an unnamed variable, enumerated names,
// or started a parallel search. Also false if the image is not current, or if later changes to the
// session have been saved, since a replay would repeat the query's own. O(1).
bool is_replayable(const Query& query);

// Destroys a query that continues from an image, without running its cleanup handlers.
void discard(Query query);

}  // namespace resolvent
