// Small limits for the targets that run queries.
#pragma once

#include <functional>

#include "tests/support/transcript.hpp"

namespace resolvent {

inline constexpr auto kFuzzTimeout = std::chrono::milliseconds(20);

// Made once, because that takes far longer than an input does.
Program built_in_program(Native native = Native::Off);

// Gives `work` the options for its sessions, and checks that they give back all their memory.
// Reaching a limit is no fault.
void with_small_limits(const std::function<void(const SessionOptions&)>& work);

// Runs the goal for its first few solutions, and checks that all it reports is UTF-8.
Transcript run_briefly(Session& session, std::string_view goal, TranscriptOptions options = {});

// A theory and a goal from one text, where the goal follows the last "?- " that starts a line.
struct TheoryAndGoal {
  explicit TheoryAndGoal(std::string_view text);

  std::string theory;
  std::string goal = "true";
};

}  // namespace resolvent
