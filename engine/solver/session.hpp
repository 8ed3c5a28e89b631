// A private, mutable view of a program, on which queries run.
#pragma once

#include "engine/solver/program.hpp"
#include "engine/solver/query.hpp"

namespace resolvent {

class Console;
class Library;
class Operators;
struct Flags;

struct SessionOptions {
  // For the session's clauses and atoms, and the stacks of its queries.
  std::size_t memory_limit = std::size_t{256} << 20;
  // An optional parent account. It must outlive the session and any program made from it.
  MemoryAccount* budget = nullptr;
  // For tests: collects garbage at every opportunity.
  bool stress = false;
  // Numbers the session's own clauses apart from those of any program, so that references to them
  // survive rebase_session(). Not for a session that will be frozen.
  bool is_rebasable = false;
};

class Session {
 public:
  class State;

  // O(1) in the size of `program`.
  explicit Session(const Program& program, const SessionOptions& options = {});

  // Returns a query that loads `source` atomically and has no solution. Nothing else may run on the
  // session until that query has ended or been destroyed. Throws LimitReached.
  Query consult(Source source, const QueryOptions& options = {});
  // Parses `goal`, with or without the final dot. Throws Refusal or LimitReached. Parsing cannot
  // pause, but ends when `slice` reaches its deadline or is cancelled.
  Query solve(std::string_view goal, const QueryOptions& options = {}, const Slice& slice = {});
  // Converts the session to a program. The session must have no queries, and cannot be used again.
  Program freeze() &&;

  // Whether it has no clauses, flags, operators or data beyond its program's.
  bool is_empty() const;

  // Calls of this predicate stop a query with Progress::Calling. Throws Refusal.
  void provide(std::string_view name, std::size_t arity);
  // These identify a library by its alias. They throw Refusal or LimitReached, leaving the session
  // unchanged.
  void load_library(std::shared_ptr<const Library> library);
  void update_library(std::shared_ptr<const Library> library);
  void unload_library(std::string_view alias);

  // What the session and its queries have charged to its account, in bytes.
  std::size_t get_memory_used() const;
  void set_memory_limit(std::size_t bytes);
  void set_input(std::string text);
  // Redirects the standard streams to `console`, which outlives the session.
  void attach_console(Console& console);
  // Writing more than `bytes` further bytes halts the query.
  void set_output_limit(std::size_t bytes);
  bool has_output() const;
  std::string take_output();
  // For writing terms as the session's own writeq/1 would.
  const Operators& operators() const;
  const Flags& flags() const;

 private:
  friend class DataMerger;
  friend struct Snapshots;
  friend Session rebase_session(Session& session, const Program& program,
                                const SessionOptions& options, const Slice& slice);
  friend void forward_changes(Session& from, Session* to);

  std::shared_ptr<State> state_;
};

}  // namespace resolvent
