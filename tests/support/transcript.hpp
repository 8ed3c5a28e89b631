// What a query does, as lines of text.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "engine/solver/session.hpp"

namespace resolvent {

class Relocator;

struct TranscriptOptions {
  // The length of a slice; zero pauses at every chance.
  Clock::duration slice = std::chrono::hours(1);
  Clock::duration timeout = std::chrono::hours(1);
  // As Slice::calls.
  std::size_t calls = 0;
  // Whether to call Query::suspend at each pause and solution.
  bool suspends = false;
  // If set, the query and its session are saved and restored at each solution, and at random
  // pauses; the session with these options.
  Relocator* relocator = nullptr;
  SessionOptions restored_session;
  // If not zero, the engine is the concurrent one, on this many threads, and shares after so many
  // calls.
  std::size_t workers = 0;
  std::size_t share_after_calls = 1;
  // Whether a goal is traced, and each transition checked; and whether it is explained.
  bool traces = false;
  bool explains = false;
  std::size_t max_solutions = 20;
  bool shows_choice_points = false;
  bool shows_messages = false;
  // Where output goes as it is, in place of an "output:" line.
  std::ostream* output = nullptr;
};

using Transcript = std::vector<std::string>;

// Runs a load to its end. A clean and silent one gives no line.
Transcript transcribe_load(Session& session, Source source, const TranscriptOptions& options = {});

// The lines are described in tests/behaviour/runner.cpp.
Transcript transcribe(Session& session, Query& query, const TranscriptOptions& options = {},
                      const QueryOptions& query_options = {});
Transcript transcribe(Session& session, std::string_view goal,
                      const TranscriptOptions& options = {},
                      const QueryOptions& query_options = {});

}  // namespace resolvent
