// Properties of snapshots that the restored modes of the behavioural suite do not cover.
#include <gmock/gmock.h>

#include <map>

#include "engine/machine/library.hpp"
#include "engine/solver/snapshot.hpp"
#include "engine/solver/snapshot/envelope.hpp"
#include "engine/solver/solutions.hpp"
#include "tests/support/transcript.hpp"

namespace resolvent {
namespace {

using testing::ElementsAre;
using Kind = BadSnapshot::Kind;

std::optional<Kind> get_error_kind(const std::function<void()>& restore) {
  try {
    restore();
    return std::nullopt;
  } catch (const BadSnapshot& error) {
    return error.kind();
  }
}

// Applies `edit` to the bytes before the checksum, and recomputes the checksum.
std::string edit_snapshot(std::string snapshot, const std::function<void(std::string&)>& edit) {
  snapshot.resize(snapshot.size() - sizeof(std::uint64_t));
  edit(snapshot);
  ByteWriter out;
  out.write_raw(snapshot);
  return finish_snapshot(out);
}

std::string increment_byte(std::string snapshot, std::size_t offset) {
  return edit_snapshot(std::move(snapshot), [&](std::string& bytes) { ++bytes.at(offset); });
}

struct MemoryChunkSink final : PartSink {
  bool has(std::string_view name) override { return stored.contains(std::string(name)); }
  void put(std::string_view name, std::string bytes) override {
    written_bytes += bytes.size();
    stored.emplace(name, std::move(bytes));
  }
  Externals make_externals() const {
    return {[this](std::string_view name) -> std::optional<std::string> {
      const auto found = stored.find(std::string(name));
      return found == stored.end() ? std::nullopt : std::optional(found->second);
    }};
  }

  std::map<std::string, std::string> stored;
  std::size_t written_bytes = 0;
};

class SnapshotTest : public testing::Test {
 protected:
  Transcript run_goal(std::string_view goal) { return transcribe(session_, goal); }

  Query run_to_first_solution(std::string_view goal) {
    Query query = session_.solve(goal);
    EXPECT_EQ(query.run(), Progress::Solution);
    return query;
  }

  void use_theory(std::string theory) {
    load(session_, {.theory = std::move(theory)});
    program_ = std::move(session_).freeze();
    session_ = Session(program_);
  }

  void save_and_restore(std::initializer_list<Query*> queries = {},
                        const Externals& externals = {}) {
    const std::string data = save_session(session_);
    std::vector<std::string> images;
    images.reserve(queries.size());
    for (Query* query : queries) images.push_back(save_query(*query));
    for (Query* query : queries) discard(std::move(*query));
    session_ = restore_session(data, program_, {}, externals);
    auto image = images.begin();
    for (Query* query : queries) *query = restore_query(*image++, session_);
  }

