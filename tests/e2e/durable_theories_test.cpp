// Stored theories in each kind of store.
#include <fstream>

#include "server/store/postgres.hpp"
#include "server/store/sqlite.hpp"
#include "tests/e2e/services.hpp"
#include "tests/e2e/theories.hpp"

namespace resolvent::e2e {
namespace {

class DurableTheories : public testing::TestWithParam<std::string> {
 protected:
  DurableTheories() {
    if (GetParam() == "PostgreSQL") database_.emplace();
    restart();
  }

  // After SIGKILL.
  void restart(Words options = {}) {
    crash();
    options.insert(options.end(),
                   {"--store", place(), "--save-after-ms", "0", "--evict-after-ms", "0"});
    rest_.emplace(options);
  }
  // Runs a statement between two servers, and gives the number that it selects.
  std::int64_t restart_after(const std::string& statement) {
    crash();
    std::int64_t number = 0;
    {
      const auto sql =
          database_ ? server::open_postgres(place()) : server::open_sqlite_file(place(), 0);
      sql->begin();
      sql->run(statement, {}, [&](const server::SqlRow& row) { number = row.integer(0); });
      sql->commit();
    }
    restart();
    return number;
  }
  // A server sweeps before it listens. The count excludes a root's source and provenance.
  std::int64_t steps_after_sweep() {
    restart_after("UPDATE theory_steps SET made_ms = 0");
    return restart_after("SELECT count(*) FROM theory_steps WHERE kind <= 3");
  }
  // Restarts on a copy of `path`.db, or on the dump `path`.sql.
  void install_store(const std::string& path) {
    crash();
    if (database_) {
      std::ostringstream dump;
      dump << std::ifstream(path + ".sql").rdbuf();
      ASSERT_TRUE(
          database_->execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public;" + dump.str()));
    } else {
      for (const char* suffix : {"", "-wal", "-shm"}) std::filesystem::remove(place() + suffix);
      std::filesystem::copy(path + ".db", place());
    }
    restart();
  }
  Theories& rest() { return *rest_; }
  std::string path(const std::string& name) const { return folder_ / name; }

  // Enough to make a checkpoint due: adds p(first) and on, and removes the even ones again.
  void update_often(int first, int count) {
    const std::string padding(2000, ' ');
    for (int each = first; each < first + count; ++each) {
      Json update{{"add", {{"p", {{each}}}}}};
      if (each % 2 == 1) update["remove"] = {{"p", {{each - 1}}}};
      ASSERT_EQ(rest().update(update.dump() + padding)["http"], 200);
    }
  }

 private:
  std::string place() const { return database_ ? database_->url() : folder_ / "store.db"; }
  void crash() {
    if (rest_) rest_->server.crash();
    rest_.reset();
  }

  Scratch folder_;
  std::optional<PostgresServer> database_;
  std::optional<Theories> rest_;
};

INSTANTIATE_TEST_SUITE_P(Stores, DurableTheories, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& store) { return store.param; });

TEST_P(DurableTheories, AcknowledgedWritesSurviveAndRefusedOnesLeaveNothing) {
  rest().put(
      ":- op(700, xfx, is_a). :- X is random(1 << 60), assertz(drawn(X)). p(1). p(a is_a b).");
  const Json drawn = rest().all("drawn(X)");
  rest().update(R"({"add":{"p":[["é"]]},"remove":{"p":[[1]]}})");
  rest().update(R"({"add":{"p":[[9]],"atom":[[1]]}})");
  rest().call("PUT", "/t", "p(9).", {{"Content-Type", "text/plain"}, {"If-Match", "1"}});
  restart();
  EXPECT_EQ(rest().all("p(_Y), (_Y = (X is_a _) -> true ; X = _Y)"), Json({"a", "é"}));
  EXPECT_EQ(rest().all("drawn(X)"), drawn);
  EXPECT_THAT(rest().call("DELETE", "/t", "", {{"If-Match", "2"}}), Has(R"({"http":204})"));
  restart();
  EXPECT_THAT(rest().call("GET", ""), Has(R"({"theories":[]})"));
  EXPECT_THAT(rest().put("p(2)."), Has(R"({"version":4})"));
}

TEST_P(DurableTheories, ALongLogIsRestoredInOrder) {
  rest().put("p(first). q(X) :- p(X).");
  update_often(0, 600);
  const Json before = rest().all("q(X)");
  EXPECT_EQ(before.size(), 301U);
  EXPECT_LT(steps_after_sweep(), 300);
  EXPECT_EQ(rest().all("q(X)"), before);
  EXPECT_THAT(rest().update("{}"), Has(R"({"version":602})"));
}

TEST_P(DurableTheories, ASavedCursorKeepsItsVersionUntilItEnds) {
  Json rows = Json::array();
  for (int each = -100; each < 0; ++each) rows.push_back({each});
  rest().call("PUT", "/t",
              Json{{"theory", "q(X) :- p(X), r(1). r(0)."}, {"facts", {{"p", rows}}}}.dump());
  update_often(0, 300);
  const Json wanted = rest().all("p(X)");
  Json page = rest().solve(
      R"j({"use":"t","facts":{"r":[[1]]},
      "goal":"retract(p(299)), q(X) ; X = 299","limit":60,"keep":true})j");
  update_often(300, 200);
  rest().put("q(other).");
  EXPECT_EQ(steps_after_sweep(), 2);
  Json found = Json::array();
  for (;; page = rest().next(page)) {
    ASSERT_THAT(page, Has(R"({"version":301})"));
    for (const Json& solution : page["solutions"]) found.push_back(solution["bindings"]["X"]);
    if (page["status"] != "more") break;
    restart();
  }
  EXPECT_EQ(found, wanted);
  EXPECT_EQ(steps_after_sweep(), 1);
}

TEST_P(DurableTheories, ADamagedTheoryStopsNoOtherAndCanBeReplaced) {
  rest().put("p(1).");
  rest().call("PUT", "/u", "p(2).", kProlog);
  restart_after("UPDATE theory_steps SET checksum = checksum + 1 WHERE name = 't'");
  EXPECT_THAT(rest().all("p(X)"), Has(R"({"http":500,"error":{"message":"~damaged"}})"));
  EXPECT_THAT(rest().solve(R"j({"use":"u","goal":"p(2)"})j"), Has(R"({"solutions":[{}]})"));
  EXPECT_THAT(rest().put("p(3)."), Has(R"({"http":500,"error":{"message":"~replace_facts"}})"));
  EXPECT_THAT(rest().call("PUT", "/t?replace_facts=true", "p(3).", kProlog),
              Has(R"({"version":2})"));
  EXPECT_EQ(rest().all("p(X)"), Json({3}));
}

TEST_P(DurableTheories, AFileIsStoredAgainOnlyIfItHasChanged) {
  const Words options = {"--theory", "t=" + path("t.pl")};
  std::ofstream(path("t.pl")) << "p(1).";
  restart(options);
  rest().update(R"({"add":{"p":[[2]]}})");
  restart(options);
  EXPECT_EQ(rest().all("p(X)"), Json({1, 2}));
  std::ofstream(path("t.pl")) << "p(3).";
  restart(options);
  EXPECT_EQ(rest().all("p(X)"), Json({3, 2}));
  EXPECT_THAT(rest().call("GET", "/t"), Has(R"({"version":3})"));
}

TEST_P(DurableTheories, DataAndRemovalsSurviveRestartsAndCheckpoints) {
  rest().put("p(kept). p(revoked). p(dropped).");
  rest().update(R"({"remove":{"p":[["revoked"]]}})");
  update_often(0, 200);
  for (const std::string text : {"p(kept). p(revoked).", "p(revoked). p(kept). % edited\n"}) {
    steps_after_sweep();
    EXPECT_THAT(rest().put(text), Has(R"({"http":200,"added":0})"));
    EXPECT_EQ(rest().all("p(X), atom(X)"), Json({"kept"}));
    EXPECT_EQ(rest().all("p(X), integer(X)").size(), 100U);
  }
}

// The server of release 0.1.0 wrote golden_theories/. In "t", the text is that of `source` below
// with role(dropped) and level(2); `facts` gave role(uploaded) and blocked(eve); and updates added
// role(added) and blocked(mal), and removed role(revoked). "unchecked" has rows that are now
// refused.
TEST_P(DurableTheories, MigrationKeepsEveryRowOfTheFirstRelease) {
  install_store(std::string(RESOLVENT_E2E_FOLDER) + "/golden_theories/0.1.0");
  const Json expected_roles = {"kept", "dropped", "uploaded", "added"};
  EXPECT_EQ(rest().all("role(X)"), expected_roles);
  const std::string source =
      ":- dynamic role/1. role(kept). role(revoked). level(1). may(U) :- role(U), \\+ blocked(U).";
  EXPECT_THAT(rest().put(source), Has(R"({"added":0,"removed":1,
      "warnings":["~blocked/1: kept as data 1","~as role(revoked","~role/1: kept as data 2"]})"));
  restart();
  rest().put(source);
  EXPECT_EQ(rest().all("may(X)"), expected_roles);
  EXPECT_EQ(rest().all("blocked(X) ; level(X)"), Json({"eve", "mal", 1}));
  EXPECT_THAT(rest().solve(R"j({"use":"unchecked","goal":"member(x, y), q(z)"})j"),
              Has(R"({"solutions":[{}]})"));
  EXPECT_THAT(rest().call("PUT", "/unchecked", "q(1).", kProlog),
              Has(R"({"http":409,"error":{"message":"~member/2"}})"));
}

TEST_P(DurableTheories, RepeatedKeyReturnsTheFirstReplyAfterARestart) {
  const auto write_all = [&] {
    return Json{
        rest().call("PUT", "/t", R"({"theory":":- write(once). p(X)."})",
                    {{"Idempotency-Key", "put"}, {"If-None-Match", "*"}}),
        rest().call("POST", "/t/facts", R"({"add":{"p":[[1]]}})", {{"Idempotency-Key", "add"}}),
        rest().call("DELETE", "/t", "", {{"Idempotency-Key", "delete"}, {"If-Match", "2"}})};
  };
  const Json first_replies = write_all();
  ASSERT_THAT(first_replies, Has(R"([{"output":"once","warnings":["~Singleton"]},
                                     {"version":2,"added":1},{"http":204}])"));
  EXPECT_EQ(write_all(), first_replies);
  rest().put("p(2).");
  restart();
  EXPECT_EQ(write_all(), first_replies);
  EXPECT_EQ(rest().all("p(X)"), Json({2}));
  for (const std::string name : {"t", "other"}) {
    EXPECT_THAT(rest().call("PUT", "/" + name, "{}", {{"Idempotency-Key", "add"}}),
                Has(R"({"http":409,"error":{"message":"~different request"}})"));
  }
  EXPECT_THAT(rest().call("POST", "/t/facts", "{}", {{"Idempotency-Key", "add"}}),
              Has(R"({"http":409})"));
  EXPECT_THAT(rest().call("DELETE", "/t", "", {{"Idempotency-Key", ""}}), Has(R"({"http":400})"));
  restart_after("UPDATE idempotency_keys SET created_ms = 0 WHERE name = 'add'");
  EXPECT_EQ(restart_after("SELECT count(*) FROM idempotency_keys"), 2);
}

TEST_P(DurableTheories, PinnedVersionIsServedWhileItIsRetained) {
  rest().put("p(1).");
  rest().update(R"({"add":{"p":[[2]]}})");
  rest().update(R"({"add":{"p":[[3]]}})");
  rest().put("p(4).");
  restart();
  EXPECT_EQ(rest().all("p(X)", {{"version", 2}}), Json({1, 2}));
  EXPECT_EQ(rest().all("p(X)", {{"version", 1}}), Json({1}));
  EXPECT_EQ(rest().all("p(X)", {{"version", 4}}), Json({4, 2, 3}));
  EXPECT_THAT(rest().solve(R"({"use":"t","version":3})"), Has(R"({"http":200,"version":3})"));
  EXPECT_THAT(rest().solve(R"({"use":"t","version":5})"), Has(R"({"http":409})"));
  EXPECT_THAT(rest().solve(R"({"version":1})"), Has(R"({"http":400})"));
  const auto not_retained = Has(R"({"http":409,"error":{"message":"~no longer retained"}})");
  steps_after_sweep();
  EXPECT_THAT(rest().solve(R"({"use":"t","version":3})"), not_retained);
  const Json page = rest().solve(R"j({"use":"t","goal":"p(X)","limit":1,"keep":true})j");
  rest().call("DELETE", "/t");
  EXPECT_THAT(rest().solve(R"({"use":"t","version":4})"), Has(R"({"http":404})"));
  rest().put("p(5).");
  EXPECT_THAT(rest().solve(R"({"use":"t","version":4})"), not_retained);
  EXPECT_EQ(values_of(rest().next(page)), Json({2}));
}

TEST_P(DurableTheories, LargeEntriesAreChunkedAndOrphansAreSwept) {
  const std::string large_atom(1'200'000, 'x');
  rest().put("p(" + large_atom + ").");
  rest().update(Json{{"add", {{"p", {{large_atom + "y"}}}}}}.dump());
  EXPECT_LE(restart_after("SELECT max(length(body)) FROM (SELECT body FROM theory_steps "
                          "UNION ALL SELECT body FROM theory_chunks) AS bodies"),
            512 * 1024);
  EXPECT_EQ(rest().all("p(_A), atom_length(_A, X)"), Json({1'200'000, 1'200'001}));
  // The state after a crash in the middle of an upload.
  restart_after("INSERT INTO theory_chunks SELECT 'orphan', 0, body FROM theory_chunks LIMIT 1");
  restart_after("INSERT INTO theory_uploads VALUES ('orphan', 1)");
  EXPECT_EQ(restart_after("SELECT count(*) FROM theory_chunks WHERE upload = 'orphan'"), 0);
  EXPECT_EQ(rest().all("p(_), X = 1"), Json({1, 1}));
  rest().call("DELETE", "/t");
  steps_after_sweep();
  EXPECT_EQ(restart_after("SELECT count(*) FROM theory_chunks"), 0);
}

TEST_P(DurableTheories, FilesThatDirectivesWroteAreKept) {
  rest().put(R"(:- open(notes, write, S), write(S, 'term(1).'), close(S).
                :- open(raw, write, S, [type(binary)]), put_byte(S, 255), close(S).)");
  restart();
  EXPECT_EQ(rest().all("open(notes, read, _S), read(_S, term(X)) ; "
                       "open(raw, read, _S, [type(binary)]), get_byte(_S, X)"),
            Json({1, 255}));
  EXPECT_THAT(rest().all("consult(raw)"),
              Has(R"({"error":{"message":"~not valid in encoding utf8"}})"));
}

TEST_P(DurableTheories, TheoriesCannotExhaustTheMemoryBudget) {
  const std::string large_source = "p(" + std::string(1'000'000, 'x') + ").";
  restart({"--max-total-memory-mb", "24"});
  int stored_count = 0;
  Json reply;
  while ((reply = rest().call("PUT", "/t" + std::to_string(stored_count), large_source,
                              kProlog))["http"] == 200) {
    ++stored_count;
  }
  EXPECT_THAT(reply, Has(R"({"http":413,"error":{"message":"~--max-total-memory-mb"}})"));
  EXPECT_GE(stored_count, 16);
  for (const std::string budget_mb : {"24", "12"}) {
    restart({"--max-total-memory-mb", budget_mb});
    EXPECT_EQ(rest().client.call("GET", "/readyz").status, 200U);
    EXPECT_THAT(rest().solve(R"j({"use":"t0","goal":"p(_)"})j"), Has(R"({"solutions":[{}]})"));
  }
  EXPECT_THAT(rest().solve(R"({"use":"t9"})"), Has(R"({"http":503})"));
  for (const std::string name : {"/t8", "/t0", "/t1", "/t10"}) {
    EXPECT_THAT(rest().call("DELETE", name), Has(R"({"http":204})"));
  }
  await([&] { return rest().solve(R"({"use":"t9"})")["http"] == 200; });
}

}  // namespace
}  // namespace resolvent::e2e
