// What the default options promise about cursors and sessions, and what that costs in writes.
#include <sqlite3.h>

#include <fstream>
#include <list>

#include "tests/e2e/durable.hpp"

namespace resolvent::e2e {
namespace {

class Durability : public OnAFile {
 protected:
  // A counter of /proc/PID/FILE.
  std::size_t read_counter(const std::string& file, const std::string& name) const {
    std::ifstream counters("/proc/" + std::to_string(rest_->server.pid()) + "/" + file);
    std::string word;
    while (counters >> word && word != name) continue;
    std::size_t value = 0;
    if (!(counters >> value)) throw std::runtime_error(file + " has no " + name);
    return value;
  }
  // Excludes sockets, which are written with sendmsg.
  std::size_t count_written_bytes() const { return read_counter("io", "wchar:"); }

  void crash_and_resume() {
    crash();
    start();
    ASSERT_EQ(talk_.connect(port()), 101U);
  }
};

const std::string kLargeQuery =
    R"j({"op":"solve","goal":"numlist(1, 300000, _L), member(X, _L), write(X)","limit":1,"keep":true})j";

TEST_F(Durability, APageOfALargeQueryWritesItsPositionAndIsReplayedAfterACrash) {
  start();
  Json request = Json::parse(kLargeQuery);
  request.erase("op");
  Json page = rest_->solve(request.dump());
  talk_.connect(port());
  talk_.ask(kLargeQuery);
  const std::size_t initial_bytes = count_written_bytes();
  Json previous_page;
  for (int value = 2; value <= 6; ++value) {
    page = rest_->next(previous_page = page);
    EXPECT_EQ(values_of(talk_.ask(R"({"op":"next"})")), Json({value}));
  }
  EXPECT_LT(count_written_bytes() - initial_bytes, initial_bytes / 10);
  crash_and_resume();
  EXPECT_EQ(rest_->next(previous_page), page);
  EXPECT_THAT(rest_->next(page), Has(R"({"solutions":[{"bindings":{"X":7}}],"output":"7"})"));
  EXPECT_THAT(talk_.ask(R"({"op":"next"})"),
              Has(R"([{"text":"7"},{"index":6,"bindings":{"X":7}},{"status":"more"}])"));
}

TEST_F(Durability, AQueryThatReadsTheClockSurvivesACrashToo) {
  start();
  Json page = rest_->solve(R"j({"goal":"between(1, 9, X), get_time(T)","limit":1,"keep":true})j");
  page = rest_->next(rest_->next(page));
  crash();
  start();
  EXPECT_EQ(values_of(rest_->next(page)), Json({4}));
}

TEST_F(Durability, AReplayedQuerySeesTheClausesThatItSawBefore) {
  start();
  talk_.connect(port());
  talk_.solve("assertz(p(a))");
  const Json end =
      talk_.ask(R"j({"op":"solve","goal":"between(1, 9, N), p(P), X = [N, P]","limit":1})j").back();
  const Json cursor =
      talk_.ask(Json{{"op", "next"}, {"cursor", end["cursor"]}}.dump()).back()["cursor"];
  talk_.solve("retract(p(a)), assertz(p(b))");
  crash_and_resume();
  EXPECT_EQ(values_of(talk_.ask(Json{{"op", "next"}, {"cursor", cursor}}.dump())),
            Json::parse(R"([[3,"b"]])"));
}

TEST_F(Durability, AnAssertDoesNotRewriteTheOpenQueries) {
  start();
  talk_.connect(port());
  talk_.solve("assertz(p(0)), assertz(p(1)), assertz(p(2))");
  const auto measure_assert = [&] {
    // The least of several, since one of them may rewrite the record.
    std::size_t min_bytes = SIZE_MAX;
    for (int attempt = 0; attempt < 3; ++attempt) {
      const std::size_t initial_bytes = count_written_bytes();
      talk_.solve("assertz(p(3))");
      min_bytes = std::min(min_bytes, count_written_bytes() - initial_bytes);
    }
    return min_bytes;
  };
  const std::size_t bytes_without_queries = measure_assert();
  for (int index = 0; index < 100; ++index) {
    talk_.ask(R"j({"op":"solve","goal":"numlist(1, 500, _L), p(X), length(_L, _)","limit":1})j");
  }
  EXPECT_LE(measure_assert(), 2 * bytes_without_queries);
  crash_and_resume();
  EXPECT_EQ(values_of(talk_.ask(R"({"op":"next","limit":9})")), Json({1, 2, 3, 3, 3}));
}

TEST_F(Durability, AQueryThatChangesNothingWritesNothingAndStillResumes) {
  start();
  talk_.connect(port());
  talk_.ask(R"j({"id":1,"op":"solve","goal":"assertz(p(1))"})j");
  talk_.ask(R"j({"id":2,"op":"solve","goal":"p(X)"})j");
  int silent_request_count = 0;
  for (int attempt = 0; attempt < 10; ++attempt) {
    const std::size_t initial_bytes = count_written_bytes();
    talk_.ask(R"j({"id":3,"op":"solve","goal":"X = 1"})j");
    // On a busy machine, a request can be slow enough to be saved in progress.
    silent_request_count += count_written_bytes() == initial_bytes ? 1 : 0;
  }
  EXPECT_GT(silent_request_count, 0);
  crash_and_resume();
  EXPECT_EQ(talk_.owed_until, talk_.sequence);
  EXPECT_EQ(values_of(talk_.solve("p(X)")), Json({1}));
}

TEST_F(Durability, AClientThatIsAheadOfARestoredBackupIsRefused) {
  start();
  talk_.connect(port());
  talk_.solve("assertz(p(1))");
  const std::string backup = folder_ / "backup.db";
  sqlite3* database = nullptr;
  sqlite3_open(file_.c_str(), &database);
  EXPECT_EQ(sqlite3_exec(database, ("VACUUM INTO '" + backup + "'").c_str(), {}, {}, {}),
            SQLITE_OK);
  sqlite3_close(database);
  talk_.solve("assertz(p(2))");
  crash();
  file_ = backup;
  start();
  EXPECT_EQ(talk_.connect(port()), 410U);
}

TEST_F(Durability, HelloNamesTheLastRequestThatStarted) {
  start();
  talk_.connect(port());
  EXPECT_EQ(talk_.last_request_id, Json());
  talk_.socket->send(R"j({"id":"a","op":"solve","goal":"X = 1 ; sleep(99)","timeout_ms":200000})j");
  talk_.socket->send(R"j({"id":"b","op":"solve","goal":"assertz(p(1))"})j");
  talk_.event();
  talk_.connect(port());
  EXPECT_EQ(talk_.last_request_id, "a");
  EXPECT_THAT(talk_.events(), Has(R"([{"id":"a","status":"more"}])"));
  crash_and_resume();
  EXPECT_EQ(talk_.last_request_id, "a");
  EXPECT_EQ(values_of(talk_.solve("current_predicate(p/X)")), Json::array());
}

TEST_F(Durability, OnlyCloseCode1000EndsASession) {
  start();
  talk_.connect(port());
  talk_.solve("assertz(p(1))");
  talk_.socket->close(1001);
  ASSERT_EQ(talk_.connect(port()), 101U);
  EXPECT_EQ(values_of(talk_.solve("p(X)")), Json({1}));
  talk_.socket->close(1000);
  EXPECT_EQ(talk_.connect(port()), 410U);
}

TEST_F(Durability, AStateThatIsTooLargeForTheStoreFailsAlone) {
  start({"--max-store-mb", "1"});
  talk_.connect(port());
  talk_.solve("assertz(p(1))");
  const std::string error = R"({"error":{"code":"overloaded","message":"~--max-store-mb"}})";
  EXPECT_THAT(rest_->solve(R"j({"goal":"numlist(1, 400000, _L), member(X, _L)","limit":1,
                                "keep":true})j"),
              Has(error));
  EXPECT_THAT(talk_.solve("forall(between(2, 20000, N), (M is N ** 40, assertz(p(M))))").back(),
              Has(error));
  EXPECT_EQ(rest_->client.call("GET", "/readyz").status, 200U);
  EXPECT_EQ(values_of(talk_.solve("assertz(p(2)), p(X)")), Json({1, 2}));
}

TEST_F(Durability, ABurstOfRestoresWaitsForMemory) {
  const Words options = {"--max-total-memory-mb", "48"};
  start(options);
  // Together they take twice the budget.
  std::vector<Json> pages(24);
  for (Json& page : pages) {
    await([&] {
      page = rest_->solve(
          R"j({"goal":"numlist(1, 250000, _L), member(X, _L)","limit":1,"keep":true})j");
      return page.value("status", "") == "more";
    });
  }
  start(options);
  std::list<HttpClient> clients;
  for (const Json& page : pages) {
    clients.emplace_back(port()).send(http_request("POST", Rest::cursor_path(page) + "/next"));
  }
  for (HttpClient& client : clients) {
    EXPECT_THAT(json_of(client.receive()), Has(R"({"solutions":[{"bindings":{"X":2}}]})"));
  }
}

}  // namespace
}  // namespace resolvent::e2e
