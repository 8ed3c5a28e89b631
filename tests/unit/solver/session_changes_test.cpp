// Change records, images that outlive changes to their session, and replay.
#include <gmock/gmock.h>

#include <format>
#include <random>

#include "engine/machine/library.hpp"
#include "engine/solver/snapshot.hpp"
#include "engine/solver/solutions.hpp"
#include "tests/support/transcript.hpp"

namespace resolvent {
namespace {

using testing::ElementsAre;

Program make_program_with_facts() {
  static const Program program = [] {
    Session session(Program::built_in());
    load(session, {.files = {{"given.pl", "g(1). g(2). g(3). g(4). g(5)."}},
                   .theory = ":- dynamic big/1, small/1, own/1.\n"
                             ":- forall(between(0, 39, N), assertz(big(N))).\n"
                             "small(0). small(1). small(2).\n"
                             "fixed(a). fixed(b). uses_fixed(X) :- fixed(X).\n"
                             ":- table tabled/1, tabled_global/2.\n"
                             "tabled_global(K, V) :- nb_current(K, V) -> true ; V = none.\n"
                             "tabled(X) :- own(X)."});
    return std::move(session).freeze();
  }();
  return program;
}

// What a server stores for a session: a full snapshot, and the change records after it.
struct SessionLog {
  void checkpoint(Session& session) { *this = {save_session(session)}; }
  void commit(Session& session) {
    if (std::optional<std::string> record = save_session_changes(session)) {
      records.push_back(std::move(*record));
    } else {
      checkpoint(session);
    }
  }
  Session restore(const SessionOptions& options = {}, const Externals& externals = {}) const {
    Session session = restore_session(snapshot, make_program_with_facts(), options, externals);
    for (const std::string& record : records) restore_session_changes(record, session, externals);
    return session;
  }

  std::string snapshot;
  std::vector<std::string> records;
};

class SessionChanges : public testing::Test {
 protected:
  Transcript run_goal(std::string_view goal) { return transcribe(session_, goal); }

  Query open_query(std::string_view goal) {
    Query query = session_.solve(goal);
    EXPECT_EQ(query.run(), Progress::Solution) << goal;
    return query;
  }

  // Runs `goal`, commits, and returns the size of the change record.
  std::size_t measure_change(std::string_view goal) {
    const std::size_t record_count = log_.records.size();
    EXPECT_THAT(run_goal(goal), testing::Contains("true")) << goal;
    log_.commit(session_);
    return log_.records.at(record_count).size();
  }

  static void expect_mismatch(const std::function<void()>& restore) {
    try {
      restore();
      ADD_FAILURE() << "expected BadSnapshot";
    } catch (const BadSnapshot& error) {
      EXPECT_EQ(error.kind(), BadSnapshot::Kind::Mismatched) << error.what();
    }
  }

