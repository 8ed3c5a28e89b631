// Sessions that outlast their connections, and move between servers.
#include "tests/e2e/durable.hpp"

namespace resolvent::e2e {
namespace {

constexpr unsigned kTakenOver = 4000;

TEST(Resuming, SendsAgainWhatWasMissedAndEvictsTheOlderConnection) {
  const ServerProcess server;
  ResumingClient first;
  first.connect(server.port());
  const Json events = first.solve("member(X, [a,b,c]), assertz(p(X))");
  ResumingClient second{.id = first.id, .sequence = 1};
  ASSERT_EQ(second.connect(server.port()), 101U);
  EXPECT_EQ(second.owed_until, 4U);
  EXPECT_EQ(second.events(), Json(events.begin() + 1, events.end()));
  EXPECT_EQ(first.socket->receive(), "");
  EXPECT_EQ(first.socket->close_code(), kTakenOver);
  EXPECT_EQ(values_of(second.solve("p(X)")), Json({"a", "b", "c"}));
}

TEST(Resuming, AQueryThatWasRunningEndsItsRequestWithMore) {
  const ServerProcess server;
  ResumingClient client;
  client.connect(server.port());
  client.socket->send(R"j({"op":"solve","goal":"X = 1 ; repeat, fail","timeout_ms":300000})j");
  client.event();
  client.connect(server.port());
  EXPECT_THAT(client.events(), Has(R"([{"event":"end","status":"more","cursor":"~"}])"));
}

TEST(Resuming, IsRefusedForWhatTheServerDoesNotHave) {
  const ServerProcess server({"--max-resume-bytes", "10000"});
  const auto status = [&](const std::string& query) {
    return ResumingClient().connect(server.port(), query);
  };
  ResumingClient client;
  client.connect(server.port());
  client.ask(R"j({"op":"solve","goal":"between(1, 1000, X)","limit":1000})j");
  const std::string resume = "?resume=" + client.id;
  EXPECT_EQ(status(resume + "&after=0"), 410U);
  EXPECT_EQ(status(resume + "&after=1002"), 410U);
  EXPECT_EQ(status(resume + "&after=x"), 400U);
  EXPECT_EQ(status("?after=1"), 400U);
  EXPECT_EQ(status("?resume=" + std::string(32, '0')), 410U);
  EXPECT_EQ(values_of(client.solve("X = 1")), Json({1}));
  client.socket->close();
  EXPECT_EQ(client.connect(server.port()), 410U);
}

TEST(Resuming, AnyReplicaServesACursorOrASession) {
  const PostgresServer database;
  std::array replicas = {Rest({"--store", database.url()}), Rest({"--store", database.url()})};
  Json page = replicas[0].solve(
      R"j({"goal":"between(0, inf, _), X is random(1 << 50)","limit":1,"keep":true})j");
  for (int round = 0; round < 10; ++round) {
    // Duplicates race on both, and the solution is random, so only one run may count.
    const std::string request = http_request("POST", Rest::cursor_path(page) + "/next");
    for (Rest& replica : replicas) replica.client.send(request);
    page = json_of(replicas[0].client.receive());
    ASSERT_EQ(page["status"], "more");
    ASSERT_EQ(json_of(replicas[1].client.receive()), page);
  }
  EXPECT_EQ(replicas[1].client.call("DELETE", Rest::cursor_path(page)).status, 204U);
  EXPECT_THAT(replicas[0].next(page), Has(kGone));

  std::array<ResumingClient, 2> clients;
  clients[0].connect(replicas[0].server.port());
  clients[0].ask(R"j({"op":"solve","goal":"between(1, inf, X), assertz(p(X))","limit":0})j");
  for (std::size_t round = 1; round <= 4; ++round) {
    ResumingClient& older = clients.at(1 - round % 2);
    ResumingClient& newer = clients.at(round % 2);
    newer.id = older.id;
    newer.sequence = older.sequence;
    ASSERT_EQ(newer.connect(replicas.at(round % 2).server.port()), 101U);
    EXPECT_EQ(older.socket->receive(), "");
    EXPECT_EQ(older.socket->close_code(), kTakenOver);
    EXPECT_EQ(values_of(newer.ask(R"({"op":"next","limit":1})")), Json({round}));
  }
  EXPECT_EQ(values_of(clients[0].solve("p(X)")), Json({1, 2, 3, 4}));
}

}  // namespace
}  // namespace resolvent::e2e
