// Random programs give the same transcript however they are run. RESOLVENT_PROGRAMS asks for more.
#include <gtest/gtest.h>

#include "engine/solver/solutions.hpp"
#include "tests/support/snapshot_round_trip.hpp"
#include "tests/support/transcript.hpp"
#include "tests/unit/solver/program_generator.hpp"

namespace resolvent {
namespace {

constexpr int kGoals = 6;

struct Way {
  Native native = Native::Off;
  // Goes before the program.
  std::string prelude;
  TranscriptOptions options;
};

// Compares each way with compiled bytecode on the classic engine.
void expect_agreement(const std::vector<Way>& ways) {
  const char* asked = std::getenv("RESOLVENT_PROGRAMS");
  const unsigned programs = asked != nullptr ? std::stoul(asked) : 400;
  const Program bytecode = Program::built_in(Native::Off);
  const Program other = Program::built_in(ways.front().native);
  unsigned solved = 0;
  for (unsigned seed = 0; seed < programs; ++seed) {
    ProgramMaker maker(seed);
    const std::string text = maker.program();
    // Equal cyclic terms may be unrolled differently, and so are left out.
    std::vector<std::string> goals(kGoals);
    for (std::string& goal : goals) goal = "_G = " + maker.goal() + ", _G, acyclic_term(_G)";
    const auto transcripts = [&](const Program& base, const Way& way) {
      Session session(base);
      load(session, {.theory = way.prelude + text});
      std::vector<Transcript> result;
      result.reserve(goals.size());
      for (const std::string& goal : goals)
        result.push_back(transcribe(session, goal, way.options));
      return result;
    };
    const std::vector<Transcript> expected = transcripts(bytecode, {});
    for (const Way& way : ways) {
      const std::vector<Transcript> actual = transcripts(other, way);
      for (int i = 0; i < kGoals; ++i) {
        ASSERT_EQ(actual[i], expected[i]) << "seed " << seed << "\n" << text << "?- " << goals[i];
      }
    }
    solved += std::ranges::count_if(expected, [](const Transcript& t) { return t[0] != "false"; });
  }
  EXPECT_GT(solved, programs);
}

TEST(Agreement, CompiledAndAssertedClauses) {
  expect_agreement(
      {{.prelude = "term_expansion(C, (:- assertz(C))) :- C \\== end_of_file, C \\= (:- _).\n"}});
}

TEST(Agreement, BytecodeAndMachineCode) { expect_agreement({{.native = Native::Always}}); }

TEST(Agreement, LiveAndRestoredQueries) {
  Relocator relocator;
  expect_agreement({{.options = {.relocator = &relocator}},
                    {.options = {.relocator = &relocator, .workers = 2}}});
}

TEST(Agreement, ClassicAndConcurrentEngines) {
  std::vector<Way> ways;
  for (const std::size_t workers : {1, 2, 4, 16}) {
    ways.push_back({.native = Native::Auto, .options = {.workers = workers}});
  }
  expect_agreement(ways);
}

}  // namespace
}  // namespace resolvent