  Session session_{make_program_with_facts()};
  SessionLog log_;
};

TEST_F(SessionChanges, RequireAFullSaveFirstAndDuringALoad) {
  EXPECT_EQ(save_session_changes(session_), std::nullopt);
  log_.checkpoint(session_);
  Query loader = session_.consult({.theory = "a. :- numlist(1, 99, L), maplist(integer, L)."});
  ASSERT_EQ(loader.run({.calls = 5}), Progress::Paused);
  EXPECT_EQ(save_session_changes(session_), std::nullopt);
  log_.checkpoint(session_);
  save_query(loader);
  EXPECT_TRUE(is_image_current(loader));
  EXPECT_EQ(save_session_changes(session_), "");
  ASSERT_EQ(loader.run({.calls = 5}), Progress::Paused);
  EXPECT_FALSE(is_image_current(loader));
  ASSERT_EQ(loader.run(), Progress::Done);
  EXPECT_EQ(save_session_changes(session_), std::nullopt);
}

TEST_F(SessionChanges, AreEmptyAfterQueriesThatChangeNothing) {
  load(session_, {.theory = "rule(X) :- big(X), X > 3."});
  log_.checkpoint(session_);
  for (const char* goal :
       {"rule(X)", "big(7)", "write(text), nl", "format(user_error, 'warning~n', [])",
        "with_output_to(atom(A), write(x))", "atom_concat(new, atom, A)", "tabled(X)",
        "catch(undefined, _, true)", "b_setval(v, 1)", "statistics(cputime, T)"}) {
    session_.set_output_limit(1000);
    run_goal(goal);
    EXPECT_EQ(save_session_changes(session_), "") << goal;
  }
}

TEST_F(SessionChanges, AreSmallWhateverTheSizeOfTheSession) {
  constexpr std::size_t kMaxRecordBytes = 99;
  run_goal(
      "forall(between(1, 2000, N), (atom_concat(k, N, K), assertz(row(N, K)), assertz(K), "
      "nb_setval(K, N))), forall(between(1, 40, N), (atom_concat(o, N, O), op(200, xfx, O))), "
      "open(log, write, S, [alias(log)]), forall(between(1, 2000, N), write(S, N)), "
      "open('given.pl', read, _, [alias(in)]), assertz(big(40))");
  log_.checkpoint(session_);
  for (const char* goal :
       {"assertz(row(0, new))", "retract(row(500, _))", "retract(big(3))", "assertz(fresh(1))",
        "nb_setval(k7, f(x))", "nb_delete(k8)", "set_prolog_flag(double_quotes, atom)",
        "op(700, xfx, likes)", "write(log, end)", "read(in, _)", "_ is random(9)"}) {
    EXPECT_LE(measure_change(goal), kMaxRecordBytes) << goal;
  }
  session_ = log_.restore();
  EXPECT_THAT(run_goal("row(0, A), \\+ row(500, _), nb_getval(k7, B), \\+ nb_current(k8, _), "
                       "C = (\"a\" likes b), read(in, D)"),
              ElementsAre("A = new, B = f(x), C = (a likes b), D = g(2)"));
}

TEST_F(SessionChanges, IncludeGlobalVariablesThatAnOpenQueryModifiesInPlace) {
  run_goal("nb_setval(counter, s(0))");
  log_.checkpoint(session_);
  Query query = open_query("between(1, 9, N), nb_getval(counter, T), nb_setarg(1, T, f(N))");
  log_.commit(session_);
  Session restored = log_.restore();
  EXPECT_THAT(transcribe(restored, "nb_getval(counter, X)"), ElementsAre("X = s(f(1))"));
  ASSERT_EQ(query.run(), Progress::Solution);
  EXPECT_THAT(run_goal("nb_getval(counter, X)"), ElementsAre("X = s(f(2))"));
  ASSERT_EQ(query.run(), Progress::Solution);
  log_.checkpoint(session_);
  restored = log_.restore();
  EXPECT_THAT(transcribe(restored, "nb_getval(counter, X)"), ElementsAre("X = s(f(3))"));
}

TEST_F(SessionChanges, KeepOutputUntilItIsTaken) {
  log_.checkpoint(session_);
  for (const char* goal : {"write(one)", "write(two)"}) {
    open_query(goal);
    log_.commit(session_);
  }
  EXPECT_EQ(log_.restore().take_output(), "onetwo");
  session_.take_output();
  log_.commit(session_);
  EXPECT_EQ(log_.restore().take_output(), "");
}

TEST_F(SessionChanges, IncludeLibrariesAndProvidedPredicates) {
  auto library = std::make_shared<Library>("answers");
  library->deterministic({"answer", 1}, "",
                         [](Request& request) { return request.unify(0, small_int(42)); });
  library->function({"seven", 0}, "", [](Evaluation&) { return small_int(7); });
  log_.checkpoint(session_);
  session_.load_library(library);
  session_.provide("price", 1);
  log_.commit(session_);
  ASSERT_EQ(log_.records.size(), 1U);
  Session restored = log_.restore({}, {.libraries = {library}});
  EXPECT_THAT(transcribe(restored, "answer(X), Y is seven"), ElementsAre("X = 42, Y = 7"));
  EXPECT_THAT(transcribe(restored, "price(_)"), ElementsAre("calling: price"));
}

TEST_F(SessionChanges, ApplyOnlyInOrderAndToTheirOwnSession) {
  log_.checkpoint(session_);
  measure_change("assertz(own(1))");
  measure_change("assertz(own(2))");
  const auto restore_with = [](const std::string& snapshot, std::vector<std::string> records) {
    expect_mismatch([&] { SessionLog{snapshot, records}.restore(); });
  };
  restore_with(log_.snapshot, {log_.records[1]});
  restore_with(log_.snapshot, {log_.records[0], log_.records[0]});
  Session other(make_program_with_facts());
  restore_with(save_session(other), log_.records);

  Session changed = SessionLog{log_.snapshot}.restore();
  transcribe(changed, "assertz(own(9))");
  expect_mismatch([&] { restore_session_changes(log_.records[0], changed); });
}

TEST_F(SessionChanges, AnImageStaysCurrentUntilItsTableIsReplaced) {
  run_goal("assertz(own(1)), assertz(own(2)), assertz(own(3)), assertz(counter(0))");
  Query query = open_query("own(X)");
  EXPECT_FALSE(is_image_current(query));
  const std::string image = save_query(query);
  run_goal(
      "retract(own(2)), assertz(own(4)), assertz(fresh), set_prolog_flag(unknown, fail), "
      "forall(between(1, 200, N), (retract(counter(_)), assertz(counter(N))))");
  EXPECT_THAT(transcribe(session_, query), ElementsAre("X = 2", "X = 3"));
  log_.checkpoint(session_);
  EXPECT_TRUE(is_image_current(query));
  Session restored = log_.restore();
  Query resumed = restore_query(image, restored);
  EXPECT_THAT(transcribe(restored, resumed), ElementsAre("X = 2", "X = 3"));

  measure_change("abolish(own/1)");
  EXPECT_FALSE(is_image_current(query));
  restored = log_.restore();
  expect_mismatch([&] { restore_query(image, restored); });
}

TEST_F(SessionChanges, AnImageIsRejectedByAnEarlierADivergedOrAnotherSession) {
  log_.checkpoint(session_);
  Session earlier = log_.restore();
  Session diverged = log_.restore();
  Query query = open_query("assertz(own(1)), member(X, [1, 2])");
  const std::string image = save_query(query);
  for (const char* goal : {"assertz(own(2))", "assertz(own(3))"}) {
    transcribe(diverged, goal);
    save_session_changes(diverged);
  }
  Session other(make_program_with_facts());
  expect_mismatch([&] { restore_query(image, other); });
  save_session(other);
  for (Session* session : {&earlier, &diverged, &other}) {
    expect_mismatch([&] { restore_query(image, *session); });
  }
}

TEST_F(SessionChanges, AnImageThatIsReportedCurrentRestoresAfterManyRestarts) {
  Query query = open_query("member(X, [1, 2])");
  std::string image = save_query(query);
  int save_count = 0;
  for (int restart = 0; restart < 40; ++restart) {
    run_goal("assertz(own(1))");
    if (!is_image_current(query)) {
      image = save_query(query);
      ++save_count;
    }
    log_.commit(session_);
    session_ = log_.restore();
    query = restore_query(image, session_);
  }
  EXPECT_EQ(save_count, 2);
  EXPECT_THAT(transcribe(session_, query), ElementsAre("X = 2"));
}

TEST_F(SessionChanges, AFullSaveDropsErasedRows) {
  run_goal("numlist(1, 1000, L), forall(between(1, 50, _), (retractall(own(_)), assertz(own(L))))");
  EXPECT_LT(save_session(session_).size(), 10'000U);
}

TEST_F(SessionChanges, AReplayRepeatsSolutionsAndOutput) {
  run_goal("set_random(seed(1))");
  log_.checkpoint(session_);
  Query query = open_query("between(1, 4, N), X is random(1000), format('~w~t~20+', [N])");
  session_.take_output();
  log_.commit(session_);
  const std::string image = save_query(query);
  const Transcript expected = transcribe(session_, query);
  EXPECT_TRUE(is_replayable(query));
  Session restored = log_.restore();
  Query replayed = restore_query(image, restored);
  EXPECT_EQ(transcribe(restored, replayed), expected);

  log_.commit(session_);
  EXPECT_FALSE(is_replayable(query)) << "the saved session has the query's own later changes";
}

TEST_F(SessionChanges, AnImageRestoresTheOutputColumn) {
  log_.checkpoint(session_);
  Query query = open_query("write(abc), (true ; line_position(user_output, Column))");
  session_.take_output();
  const std::string image = save_query(query);
  EXPECT_EQ(save_session_changes(session_), "");
  Session restored = log_.restore();
  Query resumed = restore_query(image, restored);
  EXPECT_THAT(transcribe(restored, resumed), ElementsAre("Column = 3"));
}

TEST_F(SessionChanges, AQueryThatReadsUnrepeatableStateIsNotReplayable) {
  auto library = std::make_shared<Library>("foreign");
  library->deterministic({"foreign", 0}, "", [](Request&) { return Outcome::Yes; });
  library->function({"seven", 0}, "", [](Evaluation&) { return small_int(7); });
  session_.load_library(library);
  session_.provide("provided", 0);
  for (const char* goal :
       {"get_time(_)", "_ is realtime", "_ is cputime", "statistics(inferences, _)",
        "_ is random(9)", "set_random(seed(random)), _ is random_float", "provided", "foreign",
        "_ is seven", "call_with_time_limit(60, true)", "call_with_inference_limit(true, 99, _)",
        "print(_)", "format(atom(_), '~w', [_])", "current_predicate(_/_)", "current_op(_, _, _)",
        "ignore(nb_current(_, _))", "current_prolog_flag(_, _)"}) {
    Query query = session_.solve(goal);
    EXPECT_FALSE(is_replayable(query)) << goal;
    save_query(query);
    EXPECT_TRUE(is_replayable(query)) << goal;
    EXPECT_NE(query.run(), Progress::Halted) << goal;
    EXPECT_FALSE(is_replayable(query)) << goal;
    save_query(query);
    EXPECT_TRUE(is_replayable(query)) << goal;
  }
}

// Applies the same random operations to a session that is never saved, and to one that commits
// after each and is often rebuilt from its log and images. Their transcripts must be equal.
class RecoveryModel {
 public:
  explicit RecoveryModel(unsigned seed)
      : random_(seed), options_{.stress = seed % 2 == 0}, durable_(program_, options_) {}

  void run_step() {
    const std::size_t choice = pick(20);
    if (choice < 11) {
      compare_goal(format_random(kChanges));
    } else if (choice < 13) {
      const std::string theory = format_random(kTheories);
      EXPECT_EQ(transcribe_load(durable_, {.theory = theory}),
                transcribe_load(reference_, {.theory = theory}));
    } else if (choice < 16 || queries_.empty()) {
      const std::string goal = format_random(kQueries);
      queries_.push_back({goal, reference_.solve(goal), durable_.solve(goal)});
      advance_query(queries_.size() - 1);
    } else {
      advance_query(pick(queries_.size()));
    }
    if (pick(3) == 0) return;
    commit();
    if (pick(4) == 0) recover();
  }

  void finish() {
    commit();
    recover();
    for (OpenQuery& query : queries_) {
      EXPECT_EQ(transcribe(durable_, query.durable), transcribe(reference_, query.reference))
          << query.goal;
    }
  }

 private:
  struct OpenQuery {
    std::string goal;
    Query reference;
    Query durable;
    // Empty if the query has advanced since its last image.
    std::string image;
  };

  // Each of these is a format string, whose arguments are a predicate's name and a digit.
  static constexpr auto kChanges = std::to_array<std::string_view>({
      "assertz({0}({1}))",
      "asserta({0}(f({1}, _, \"s\")))",
      "assertz(({0}(X) :- member(X, [r{1}, s])))",
      "once(retract({0}(_)))",
      "retract({0}({1}))",
      "retractall({0}(_))",
      "forall(between(1, 70, N), (assertz({0}(t(N))), retract({0}(t(N)))))",
      "forall(between(1, {1}, N), assertz({0}(N)))",
      "abolish({0}/1), dynamic({0}/1)",
      "abolish(late/1)",
      "dynamic(rule/1), once(retract((rule(_) :- _)))",
      "nb_setval({0}, v({1}))",
      "nb_setval(key{1}, {1})",
      "nb_delete(key{1})",
      "flag({0}, N, N + 1), recorda({0}, {1})",
      "create_prolog_flag({0}, {1}, [])",
      "member(V, [codes, atom]), {1} mod 2 =:= 0, set_prolog_flag(double_quotes, V)",
      "nth0({1}, [true, false, true, false], V), set_prolog_flag(last_call_optimization, V)",
      "op({1}00, xfx, {0}), op({1}00, fy, op{1})",
      "op({1}00, xfy, dynamic)",
      "char_conversion('{1}', x)",
      "set_random(seed({1})), X is random(100)",
      "open({0}, write, _, [alias(out)])",
      "open({0}, append, S), format(S, 'a({1}).~n', []), close(S)",
      "open({0}, update, S), write(S, b), close(S)",
      "open({0}, read, _, [alias(in)])",
      "open('given.pl', read, _, [alias(in)])",
      "format(out, 'w({1}).~n', [])",
      "get_char(in, C)",
      "set_stream(out, newline(dos)), set_stream(in, encoding(iso_latin_1))",
      "close(out)",
      "close(in)",
      "delete_file({0})",
  });
  static constexpr auto kTheories = std::to_array<std::string_view>({
      "rule(X) :- {0}(X). rule(X) :- member(X, [a, b{1}]), late(X). rule(last).",
      "late(a). late(b{1}).",
      "fixed(c{1}).",
      "member(X, [X|_]). member(X, [_|T]) :- member(X, T).",
      ":- assertz({0}(loaded)), nb_setval(key{1}, loaded), op(9, xfx, undone). syntax error.",
  });
  static constexpr auto kQueries = std::to_array<std::string_view>({
      "{0}(X)",
      "{0}({1})",
      "small(X), {0}(Y)",
      "clause({0}(X), Body)",
      "retract({0}(X))",
      "member(_, [1, 2, 3]), rule(X)",
      "member(_, [1, 2, 3]), uses_fixed(X)",
      "between(1, 9, _), aggregate_all(set(_X), (tabled(_X), atomic(_X)), Set)",
      "between(1, 9, _), tabled_global(key{1}, V)",
      "between(1, 9, _), nb_current(key{1}, V)",
  });
  static constexpr std::string_view kStateDump =
      "findall(_N-_L, (member(_N, [big, small, own, fresh]), _G =.. [_N, _], "
      "findall(_G-_B, clause(_G, _B), _L)), Clauses), "
      "aggregate_all(set(_K-_V), nb_current(_K, _V), Globals), "
      "findall(_K-_V, (member(_K, [big, small, own, fresh]), (recorded(_K, _V) ; "
      "flag(_K, _V, _V) ; current_prolog_flag(_K, _V) ; exists_file(_K), "
      "read_file_to_string(_K, _V, []))), Data), "
      "aggregate_all(set(op(_P, _T, _O)), current_op(_P, _T, _O), Operators), "
      "(is_stream(in) -> peek_string(in, 99, Unread) ; true), "
      "findall(_A-_P, (member(_A, [in, out]), stream_property(_S, alias(_A)), "
      "stream_property(_S, position(_P))), Streams), Text = \"text\"";

  std::size_t pick(std::size_t count) { return random_() % count; }

  std::string format_random(std::span<const std::string_view> formats) {
    constexpr std::array kNames{"big", "small", "own", "fresh"};
    const std::string_view name = kNames.at(pick(kNames.size()));
    const std::size_t digit = pick(10);
    return std::vformat(formats[pick(formats.size())], std::make_format_args(name, digit));
  }

  void compare_goal(std::string_view goal) {
    EXPECT_EQ(transcribe(durable_, goal), transcribe(reference_, goal)) << goal;
  }

  void advance_query(std::size_t index) {
    OpenQuery& query = queries_[index];
    EXPECT_EQ(drop_end_marker(transcribe(durable_, query.durable, {.max_solutions = 1})),
              drop_end_marker(transcribe(reference_, query.reference, {.max_solutions = 1})))
        << query.goal;
    query.image.clear();
    if (query.durable.is_open() && query.reference.is_open()) return;
    EXPECT_THAT(drop_end_marker(transcribe(durable_, query.durable)), testing::IsEmpty());
    EXPECT_THAT(drop_end_marker(transcribe(reference_, query.reference)), testing::IsEmpty());
    queries_.erase(queries_.begin() + static_cast<std::ptrdiff_t>(index));
  }

  // Whether the last solution leaves a choice point depends on which indexes exist.
  static Transcript drop_end_marker(Transcript lines) {
    std::erase_if(lines, [](const std::string& line) { return line == "more" || line == "false"; });
    return lines;
  }

  void commit() {
    const bool saves_images_first = pick(2) == 0;
    if (saves_images_first) save_images();
    pick(12) == 0 ? log_.checkpoint(durable_) : log_.commit(durable_);
    if (!saves_images_first) save_images();
    EXPECT_EQ(save_session_changes(durable_), "");
  }

  void save_images() {
    for (OpenQuery& query : queries_) {
      if (query.image.empty() || !is_image_current(query.durable)) {
        query.image = save_query(query.durable);
      }
    }
  }

  void recover() {
    for (OpenQuery& query : queries_) discard(std::move(query.durable));
    durable_ = log_.restore(options_);
    for (OpenQuery& query : queries_) query.durable = restore_query(query.image, durable_);
    if (pick(2) == 0) compare_goal(kStateDump);
  }

  std::minstd_rand random_;
  Program program_ = make_program_with_facts();
  SessionOptions options_;
  Session reference_{program_};
  Session durable_;
  SessionLog log_;
  std::vector<OpenQuery> queries_;
};

TEST(SessionRecovery, MatchesASessionThatWasNeverSaved) {
  constexpr unsigned kSeedCount = 12;
  constexpr int kStepCount = 120;
  for (unsigned seed = 1; seed <= kSeedCount && !HasFailure(); ++seed) {
    RecoveryModel model(seed);
    for (int step = 0; step < kStepCount && !HasFailure(); ++step) {
      SCOPED_TRACE(std::format("seed {}, step {}", seed, step));
      ASSERT_NO_THROW(model.run_step());
    }
    SCOPED_TRACE(std::format("seed {}, end", seed));
    if (!HasFailure()) model.finish();
  }
}

}  // namespace
}  // namespace resolvent