  Program program_ = Program::built_in();
  Session session_{program_};
};

TEST_F(SnapshotTest, ContainOnlyLiveDataAndNotTheProgram) {
  std::string theory;
  for (int n = 0; n < 10000; ++n) theory += "n(" + std::to_string(n) + ").\n";
  use_theory(theory);
  Query query = run_to_first_solution("\\+ \\+ (numlist(1, 100000, _L), length(_L, _)), n(X)");
  EXPECT_LT(save_session(session_).size() + save_query(query).size(), 1024U);
}

TEST_F(SnapshotTest, EachOpenQueryKeepsItsOwnViewOfTheClauses) {
  load(session_, {.theory = ":- dynamic p/1. p(1). p(2). p(3). s(a). s(b)."});
  Query early = run_to_first_solution("p(X)");
  Query on_static = run_to_first_solution("s(X)");
  run_goal("retract(p(2)), assertz(p(4))");
  Query late = run_to_first_solution("p(X)");
  run_goal("abolish(p/1)");
  load(session_, {.theory = "s(c)."});
  save_and_restore({&early, &on_static, &late});
  save_and_restore({&late, &early, &on_static});
  EXPECT_THAT(transcribe(session_, early), ElementsAre("X = 2", "X = 3"));
  EXPECT_THAT(transcribe(session_, late), ElementsAre("X = 3", "X = 4"));
  EXPECT_THAT(transcribe(session_, on_static), ElementsAre("X = b"));
  EXPECT_THAT(run_goal("s(X)"), ElementsAre("X = c"));
}

TEST_F(SnapshotTest, AQueryContinuesAfterBeingSaved) {
  Query query = run_to_first_solution("member(X, [1, 2, 3])");
  save_query(query);
  EXPECT_THAT(transcribe(session_, query), ElementsAre("X = 2", "X = 3"));
}

TEST_F(SnapshotTest, RestoringRunsNoDirectiveAndNoCleanupHandler) {
  use_theory(":- dynamic ran/0. :- assertz(ran), write(loaded).");
  program_ = restore_program(save_program(program_), Program::built_in());
  session_ = Session(program_);
  Query query = run_to_first_solution("setup_call_cleanup(true, member(X, [1, 2]), write(closed))");
  save_and_restore({&query});
  EXPECT_THAT(run_goal("ran"), ElementsAre("true"));
  EXPECT_THAT(transcribe(session_, query), ElementsAre("X = 2", "output: \"closed\""));
}

TEST_F(SnapshotTest, APendingProvidedCallIsRestored) {
  session_.provide("price", 2);
  Query query = session_.solve("price(tea, P)");
  ASSERT_EQ(query.run(), Progress::Calling);
  save_and_restore({&query});
  ASSERT_EQ(query.call().name, "price");
  EXPECT_EQ(query.call().args.at(0), query.heap().atom("tea"));
  query.reply(kNil);
  EXPECT_THAT(transcribe(session_, query), ElementsAre("false"));
}

TEST_F(SnapshotTest, ALibraryIsResolvedByItsAlias) {
  auto library = std::make_shared<Library>("answers");
  library->deterministic({"answer", 1}, "",
                         [](Request& request) { return request.unify(0, small_int(42)); });
  session_.load_library(library);
  EXPECT_EQ(get_error_kind([&] { save_and_restore(); }), Kind::Mismatched);
  save_and_restore({}, {.libraries = {library}});
  EXPECT_THAT(run_goal("answer(X)"), ElementsAre("X = 42"));
}

TEST_F(SnapshotTest, ASmallChangeToALargeSessionWritesFewChunks) {
  run_goal("forall(between(1, 100000, N), (atom_concat(k, N, K), assertz(row(N, K))))");
  MemoryChunkSink chunks;
  save_session(session_, &chunks);
  const std::size_t initial_bytes = std::exchange(chunks.written_bytes, 0);
  run_goal("retract(row(500, _)), assertz(row(0, new))");
  const std::string data = save_session(session_, &chunks);
  EXPECT_LT(chunks.written_bytes + data.size(), initial_bytes / 50);

  session_ = restore_session(data, program_, {}, chunks.make_externals());
  EXPECT_THAT(run_goal("aggregate_all(count, row(_, _), N), \\+ row(500, _), row(0, K), row(7, L)"),
              ElementsAre("N = 100000, K = new, L = k7"));
  chunks.stored.clear();
  EXPECT_EQ(get_error_kind([&] { restore_session(data, program_, {}, chunks.make_externals()); }),
            Kind::Mismatched);
}

TEST_F(SnapshotTest, EveryTruncationAndEveryChangedByteIsDetected) {
  Query query = run_to_first_solution("assertz(p(\"text\", 1.5)), member(X, [1, 2])");
  const std::string data = save_session(session_);
  Session restored = restore_session(data, program_);
  const auto expect_damage_detected = [](const std::string& bytes, const auto& restore) {
    for (std::size_t offset = 0; offset < bytes.size(); ++offset) {
      std::string changed = bytes;
      changed[offset] ^= 1;
      EXPECT_EQ(get_error_kind([&] { restore(changed); }), Kind::Damaged) << offset;
      EXPECT_EQ(get_error_kind([&] { restore(bytes.substr(0, std::max<std::size_t>(offset, 1))); }),
                Kind::Damaged)
          << offset;
    }
  };
  expect_damage_detected(data, [&](const std::string& bytes) { restore_session(bytes, program_); });
  transcribe(session_, "assertz(p(1, 2))");
  expect_damage_detected(
      save_session_changes(session_).value_or(""),
      [&](const std::string& bytes) { restore_session_changes(bytes, restored); });
  expect_damage_detected(save_query(query),
                         [&](const std::string& bytes) { restore_query(bytes, restored); });
}

TEST_F(SnapshotTest, AWrongVersionFingerprintProgramOrSessionStateIsRejected) {
  constexpr std::size_t kVersionOffset = 4;
  constexpr std::size_t kFingerprintOffset = 5;
  use_theory("p(1). p(2).");
  Query query = run_to_first_solution("p(X)");
  const std::string data = save_session(session_);
  const std::string image = save_query(query);
  Session same = restore_session(data, program_);
  EXPECT_EQ(
      get_error_kind([&] { restore_session(increment_byte(data, kVersionOffset), program_); }),
      Kind::OtherEngine);
  EXPECT_EQ(get_error_kind([&] { restore_query(increment_byte(image, kFingerprintOffset), same); }),
            Kind::OtherEngine);
  EXPECT_EQ(get_error_kind([&] { restore_session(data, Program::built_in()); }), Kind::Mismatched);

  run_goal("assertz(q)");
  EXPECT_EQ(get_error_kind([&] { restore_query(save_query(query), same); }), Kind::Mismatched);
}

TEST_F(SnapshotTest, ASectionOfALaterReleaseIsRejected) {
  // A session ends with its section list, whose terminator is one byte.
  const std::string snapshot = edit_snapshot(save_session(session_), [](std::string& bytes) {
    bytes.insert(bytes.size() - 1, "\x63\x01");
  });
  EXPECT_EQ(get_error_kind([&] { restore_session(snapshot, program_); }), Kind::OtherEngine);
}

}  // namespace
}  // namespace resolvent
