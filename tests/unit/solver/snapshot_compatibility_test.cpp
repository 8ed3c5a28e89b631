// golden_snapshots/ has a directory of snapshots for each release, which is never changed. They are
// made from program.pl and session.pl, which use every saved field and every built-in that stores
// data in a session.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "engine/solver/snapshot.hpp"
#include "engine/solver/solutions.hpp"
#include "tests/support/transcript.hpp"

namespace resolvent {
namespace {

namespace fs = std::filesystem;

const fs::path kGoldenDirectory = RESOLVENT_GOLDEN_SNAPSHOT_DIRECTORY;

constexpr auto kExpectedAnswers = std::to_array<std::pair<const char*, const char*>>({
    {"terms(A, B, C, D, E)", "A = f(_A,[_A,_B|_B],g(_C)), B = é, C = [], D = {}, E = [97,98]"},
    {"numbers([_A, _B, _C|L]), _A =:= 2 ** 60 - 1, _B is _A + 1, _C is -_B - 1",
     "L = [0.5,-0.0,1.0e+100]"},
    {"findall(_T, (member(_N, [o1, o2, o3, o4, o5, o6, o7, rdiv]), current_op(_, _T, _N)), L)",
     "L = [fx,fy,xfx,xfy,yfx,xf,yf]"},
    {"setof(_Y, path(a, _Y), L), findall(_C, cheapest(tea, _C), M)", "L = [a,b], M = [2]"},
    {"phrase(greeting, [A, B]), findall(_S, sign(-1, _S), M)", "A = hello, B = !, M = [minus]"},
    {"doubled(L, [4]), calls(append(_, _, X)), shown(Y)", "L = [2], X = mine, Y = new"},
    {"predicate_property(open_ended(_), multifile), predicate_property(apart(_), discontiguous), "
     "\\+ current_predicate(gone/0), \\+ predicate_property(apart(_), dynamic)",
     "true"},
    {"findall(_X, row(_X), _L), numlist(1, 100, _All), subtract(_All, [7, 50], _Left), "
     "flatten([first, _Left, last], _L)",
     "true"},
    {"aggregate_all(sum(_N), many(_N), Sum)", "Sum = 4501498"},
    {"nb_getval(reference, _R), clause(Head, true, _R)", "Head = named(this)"},
    {"get_persistent(text, S), nb_getval(inherited, K), \\+ nb_current(dropped, _), "
     "flag(counter, N, N)",
     "S = \"é\", K = kept, N = 41"},
    {"findall(_X, recorded(key, _X), L), gensym(name, A), debugging(topic)",
     "L = [first,second], A = name2"},
    {"hashes(_H, _V), term_hash(f(a, 1, 0.5), _H), variant_hash(f(_), _V)", "true"},
    {"_A is random(1 << 50), set_random(seed(1)), _ is random(9), _A is random(1 << 50)", "true"},
    {"write(log, 'two.'), close(log), read_file_to_string(log, S, [])", "S = \"one. two.\""},
    {"reading(_S), read(_S, T), stream_property(_S, eof_action(A))", "T = helper(2), A = error"},
    {"ensure_loaded(helper), findall(_X, helper(_X), L)", "L = [1,2]"},
    {"X = \"a\", current_prolog_flag(colour, C), \\+ undefined, current_char_conversion(x, Y)",
     "X = [a], C = red, Y = y"},
    {"expand_goal(X is twice(2), _G), call(_G)", "X = 4"},
    {"run_tests(unit:passes)", "true"},
    {"current_prolog_flag(occurs_check, F), set_prolog_flag(occurs_check, false)", "F = error"},
    {"nb_getval(cyclic, _X), _X = f(_Y), _X == _Y", "true"},
    {"nb_getval(constrained, t(_X, _Y, _Z, W)), \\+ _X = a, \\+ _Y = 1, W = 2, fd_dom(_Z, D)",
     "W = 2, D = 1\\/3"},
});

std::string read_file(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file).rdbuf();
  return bytes.str();
}

class DirectoryChunkSink final : public PartSink {
 public:
  explicit DirectoryChunkSink(fs::path directory) : directory_(std::move(directory)) {}

