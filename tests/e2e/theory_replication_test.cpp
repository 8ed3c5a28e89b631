// Stored theories on two replicas, under races and network faults.
#include "tests/e2e/postgres_proxy.hpp"
#include "tests/e2e/theories.hpp"

namespace resolvent::e2e {
namespace {

class TheoryReplication : public testing::Test {
 protected:
  PostgresServer database_;
  PostgresProxy proxy_{database_};
  Theories proxied_{{"--store", proxy_.get_url(), "--max-staleness-ms", "1500"}};
  Theories direct_{{"--store", database_.url()}};
};

TEST_F(TheoryReplication, LostCommitReplyIsResolvedIfTheDatabaseIsReachable) {
  proxied_.put("p(0).");
  proxy_.drop_commit_reply("marked", false);
  EXPECT_THAT(proxied_.update(R"({"add":{"p":[["marked"]]}})"), Has(R"({"version":2,"added":1})"));
  EXPECT_EQ(proxy_.dropped_reply_count, 1);
  EXPECT_EQ(proxied_.all("p(X)"), Json({0, "marked"}));
}

TEST_F(TheoryReplication, UnknownCommitIsReportedAndItsKeyMakesRetriesSafe) {
  const auto add_row = [](Theories& replica) {
    return replica.call("POST", "/t/facts", R"({"add":{"p":[["marked"]]}})",
                        {{"Idempotency-Key", "first"}});
  };
  proxied_.put("p(0).");
  proxy_.drop_commit_reply("marked", true);
  EXPECT_THAT(add_row(proxied_), Has(R"({"http":503,"error":{"code":"commit_unknown"}})"));
  EXPECT_THAT(proxied_.update(R"({"add":{"p":[[1]]}})"), Has(R"({"error":{"code":"overloaded"}})"));
  const auto is_first_reply = Has(R"({"http":200,"version":2,"added":1})");
  EXPECT_THAT(add_row(direct_), is_first_reply);
  proxy_.is_disconnected = false;
  Json reply;
  await([&] { return (reply = add_row(proxied_))["http"] != 503; });
  EXPECT_THAT(reply, is_first_reply);
  EXPECT_EQ(proxied_.all("p(X)"), Json({0, "marked"}));
}

TEST_F(TheoryReplication, PartitionedReplicaStopsServingStoredTheories) {
  proxied_.put("may(eve).");
  proxy_.is_stalled = true;
  direct_.update(R"({"remove":{"may":[["eve"]]}})");
  await([&] { return proxied_.all("may(X)") != Json({"eve"}); });
  const auto is_stale = Has(R"({"http":503,"error":{"message":"~--max-staleness-ms"}})");
  EXPECT_THAT(proxied_.all("may(X)"), is_stale);
  EXPECT_THAT(proxied_.all("may(X)", {{"version", 1}}), is_stale);
  EXPECT_THAT(proxied_.solve(R"({"goal":"true"})"), Has(R"({"http":200})"));
  proxy_.is_stalled = false;
  await([&] { return proxied_.all("may(X)").is_array(); });
  EXPECT_EQ(proxied_.all("may(X)"), Json::array());
}

TEST_F(TheoryReplication, PutsCompleteDuringUpdatesAndLoseNoRow) {
  const std::string source = ":- forall(between(1, 2000, N), assertz(n(N))). q(X) :- p(X).";
  direct_.put(source);
  Json expected = Json::array();
  {
    const std::jthread updater([&](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        expected.push_back(expected.size());
        ASSERT_EQ(direct_.update(Json{{"add", {{"p", {{expected.back()}}}}}}.dump())["http"], 200);
      }
    });
    for (int put_count = 0; put_count < 4; ++put_count) {
      EXPECT_THAT(proxied_.put(source), Has(R"({"http":200,"added":0,"removed":0})"));
    }
  }
  EXPECT_EQ(direct_.all("q(X)", {{"min_version", expected.size() + 5}}), expected);
}

TEST_F(TheoryReplication, ConcurrentRepeatsCommitOnce) {
  direct_.put(":- dynamic p/1.");
  const auto add_rows = [](Theories& replica) {
    for (int row = 0; row < 30; ++row) {
      const Json reply = replica.call("POST", "/t/facts", Json{{"add", {{"p", {{row}}}}}}.dump(),
                                      {{"Idempotency-Key", std::to_string(row)}});
      EXPECT_EQ(reply["version"], row + 2) << reply;
    }
  };
  {
    const std::jthread other_client([&] { add_rows(proxied_); });
    add_rows(direct_);
  }
  EXPECT_EQ(direct_.all("p(X)").size(), 30U);
}

}  // namespace
}  // namespace resolvent::e2e
