// Every documented predicate on every term of pathological_terms.pl, with little memory, time and
// C++ stack. One that ignores a limit or recurses shows as a hang or a crash.
#include <gtest/gtest.h>
#include <pthread.h>

#include <fstream>

#include "tests/robustness/pathological_calls.hpp"
#include "tests/support/transcript.hpp"

namespace resolvent {
namespace {

// The stack has no room for a call at each level of a deep term.
constexpr std::size_t kSize = 5000;
constexpr std::size_t kStackBytes = 30 * kSize;
constexpr std::size_t kMemoryLimit = std::size_t{2} << 20;

void on_small_stack(std::function<void()> work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  const auto run = [](void* given) -> void* {
    (*static_cast<std::function<void()>*>(given))();
    return nullptr;
  };
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, run, &work), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

// The term is its global variable `awkward`.
Program program_with(const std::string& term) {
  std::string theory;
  std::getline(std::ifstream(RESOLVENT_SOURCE_FOLDER "/tests/robustness/pathological_terms.pl"),
               theory, '\0');
  Session session(Program::built_in());
  EXPECT_EQ(transcribe_load(session, {.theory = theory}), Transcript{});
  EXPECT_EQ(transcribe(session, "awkward(" + term + ", " + std::to_string(kSize) +
                                    ", _T), nb_setval(awkward, _T)"),
            Transcript{"true"});
  return std::move(session).freeze();
}

void check_call(const Program& program, const std::string& goal) {
  MemoryAccount budget;
  {
    Session session(program, {.memory_limit = kMemoryLimit, .budget = &budget});
    {
      Query query = session.solve("nb_getval(awkward, _T), (true ; " + goal + ")");
      ASSERT_EQ(query.run(), Progress::Solution) << goal;
      // A loop in Prolog is safe by construction, and so is cut short.
      query.run({.deadline = Clock::now() + std::chrono::milliseconds(2), .calls = 200});
      EXPECT_LE(budget.used(), kMemoryLimit) << goal;
    }
    session.set_memory_limit(2 * kMemoryLimit);
    EXPECT_EQ(session.solve("true").run(), Progress::Solution) << goal;
  }
  EXPECT_EQ(budget.used(), 0) << goal;
}

class AwkwardTerm : public testing::TestWithParam<const char*> {};

TEST_P(AwkwardTerm, LeavesEveryPredicateWithinItsLimits) {
  const Program program = program_with(GetParam());
  const std::vector<AwkwardCall> calls = awkward_calls();
  ASSERT_GT(calls.size(), 2000);
  on_small_stack([&] {
    for (const AwkwardCall& call : calls) {
      try {
        check_call(program, call.goal);
      } catch (const Refusal& refusal) {
        ADD_FAILURE() << call.goal << ": " << refusal.message;
      }
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Each, AwkwardTerm,
                         testing::Values("long_list", "long_pairs", "deep", "deep_sum", "deep_body",
                                         "deep_list", "cyclic_sum", "cyclic_body", "cyclic_list",
                                         "cyclic_module", "shared_sum", "shared_body",
                                         "shared_list", "wide", "long_atom", "long_string",
                                         "big_integer", "largest_small", "largest_word",
                                         "least_word"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace resolvent
