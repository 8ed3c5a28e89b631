#include <fstream>
#include <list>

#include "tests/e2e/fixture.hpp"

namespace resolvent::e2e {
namespace {

const std::string kCounter = R"j({"goal":"between(1, 5, X)","limit":2,"keep":true})j";

// The second time, the theory comes from the cache and the query starts on an I/O thread.
TEST(Solve, EveryCaseAnswersAlikeTwice) {
  Rest rest({"--max-reply-bytes", "100000", "--max-output-bytes", "10000"});
  for (const Json& each : Json::parse(std::ifstream(RESOLVENT_E2E_FOLDER "/solve_cases.json"))) {
    const std::string request = each["send"].dump();
    EXPECT_THAT(rest.solve(request), Has(each["want"].dump())) << request;
    EXPECT_THAT(rest.solve(request), Has(each["want"].dump())) << "again: " << request;
  }
}

TEST(Solve, TheCacheTellsTheoriesApartAndMayBeTiny) {
  Rest rest({"--max-cache-mb", "1"});
  for (int round = 0; round < 1000; ++round) {
    const int value = round % 400;
    const Json request = {{"theory", ":- include(f)."},
                          {"files", {{"f", "p(" + std::to_string(value) + ")."}}},
                          {"goal", "p(X)"}};
    ASSERT_EQ(values_of(rest.solve(request.dump())), Json{value});
  }
}

TEST(Solve, ALargeBodyIsServed) {
  Rest rest;
  Json request = {{"goal", "n(99999, X)"}};
  for (int row = 0; row < 100'000; ++row) request["facts"]["n"].push_back({row, -row});
  EXPECT_EQ(values_of(rest.solve(request.dump())), Json{-99'999});
  request["odd"] = 1;
  EXPECT_THAT(rest.solve(request.dump()), Has(R"({"http":400,"error":{"message":"~odd"}})"));
}

TEST(Solve, EndlessQueriesNeitherBlockOthersNorOutliveTheirClients) {
  Rest rest({"--threads", "1", "--max-running", "8"});
  std::list<HttpClient> others;
  while (others.size() < 8) {
    others.emplace_back(rest.server.port()).send(http_request("POST", "/v1/solve", kEndless));
  }
  rest.await_readiness(false);
  const HttpReply refused = rest.client.call("POST", "/v1/solve", "{}");
  EXPECT_THAT(json_of(refused), Has(R"({"http":503,"error":{"message":"~--max-running"}})"));
  EXPECT_TRUE(refused.headers.contains("Retry-After"));
  others.pop_back();
  rest.await_readiness(true);
  EXPECT_THAT(rest.solve(R"({"theory":"fresh.","goal":"fresh"})"), Has(R"({"solutions":[{}]})"));
}

TEST(Cursors, ARetryNeitherSkipsNorRepeats) {
  Rest rest;
  const Json first = rest.solve(kCounter);
  EXPECT_EQ(values_of(first), Json({1, 2}));
  EXPECT_THAT(rest.next(first, "{bad"), Has(R"({"http":400})"));
  const Json second = rest.next(first);
  EXPECT_EQ(values_of(second), Json({3, 4}));
  EXPECT_NE(second["cursor"], first["cursor"]);
  EXPECT_EQ(rest.next(first, R"({"limit":1})"), second);
  EXPECT_EQ(rest.next(first, "{bad"), second);

  const Json last = rest.next(second);
  EXPECT_THAT(last, Has(R"({"solutions":[{"bindings":{"X":5}}],"status":"done","cursor":null})"));
  EXPECT_EQ(rest.next(second), last);
  EXPECT_THAT(rest.next(first), Has(R"({"http":410,"error":{"code":"cursor_gone"}})"));
}

TEST(Cursors, AConcurrentDuplicateGetsTheSamePage) {
  Rest rest;
  const Json first = rest.solve(R"j({"goal":"between(1, 5, X), sleep(0.05)","limit":0})j");
  EXPECT_THAT(first, Has(R"({"solutions":[],"status":"more","stats":{"inferences":0}})"));
  HttpClient other(rest.server.port());
  other.send(http_request("POST", Rest::cursor_path(first) + "/next", R"({"limit":2})"));
  const Json page = rest.next(first, R"({"limit":2})");
  EXPECT_EQ(values_of(page), Json({1, 2}));
  EXPECT_EQ(json_of(other.receive()), page);
}

TEST(Cursors, ALostConnectionLosesNoSolution) {
  Rest rest({"--max-running", "1"});
  const Json first = rest.solve(R"({"goal":"X = 1 ; repeat, fail","limit":0})");
  {
    HttpClient other(rest.server.port());
    other.send(
        http_request("POST", Rest::cursor_path(first) + "/next", R"({"timeout_ms":300000})"));
    rest.await_readiness(false);
  }
  rest.await_readiness(true);
  const Json cut_short = rest.next(first);
  ASSERT_THAT(cut_short, Has(R"({"status":"more"})"));
  const Json rest_of_it = rest.next(cut_short, R"({"timeout_ms":200})");
  EXPECT_EQ(values_of(cut_short).size() + values_of(rest_of_it).size(), 1);
}

TEST(Cursors, ATimeoutCanSuspendTheLoadAndTheSearch) {
  Rest rest;
  Json page = rest.solve(R"j({"theory":":- sleep(0.03).","on_timeout":"suspend","timeout_ms":2,
      "goal":"between(1, 3000000, X), X mod 1000000 =:= 0"})j");
  EXPECT_THAT(page, Has(R"({"status":"more"})"));
  Json all;
  while (page["status"] == "more") {
    page = rest.next(page);
    std::ranges::copy(values_of(page), std::back_inserter(all));
  }
  EXPECT_EQ(all, Json({1'000'000, 2'000'000, 3'000'000}));
}

TEST(Cursors, AFullReplyEndsEarlyAndLosesNothing) {
  Rest rest({"--max-reply-bytes", "1000"});
  HttpReply reply = rest.client.call("POST", "/v1/solve",
                                     R"j({"goal":"between(1, 200, X)","limit":999,"keep":true})j");
  int expected = 1;
  for (;;) {
    const Json page = json_of(reply);
    EXPECT_LE(reply.body.size(), 1000);
    for (const int value : values_of(page)) ASSERT_EQ(value, expected++);
    if (page["status"] != "more") break;
    reply = rest.client.call("POST", Rest::cursor_path(page) + "/next");
  }
  EXPECT_EQ(expected, 201);
}

TEST(Cursors, ReleasingOneMakesRoom) {
  Rest rest({"--max-cursors", "1"});
  const Json page = rest.solve(kCounter);
  EXPECT_THAT(rest.solve(kCounter), Has(R"({"http":503,"error":{"message":"~--max-cursors"}})"));
  EXPECT_EQ(rest.client.call("DELETE", Rest::cursor_path(page)).status, 204);
  EXPECT_THAT(rest.next(page), Has(R"({"http":410})"));
  EXPECT_THAT(rest.solve(kCounter), Has(R"({"status":"more"})"));
}

TEST(Cursors, AnIdleOneExpires) {
  Rest rest({"--cursor-idle-ms", "1"});
  const Json page = rest.solve(kCounter);
  rest.solve(R"j({"goal":"sleep(0.01)"})j");
  EXPECT_THAT(rest.next(page), Has(R"({"http":410})"));
}

TEST(Http, PathsAndMethods) {
  Rest rest({"--store", "memory", "--native", "off"});
  EXPECT_EQ(rest.client.call("GET", "/healthz").status, 200);
  EXPECT_EQ(rest.client.call("GET", "/readyz?probe").status, 200);
  EXPECT_THAT(json_of(rest.client.call("GET", "/nowhere")),
              Has(R"({"http":404,"error":{"code":"not_found"}})"));
  EXPECT_EQ(rest.client.call("GET", "/v1/solve").headers.at("Allow"), "POST");
  EXPECT_THAT(rest.solve("{\n  \"goal\" 1}"),
              Has(R"({"http":400,"error":{"details":[{"line":2,"column":10}]}})"));
  rest.client.send("NOT HTTP\r\n\r\n");
  EXPECT_EQ(rest.client.receive().status, 400);
}

TEST(Http, PipelinedRequestsAreAnsweredInOrder) {
  Rest rest;
  std::string all;
  for (int value = 0; value < 200; ++value) {
    const std::string pause = value % 50 == 0 ? "sleep(0.005), " : "";
    all += http_request("POST", "/v1/solve",
                        Json{{"goal", pause + "X = " + std::to_string(value)}}.dump());
  }
  rest.client.send(all);
  for (int value = 0; value < 200; ++value) {
    ASSERT_EQ(values_of(json_of(rest.client.receive())), Json{value});
  }
}

TEST(Http, ABodyMayComeLateInChunksOrByteByByte) {
  Rest rest;
  rest.client.send(
      http_request("POST", "/v1/solve", "", {{"Expect", "100-continue"}, {"Content-Length", "2"}}));
  EXPECT_EQ(rest.client.receive().status, 100);
  rest.client.send("{}");
  EXPECT_EQ(rest.client.receive().status, 200);

  const std::string chunked = http_request("POST", "/v1/solve", "1\r\n{\r\n1\r\n}\r\n0\r\n\r\n",
                                           {{"Transfer-Encoding", "chunked"}});
  for (const char byte : chunked) rest.client.send({byte});
  EXPECT_EQ(rest.client.receive().status, 200);
}

TEST(Http, ARefusalNamesItsLimit) {
  Rest rest({}, {"RESOLVENT_MAX_REQUEST_BYTES=1000", "RESOLVENT_MAX_CONNECTIONS=2"});
  EXPECT_THAT(rest.solve("{}" + std::string(998, ' ')), Has(R"({"http":200})"));
  HttpClient second(rest.server.port());
  EXPECT_EQ(second.call("GET", "/healthz").status, 200);
  EXPECT_THAT(HttpClient(rest.server.port()).receive().body, HasSubstr("--max-connections"));
  EXPECT_THAT(json_of(second.call("GET", "/healthz", "", {{"Long", std::string(70'000, 'x')}})),
              Has(R"({"http":413,"error":{"message":"~--max-header-bytes"}})"));
  EXPECT_THAT(rest.solve(std::string(5'000'000, ' ')),
              Has(R"({"http":413,"error":{"code":"too_large","message":"~--max-request-bytes"}})"));
}

TEST(Http, AnIdleConnectionIsClosedButABusyOneIsNot) {
  Rest rest({"--connection-idle-ms", "300"});
  EXPECT_THAT(rest.solve(R"j({"goal":"sleep(0.4)"})j"), Has(R"({"status":"done"})"));
  EXPECT_ANY_THROW(rest.client.receive());
}

TEST(Access, WithoutATokenAWebPageIsRefused) {
  const ServerProcess server;
  const std::vector<std::pair<Headers, unsigned>> cases = {
      {{{"Host", "localhost:8080"}}, 200},
      {{{"Host", "[::1]:8080"}}, 200},
      {{{"Host", "localhost:8080"}, {"Origin", "http://localhost:8080"}}, 200},
      {{{"Host", "localhost:8080"}, {"Origin", "http://localhost:3000"}}, 403},
      {{{"Origin", "https://example.test"}}, 403},
      {{{"Origin", "null"}}, 403},
      {{{"Host", "example.test"}}, 403},
      {{{"Host", "127.0.0.1.example.test"}}, 403},
  };
  for (const auto& [headers, status] : cases) {
    EXPECT_EQ(HttpClient(server.port()).call("POST", "/v1/solve", "{}", headers).status, status)
        << testing::PrintToString(headers);
  }
  EXPECT_ANY_THROW(SocketClient(server.port(), {{"Origin", "https://example.test"}}));
}

TEST(Access, ATokenIsNeededForAllButHealth) {
  const ServerProcess server({}, {"RESOLVENT_TOKEN=sesame"});
  const auto status = [&](const Headers& headers) {
    return HttpClient(server.port()).call("POST", "/v1/solve", "{}", headers).status;
  };
  EXPECT_EQ(status({}), 401);
  EXPECT_EQ(status({{"Authorization", "Bearer sesamE"}}), 401);
  EXPECT_EQ(status({{"Authorization", "bearer sesame"}, {"Host", "example.test"}}), 200);
  EXPECT_EQ(HttpClient(server.port()).call("GET", "/healthz").status, 200);

  const std::string field = "Sec-WebSocket-Protocol";
  EXPECT_ANY_THROW(SocketClient(server.port(), {{field, "resolvent, bearer.wrong"}}));
  const SocketClient named(server.port(), {{field, "resolvent, bearer.sesame"}});
  EXPECT_EQ(named.handshake().headers.at(field), "resolvent");
  EXPECT_EQ(SocketClient(server.port(), {{field, "sesame"}}).handshake().headers.at(field),
            "sesame");
}

TEST(Process, ABadOptionStopsTheStart) {
  for (const Words& options :
       {Words{"--store", "ftp://a"}, {"--threads", "0"}, {"--token", "a b"}}) {
    ServerProcess server(options);
    ASSERT_EQ(server.port(), 0) << options[0];
    EXPECT_NE(server.wait(), 0);
  }
}

TEST(Process, SigtermAnswersWhatIsRunning) {
  Rest rest({"--drain-ms", "10", "--max-running", "1"});
  rest.solve(kCounter);
  HttpClient busy(rest.server.port());
  SocketClient session(rest.server.port());
  session.receive();
  busy.send(http_request("POST", "/v1/solve", kEndless));
  rest.await_readiness(false);
  rest.server.terminate();
  EXPECT_EQ(session.receive(), "");
  EXPECT_EQ(session.close_code(), 1012);
  EXPECT_THAT(json_of(busy.receive()), Has(R"({"error":{"code":"cancelled"}})"));
  EXPECT_EQ(rest.server.wait(), 0);
}

}  // namespace
}  // namespace resolvent::e2e
