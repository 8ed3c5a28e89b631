// Any theory loads or is refused, any goal on it ends within its limits, and the session goes on.
// Saving and restoring the query on its way changes nothing.
#include "tests/fuzz/fuzzing.hpp"
#include "tests/fuzz/sandbox.hpp"
#include "tests/support/modes.hpp"

namespace resolvent {
namespace {

bool is_cut_short(std::string_view line) { return line.starts_with("halt: ") || line == "more"; }

// Empty if the load or the goal was cut short.
std::optional<Transcript> run(const TheoryAndGoal& given, Mode mode) {
  std::optional<Transcript> result;
  with_small_limits([&](SessionOptions limits) {
    limits.stress = mode.session.stress;
    mode.session = limits;
    Stage stage(mode, built_in_program);
    Session session = stage.new_session();
    Transcript lines =
        transcribe_load(session, {.theory = given.theory}, {.timeout = kFuzzTimeout});
    std::ranges::move(run_briefly(session, given.goal, stage.options()), std::back_inserter(lines));
    session.set_memory_limit(2 * limits.memory_limit);
    const Transcript after = transcribe(session, "true");
    require(after == Transcript{"true"}, "the session is still usable", after.front());
    if (std::ranges::none_of(lines, is_cut_short)) result = std::move(lines);
  });
  return result;
}

bool may_vary(std::string_view text) {
  constexpr std::array kWords{"rand", "maybe", "time", "statistics", "inference", "uuid"};
  return std::ranges::any_of(kWords, [&](const char* word) { return text.contains(word); });
}

std::string joined(const Transcript& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return text;
}

}  // namespace

void fuzz(std::string_view input) {
  Mode mode = kModes.at(input.size() % kModes.size());
  const TheoryAndGoal given(input);
  const std::optional<Transcript> moved = run(given, mode);
  if (!mode.restores || !moved || may_vary(input)) return;

  mode.restores = false;
  mode.transcript.workers = 0;
  const std::optional<Transcript> unmoved = run(given, mode);
  if (!unmoved || unmoved == moved) return;
  // Saving collects garbage, which alone changes the numbers that variables are written with.
  mode.session.stress = !mode.session.stress;
  require(run(given, mode) != unmoved, "a restored query gives the same answers",
          joined(*moved) + "and not\n" + joined(*unmoved));
}

}  // namespace resolvent
