// Two servers on one PostgreSQL.
#include <atomic>

#include "tests/e2e/services.hpp"
#include "tests/e2e/theories.hpp"

namespace resolvent::e2e {
namespace {

using namespace std::chrono_literals;

class Replicas : public testing::Test {
 protected:
  PostgresServer database_;
  Theories first_{{"--store", database_.url()}};
  Theories second_{{"--store", database_.url()}};
};

TEST_F(Replicas, WritesSpreadAndNoneOverwritesAnother) {
  first_.put("p(0).");
  EXPECT_EQ(second_.all("p(X)"), Json::array({0}));
  const auto write = [](Theories& replica, int from) {
    for (int each = from; each < from + 50; ++each) {
      EXPECT_EQ(replica.update(Json{{"add", {{"p", {{each}}}}}}.dump())["http"], 200);
    }
  };
  {
    const std::jthread other([&] { write(second_, 100); });
    write(first_, 200);
  }
  EXPECT_EQ(first_.all("p(X)", {{"min_version", 101}}).size(), 101U);
  EXPECT_EQ(first_.all("p(X)"), second_.all("p(X)", {{"min_version", 101}}));
  EXPECT_THAT(first_.call("POST", "/t/facts", "{}", {{"If-Match", "101"}}), Has(R"({"http":200})"));
  EXPECT_THAT(second_.call("PUT", "/t", "{}", {{"If-Match", "101"}}), Has(R"({"http":412})"));
  first_.call("DELETE", "/t");
  await([&] { return second_.all("p(X)").contains("error"); });
}

TEST_F(Replicas, AMissedNoticeHeals) {
  first_.put("p(1).");
  first_.update(R"({"add":{"p":[[2]]}})");
  EXPECT_EQ(second_.all("p(X)", {{"min_version", 2}}), Json({1, 2}));
  // The same update again, with no notice.
  ASSERT_TRUE(database_.execute(
      "INSERT INTO theory_steps SELECT name, 3, kind, root, made_ms, author, checksum, body "
      "FROM theory_steps WHERE version = 2; UPDATE theories SET version = 3"));
  await([&] { return second_.all("p(X)") == Json({1, 2, 2}); });
}

// Unlike a cursor's, a session's query cannot be run again, so only an exact restore will do.
TEST_F(Replicas, ASessionMovesWithItsVersion) {
  const auto add = [&](int first, int count) {
    Json rows = Json::array();
    for (int each = first; each < first + count; ++each) rows.push_back({each});
    first_.update(Json{{"add", {{"p", rows}}}}.dump());
  };
  first_.put("p(0).");
  add(1, 30'000);
  for (int each = 30'001; each < 30'004; ++each) add(each, 1);
  ResumingClient talk;
  talk.connect(first_.server.port());
  EXPECT_THAT(talk.ask(R"j({"op":"solve","use":"t","limit":2,
                  "goal":"retract(p(30003)), assertz(p(50000)), p(X), X > 30000"})j"),
              Has(R"([{},{"bindings":{"X":30002}},{"status":"more"}])"));
  add(40'000, 1);
  first_.put("p(other).");
  first_.server.crash();
  talk.connect(second_.server.port());
  EXPECT_THAT(talk.ask(R"({"op":"next"})"),
              Has(R"([{"bindings":{"X":50000}},{"status":"done","version":5}])"));
}

TEST_F(Replicas, WhatNeedsTheDatabaseWaitsForIt) {
  first_.put("p(1). p(2).");
  const Json page = first_.solve(R"j({"use":"t","goal":"p(X)","limit":1,"keep":true})j");
  database_.crash();
  const auto unavailable = Has(R"({"http":503,"error":{"code":"overloaded"}})");
  EXPECT_THAT(first_.update(R"({"add":{"p":[[3]]}})"), unavailable);
  EXPECT_THAT(first_.put("p(4)."), unavailable);
  EXPECT_THAT(first_.all("p(X)", {{"min_version", 2}}), unavailable);
  EXPECT_THAT(second_.next(page), unavailable);
  EXPECT_EQ(first_.all("p(X)"), Json({1, 2}));
  EXPECT_THAT(first_.call("GET", "/t"), Has(R"({"version":1})"));
  EXPECT_EQ(first_.client.call("GET", "/readyz").status, 200U);
  database_.start();
  await([&] { return first_.update("{}")["version"] == 2; });
  await([&] { return second_.next(page)["http"] != 503; });
  EXPECT_THAT(second_.next(page), Has(R"({"solutions":[{"bindings":{"X":2}}],"version":1})"));
}

TEST(SharedStore, AFullOneRefusesWritesUntilSomethingGoes) {
  const PostgresServer database;
  Theories server({"--store", database.url(), "--max-store-mb", "1"});
  const Json large = server.solve(
      R"j({"goal":"findall(R, (between(1, 200000, _), R is random(1 << 59)), _L), member(_, _L)",
           "limit":1,"keep":true})j");
  ASSERT_THAT(large, Has(R"({"status":"more"})"));
  Json refusal;
  await([&] { return (refusal = server.put("p(1)."))["http"] != 200; });
  EXPECT_THAT(refusal, Has(R"({"http":503,"error":{"message":"~--max-store-mb"}})"));
  EXPECT_THAT(server.solve("{}"), Has(R"({"status":"done"})"));
  const std::string cursor = large["cursor"];
  EXPECT_EQ(server.client.call("DELETE", "/v1/cursors/" + cursor).status, 204U);
  await([&] { return server.put("p(2).")["http"] == 200; });
  EXPECT_EQ(server.all("p(X)"), Json{2});
}

// Tries again until the answer is not a failure of the proxy, a replica or the database.
Json insist(std::uint16_t port, const std::string& method, const std::string& path,
            const std::string& body) {
  for (;; std::this_thread::sleep_for(20ms)) {
    try {
      const HttpReply reply = HttpClient(port).call(method, path, body);
      if (reply.status < 502) return json_of(reply);
    } catch (const std::exception&) {
      continue;  // the reply was cut short
    }
  }
}

TEST(Cluster, NothingIsLostOrRepeatedWhileReplicasAndTheDatabaseCrash) {
  constexpr int kFirstFacts = 40;
  PostgresServer database;
  const std::array ports = {free_port(), free_port()};
  std::array<std::optional<ServerProcess>, 2> replicas;
  const auto start = [&](std::size_t index) {
    replicas.at(index).emplace(
        Words{"--store", database.url(), "--port", std::to_string(ports.at(index))});
    if (replicas.at(index)->port() == 0) throw std::runtime_error("a replica did not start");
  };
  start(0);
  start(1);
  const Nginx proxy(ports[0], ports[1]);
  const auto post = [&](const std::string& path, const Json& body) {
    return insist(proxy.port(), "POST", path, body.dump());
  };
  const Json theory = {{"theory", ":- dynamic w/1. p(X) :- between(-" +
                                      std::to_string(kFirstFacts) + ", -1, X) ; w(X)."}};
  insist(proxy.port(), "PUT", "/v1/theories/t", theory.dump());

  std::atomic<int> acknowledged = 0;
  std::atomic<int> version = 1;
  std::atomic<int> pages = 0;
  // Removing first makes it safe to send an update again.
  const auto write = [&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(30ms)) {
      const Json row = {{"w", {{acknowledged.load()}}}};
      const Json reply = post("/v1/theories/t/facts", {{"remove", row}, {"add", row}});
      ASSERT_GT(reply.value("version", 0), version) << reply;
      version = reply["version"].get<int>();
      ++acknowledged;
    }
  };
  const auto read_all = [&] {
    const int least = acknowledged;
    Json page = post("/v1/solve", {{"use", "t"},
                                   {"min_version", version.load()},
                                   {"goal", "p(X)"},
                                   {"limit", 7},
                                   {"keep", true}});
    int next = -kFirstFacts;
    for (const Json seen = page["version"];;
         page = post(Rest::cursor_path(page) + "/next", Json::object())) {
      ++pages;
      ASSERT_EQ(page["http"], 200) << page;
      ASSERT_EQ(page["version"], seen);
      for (const Json& solution : page["solutions"]) ASSERT_EQ(solution["bindings"]["X"], next++);
      if (page["status"] != "more") break;
    }
    ASSERT_EQ(page["status"], "done");
    ASSERT_GE(next, least);
  };
  const auto read = [&](const std::stop_token& stop) {
    while (!stop.stop_requested() && !testing::Test::HasFailure()) read_all();
  };
  const auto let_work = [&] {
    const int writes = acknowledged + 3;
    const int reads = pages + 50;
    await(
        [&] { return (acknowledged >= writes && pages >= reads) || testing::Test::HasFailure(); });
  };
  {
    const std::array clients = {std::jthread(write), std::jthread(read), std::jthread(read),
                                std::jthread(read)};
    for (std::size_t round = 0; round < 4; ++round) {
      let_work();
      replicas.at(round % 2)->crash();
      let_work();
      start(round % 2);
      // nginx leaves a server that has failed alone for a second.
      std::this_thread::sleep_for(1500ms);
      if (round % 2 == 0) continue;
      database.crash();
      database.start();
    }
    let_work();
  }
  for (std::size_t index = 0; index < 2; ++index) {
    replicas.at(index)->crash();
    start(index);
  }
  read_all();
}

}  // namespace
}  // namespace resolvent::e2e
