#include "tests/fuzz/sandbox.hpp"

#include "engine/term/utf8.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace resolvent {

Program built_in_program(Native native) {
  static const Program kInterpreted = Program::built_in(Native::Off);
  if (native == Native::Off) return kInterpreted;
  static const Program kTranslated = Program::built_in(Native::Always);
  return kTranslated;
}

void with_small_limits(const std::function<void(const SessionOptions&)>& work) {
  constexpr std::size_t kMemoryLimit = std::size_t{2} << 20;
  MemoryAccount budget(2 * kMemoryLimit);
  try {
    work({.memory_limit = kMemoryLimit, .budget = &budget});
  } catch (const LimitReached&) {
    // Writing a solution may reach one.
  }
  require(budget.used() == 0, "all memory is given back");
}

Transcript run_briefly(Session& session, std::string_view goal, TranscriptOptions options) {
  options.timeout = kFuzzTimeout;
  options.max_solutions = 5;
  options.shows_messages = true;
  Transcript lines = transcribe(session, goal, options);
  for (const std::string& line : lines) {
    require(find_invalid_utf8(line) == std::string_view::npos, "a result is UTF-8", line);
    require(!line.starts_with("bad transition"), "a trace follows the state machine", line);
  }
  return lines;
}

TheoryAndGoal::TheoryAndGoal(std::string_view text) {
  constexpr std::string_view kPrompt = "\n?- ";
  const std::size_t prompt = text.rfind(kPrompt);
  theory = text.substr(0, prompt);
  if (prompt != std::string_view::npos) goal = text.substr(prompt + kPrompt.size());
}

}  // namespace resolvent