  bool has(std::string_view name) override { return fs::exists(directory_ / name); }
  void put(std::string_view name, std::string bytes) override {
    std::ofstream(directory_ / name) << bytes;
  }

 private:
  fs::path directory_;
};

Program load_golden_program() {
  Session session(Program::built_in());
  load(session, {.files = {{"helper.pl", "helper(1). helper(2)."}},
                 .theory = read_file(kGoldenDirectory / "program.pl")});
  return std::move(session).freeze();
}

// A snapshot of an empty session, and one change record with all of session.pl.
struct EmptySessionAndChanges {
  std::string empty_session;
  std::string changes;
};

EmptySessionAndChanges save_golden_changes(const Program& program) {
  Session session(program);
  std::string empty_session = save_session(session);
  load(session, {.theory = read_file(kGoldenDirectory / "session.pl")});
  return {std::move(empty_session), save_session_changes(session).value_or("")};
}

Session restore_golden_changes(const EmptySessionAndChanges& saved, const Program& program) {
  Session session = restore_session(saved.empty_session, program);
  restore_session_changes(saved.changes, session);
  return session;
}

Session restore_golden_session(const fs::path& directory, const Program& program) {
  return restore_session(read_file(directory / "session"), program, {},
                         {[&](std::string_view name) { return read_file(directory / name); }});
}

void expect_golden_answers(Session session) {
  EXPECT_EQ(session.take_output(), "unread");
  for (const auto& [goal, answer] : kExpectedAnswers) {
    EXPECT_EQ(transcribe(session, goal).at(0), answer) << goal;
  }
}

TEST(GoldenSnapshots, DISABLED_WriteThisRelease) {
  const fs::path directory = kGoldenDirectory / RESOLVENT_VERSION;
  ASSERT_TRUE(fs::create_directory(directory)) << directory << " exists, and must not be changed";
  const Program program = load_golden_program();
  std::ofstream(directory / "program") << save_program(program);
  Session session(program);
  load(session, {.theory = read_file(kGoldenDirectory / "session.pl")});
  DirectoryChunkSink chunks(directory);
  std::ofstream(directory / "session") << save_session(session, &chunks);
  const EmptySessionAndChanges saved = save_golden_changes(program);
  std::ofstream(directory / "empty_session") << saved.empty_session;
  std::ofstream(directory / "changes") << saved.changes;
}

TEST(GoldenSnapshots, EveryReleaseRestoresAndGivesTheExpectedAnswers) {
  int release_count = 0;
  for (const fs::path& directory : fs::directory_iterator(kGoldenDirectory)) {
    if (!fs::is_directory(directory)) continue;
    SCOPED_TRACE(directory);
    const Program program = restore_program(read_file(directory / "program"), Program::built_in());
    expect_golden_answers(restore_golden_session(directory, program));
    if (fs::exists(directory / "changes")) {
      expect_golden_answers(restore_golden_changes(
          {read_file(directory / "empty_session"), read_file(directory / "changes")}, program));
    }
    ++release_count;
  }
  EXPECT_GT(release_count, 0);
}

TEST(GoldenSnapshots, FormatOneAcceptsChangeRecordsAndConvertsToTheCurrentFormat) {
  const fs::path directory = kGoldenDirectory / "0.1.0";
  const Program built_in = Program::built_in();
  const Program program = restore_program(read_file(directory / "program"), built_in);
  Session session = restore_golden_session(directory, program);
  load(session, {.theory = "added(1)."});
  const std::string changes = save_session_changes(session).value_or("");
  session = restore_golden_session(directory, program);
  restore_session_changes(changes, session);
  session =
      restore_session(save_session(session), restore_program(save_program(program), built_in));
  Query query = session.solve("added(1)");
  EXPECT_EQ(query.run(), Progress::Solution);
  expect_golden_answers(session);
}

TEST(GoldenSnapshots, AChangeRecordKeepsEverySavedField) {
  const Program program = load_golden_program();
  expect_golden_answers(restore_golden_changes(save_golden_changes(program), program));
}

}  // namespace
}  // namespace resolvent
