// Limits, overload, and what an operator sees.
#include <deque>
#include <fstream>

#include "engine/machine/library.hpp"
#include "engine/solver/session.hpp"
#include "server/scheduling/memory_budget.hpp"
#include "server/server.hpp"
#include "tests/e2e/durable.hpp"
#include "tests/e2e/raw_client.hpp"

namespace resolvent::e2e {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Not;

double metric(Rest& rest, const std::string& series) {
  const std::string page = rest.client.call("GET", "/metrics").body;
  const std::size_t at = page.find('\n' + series + ' ');
  if (at == std::string::npos) throw std::runtime_error("/metrics has no series " + series);
  return std::stod(page.substr(at + series.size() + 2));
}

Json running_queries(Rest& rest, std::size_t count) {
  Json queries;
  await([&] {
    queries = json_of(rest.client.call("GET", "/v1/queries"))["queries"];
    return queries.size() == count;
  });
  return queries;
}

TEST(Limits, AnIntegerHasOnlySoManyBits) {
  Rest rest({"--max-integer-bits", "1000"});
  EXPECT_THAT(rest.solve(R"({"goal":"_ is 2 ** 990"})"), Has(R"({"status":"done"})"));
  for (const std::string goal : {"_ is 2 ** 1010", "_ is 1 << 1010", "X is 2 ** 600, _ is X * X"}) {
    EXPECT_THAT(rest.solve(Json{{"goal", goal}}.dump()).dump(), HasSubstr("at most 1000 bits"));
  }
  EXPECT_THAT(
      rest.solve(Json{{"goal", "X = " + std::string(400, '9')}}.dump()),
      Has(R"({"http":400,"error":{"code":"syntax_error","message":"~at most 1000 bits"}})"));
  EXPECT_THAT(
      rest.solve(
          R"j({"goal":"_X is 1 << 999, A is _X mod 7, B is (_X - 1) mod 2, C is powm(2, 3, _X)"})j"),
      Has(R"({"solutions":[{"bindings":{"A":1,"B":1,"C":8}}]})"));
  EXPECT_THAT(rest.solve(R"({"goal":"X is 1 << 999, _ is X + X"})").dump(),
              HasSubstr("at most 1000 bits"));
  EXPECT_THAT(Rest({"--max-integer-bits", "20000000"}).solve(R"({"goal":"_ is 1 << 19000000"})"),
              Has(R"({"status":"done"})"));
}

TEST(Limits, AFullStoreRefusesWritesAndNamesItsLimit) {
  const Scratch folder;
  Rest rest({"--store", folder / "store.db", "--max-store-mb", "1", "--save-after-ms", "0"});
  const auto keep = [&](const std::string& goal) {
    return rest.solve(
        Json{{"goal", goal + ", repeat, nonvar(_L)"}, {"limit", 1}, {"keep", true}}.dump());
  };
  EXPECT_THAT(keep("findall(R, (between(1, 200000, _), R is random(1 << 59)), _L)"),
              Has(R"({"http":503,"error":{"message":"~--max-store-mb"}})"));
  EXPECT_THAT(keep("_L = small"), Has(R"({"status":"more"})"));
}

TEST(Budget, TheDefaultLeavesRoomForWhatItDoesNotCount) {
  for (const auto& [usable_mb, budget_mb] :
       {std::pair{128U, 64U}, {256, 128}, {384, 256}, {512, 384}, {4096, 3072}}) {
    EXPECT_EQ(server::get_default_budget_mb(usable_mb * protocol::kMebibyte), budget_mb);
  }
}

TEST(Budget, IdleQueriesLeaveMemoryToMakeRoom) {
  const Scratch folder;
  Rest rest({"--store", folder / "store.db", "--max-total-memory-mb", "24"});
  const std::string large =
      R"j({"goal":"numlist(1, 100000, _L), member(X, _L)","limit":1,"keep":true})j";
  std::vector<Json> pages(18);
  for (Json& page : pages) await([&] { return (page = rest.solve(large))["status"] == "more"; });
  for (const Json& page : pages) {
    Json next;
    await([&] {
      return metric(rest, "resolvent_memory_used_bytes") < 14e6 &&
             (next = rest.next(page))["http"] != 503;
    });
    EXPECT_EQ(values_of(next), Json{2});
  }
}

TEST(Budget, BodiesCountAsTheyComeAndThenNewWorkIsRefused) {
  Rest rest({"--max-total-memory-mb", "8"});
  const auto announce = [&](int size) {
    return http_request("POST", "/v1/solve", "", {{"Content-Length", std::to_string(size)}});
  };
  const auto reply_to = [&](const std::string& bytes) {
    HttpClient client(rest.server.port());
    client.send(bytes);
    return json_of(client.receive());
  };
  EXPECT_THAT(reply_to(announce(9'000'000)),
              Has(R"({"http":413,"error":{"message":"~--max-total-memory-mb"}})"));
  {
    HttpClient holder(rest.server.port());
    holder.send(announce(6'000'001) + std::string(6'000'000, ' '));
    await([&] { return metric(rest, "resolvent_memory_used_bytes") > 6e6; });
    EXPECT_THAT(reply_to(announce(3'000'000)),
                Has(R"({"http":503,"error":{"message":"~--max-total-memory-mb"}})"));
    EXPECT_THAT(rest.solve(R"j({"goal":"numlist(1, 300000, L), ground(L)"})j"),
                Has(R"({"error":{"code":"memory_limit","message":"~--max-total-memory-mb"}})"));
  }
  await([&] { return metric(rest, "resolvent_memory_used_bytes") < 1e6; });
  EXPECT_THAT(rest.solve("{}" + std::string(2'000'000, ' ')), Has(R"({"status":"done"})"));
  EXPECT_THAT(rest.solve("{}" + std::string(3'000'000, ' ')),
              Has(R"({"http":413,"error":{"message":"~--max-total-memory-mb"}})"));
}

TEST(Budget, AMalformedRequestTakesLittleMoreThanItsText) {
  Rest rest;
  EXPECT_THAT(rest.solve(std::string(8'000'000, '\n') + "x"),
              Has(R"({"http":400,"error":{"details":[{"line":8000001,"column":1}]}})"));
  std::ifstream status("/proc/" + std::to_string(rest.server.pid()) + "/status");
  std::string word;
  while (status >> word && word != "VmHWM:") continue;
  std::size_t peak_kb = SIZE_MAX;
  status >> peak_kb;
  EXPECT_LT(peak_kb, 100'000);
}

TEST(Budget, ARequestCountsForWhatItHoldsOnceItIsRead) {
  Rest rest;
  Json request = {{"goal", "sleep(100)"}, {"timeout_ms", 200'000}};
  for (int file = 0; file < 50'000; ++file) request["files"][std::to_string(file)] = "";
  HttpClient sleeper(rest.server.port());
  sleeper.send(http_request("POST", "/v1/solve", request.dump()));
  await([&] { return metric(rest, "resolvent_cache_theories") == 1; });
  EXPECT_GT(metric(rest, "resolvent_memory_used_bytes"), 20.0 * request.dump().size());
}

TEST(SlowPeers, AReplyThatIsNotReadIsCountedAndThenDropped) {
  Rest rest({"--max-stall-ms", "200", "--max-reply-bytes", "99000000"});
  RawClient reader(rest.server.port());
  reader.send(http_request(
      "POST", "/v1/solve",
      R"j({"goal":"format(atom(X), '~*c', [100000, 0'x]), between(1, 500, _)","limit":999,"timeout_ms":100000})j"));
  EXPECT_THAT(reader.receive("\r\n"), HasSubstr("200 OK"));
  await([&] { return metric(rest, "resolvent_connections") == 1; });
  await([&] { return metric(rest, "resolvent_memory_used_bytes") < 1e6; });
  EXPECT_LT(reader.receive().size(), 50'000'000);
}

TEST(Overload, ALongQueueIsShedAndRecoveryIsAtOnce) {
  Rest rest({"--threads", "1", "--max-queue-ms", "20"});
  std::deque<HttpClient> crowd;
  HttpReply reply;
  await([&] {
    for (int more = 0; more < 10; ++more) {
      crowd.emplace_back(rest.server.port()).send(http_request("POST", "/v1/solve", kEndless));
    }
    return (reply = rest.client.call("POST", "/v1/solve", "{}")).status != 200;
  });
  EXPECT_THAT(json_of(reply), Has(R"({"http":503,"error":{"message":"~--max-queue-ms"}})"));
  EXPECT_EQ(reply.headers["Retry-After"], "1");
  EXPECT_GT(crowd.size(), 64);
  EXPECT_EQ(rest.client.call("GET", "/readyz").status, 200);
  // The crowd goes on, but small queries get past it.
  await([&] { return rest.solve("{}")["http"] == 200; });
  crowd.clear();
  await([&] { return metric(rest, R"(resolvent_tasks{state="queued"})") == 0; });
  EXPECT_THAT(rest.solve("{}"), Has(R"({"status":"done"})"));
}

TEST(Scheduling, ALongPrimitiveStallsNoOtherConnection) {
  std::atomic<int> entered = 0;
  std::atomic<int> released = 0;
  const auto library = std::make_shared<Library>("test");
  library->deterministic({"block", 0}, ": Returns when the test says so.", [&](Request&) {
    const int turn = ++entered;
    await([&] { return released >= turn; });
    return Outcome::Yes;
  });
  Session session(Program::built_in());
  session.load_library(library);
  const server::Server server(std::move(session).freeze(),
                              {.port = 0, .threads = 1, .io_threads = 1, .log_level = "error"});
  alarm(120);
  HttpClient pager(server.port());
  HttpClient other(server.port());
  Json page = json_of(pager.call(
      "POST", "/v1/solve",
      R"j({"goal":"between(1, inf, X), (X mod 3 =:= 0 -> block ; true)","limit":1,"keep":true})j"));
  for (int value = 2; value <= 12; ++value) {
    pager.send(http_request("POST", Rest::cursor_path(page) + "/next"));
    if (value % 3 == 0) {
      await([&] { return entered == value / 3; });
      EXPECT_EQ(other.call("GET", "/healthz").status, 200);
      ++released;
    }
    page = json_of(pager.receive());
    EXPECT_EQ(values_of(page), Json{value});
  }
  pager.send(http_request("POST", "/v1/solve", R"({"goal":"block"})"));
  await([&] { return entered == 5; });
  EXPECT_EQ(other.call("GET", "/healthz").status, 200);
  ++released;
  EXPECT_THAT(json_of(pager.receive()), Has(R"({"status":"done"})"));
  EXPECT_EQ(entered, 5) << "no call of the primitive is repeated";
}

TEST(Scheduling, AnIdleServerDoesNotSpin) {
  Rest rest;
  rest.solve(R"j({"goal":"sleep(0.01)"})j");
  const double cpu_seconds = metric(rest, "process_cpu_seconds_total");
  std::this_thread::sleep_for(1s);
  // A spinning thread would take most of that second.
  EXPECT_LT(metric(rest, "process_cpu_seconds_total") - cpu_seconds, 0.1);
}

TEST(Scheduling, ReadingALargeRequestHoldsNoWorker) {
  Rest rest;
  std::string body = R"j({"goal":"sleep(99), _L = _","timeout_ms":200000,"bindings":{"_L":[0)j";
  while (body.size() < 8'000'000) body += ",0";
  // Parsing is soon over, so one attempt may miss it. Until then the timeout is unknown.
  Json query;
  for (int attempt = 0; attempt < 20 && (query.is_null() || query.contains("timeout_ms"));
       ++attempt) {
    running_queries(rest, 0);
    HttpClient sender(rest.server.port());
    sender.send(http_request("POST", "/v1/solve", body + "]}}"));
    await([&] { return (query = running_queries(rest, 1)[0])["state"] == "waiting"; });
  }
  EXPECT_THAT(query, Has(R"({"state":"waiting","timeout_ms":null})"));
}

TEST(Scheduling, ABallTooLargeForAnIoThreadStillComesWhole) {
  Rest rest;
  const std::string request = R"j({"goal":"tree(16, _T), throw(_T)",
      "theory":"tree(0, a) :- !. tree(N, [T, T]) :- M is N - 1, tree(M, T)."})j";
  const Json on_the_pool = rest.solve(request)["error"]["term"];
  EXPECT_EQ(on_the_pool.size(), 2U);
  EXPECT_TRUE(rest.solve(request)["error"]["term"] == on_the_pool);
}

TEST(Queries, AnOperatorListsAndCancelsThem) {
  Rest rest;
  HttpClient busy(rest.server.port());
  busy.send(
      http_request("POST", "/v1/solve",
                   R"({"goal":"repeat, K = 1","bindings":{"K":"private"},"timeout_ms":300000})"));
  running_queries(rest, 1);
  ResumingClient talk;
  talk.connect(rest.server.port());
  talk.socket->send(R"j({"op":"solve","goal":"sleep(200)","timeout_ms":250000})j");
  const Json queries = running_queries(rest, 2);
  EXPECT_THAT(queries, Has(R"j([{"transport":"rest","goal":"repeat, K = 1","timeout_ms":300000},
                                {"transport":"session","goal":"sleep(200)"}])j"));
  EXPECT_THAT(queries.dump(), AllOf(Not(HasSubstr("private")), Not(HasSubstr(talk.id))));

  const auto cancel = [&](const Json& query) {
    return rest.client.call("DELETE", "/v1/queries/" + query["id"].get<std::string>()).status;
  };
  EXPECT_EQ(cancel(queries[1]), 204);
  EXPECT_THAT(talk.events(), Has(R"([{"status":"halt","error":{"code":"cancelled"}}])"));
  EXPECT_EQ(values_of(talk.solve("X = 1")), Json{1});
  EXPECT_EQ(cancel(queries[0]), 204);
  const HttpReply reply = busy.receive();
  EXPECT_THAT(json_of(reply), Has(R"({"error":{"code":"cancelled"}})"));
  EXPECT_EQ(queries[0]["id"], reply.headers.at("X-Request-Id"));
  running_queries(rest, 0);
  EXPECT_EQ(cancel(queries[0]), 404);
}

TEST(Metrics, CountWhatHappened) {
  Rest rest({"--max-total-memory-mb", "100"});
  const std::string query = R"j({"theory":"p(1). p(2).","goal":"p(X)"})j";
  for (const std::string& body :
       {query, query, std::string("{"), std::string(R"j({"goal":"throw(up)"})j"),
        std::string(R"({"goal":"repeat, fail","timeout_ms":30})"),
        std::string(R"({"goal":"repeat","limit":1,"keep":true})")}) {
    rest.solve(body);
  }
  const std::vector<std::pair<std::string, double>> expected = {
      {R"(resolvent_http_requests_total{endpoint="solve",status="200"})", 5},
      {R"(resolvent_http_requests_total{endpoint="solve",status="400"})", 1},
      {R"(resolvent_http_request_duration_seconds_bucket{endpoint="solve",le="+Inf"})", 6},
      {R"(resolvent_queries_total{transport="rest",outcome="done"})", 2},
      {R"(resolvent_queries_total{transport="rest",outcome="more"})", 1},
      {R"(resolvent_queries_total{transport="rest",outcome="exception"})", 1},
      {R"(resolvent_queries_total{transport="rest",outcome="timeout"})", 1},
      {R"(resolvent_query_duration_seconds_count{transport="rest"})", 5},
      {"resolvent_solutions_total", 5},
      {"resolvent_cursors", 1},
      {"resolvent_connections", 1},
      {"resolvent_cache_theories", 1},
      {"resolvent_cache_hits_total", 1},
      {"resolvent_cache_misses_total", 1},
      {"resolvent_memory_limit_bytes", 100 << 20},
      {"resolvent_store_up", 1},
  };
  for (const auto& [series, value] : expected) EXPECT_EQ(metric(rest, series), value) << series;
  EXPECT_GE(metric(rest, R"(resolvent_query_duration_seconds_sum{transport="rest"})"), 0.03);
  EXPECT_GT(metric(rest, "resolvent_store_bytes"), 0);
  EXPECT_THAT(rest.client.call("GET", "/metrics").headers["Content-Type"], HasSubstr("text/plain"));
}

TEST(Log, IsJsonWithRequestIdsAndNothingPrivate) {
  const Headers headers = {{"Authorization", "Bearer private1"}, {"X-Request-Id", "private2"}};
  std::string id;
  std::string cursor;
  std::string session;
  testing::internal::CaptureStderr();
  {
    const server::Server server(Program::built_in(),
                                {.port = 0, .token = "private1", .log_level = "debug"});
    HttpClient client(server.port());
    const HttpReply reply = client.call(
        "POST", "/v1/solve", R"j({"goal":"X = private3 ; throw(private4)","limit":1,"keep":true})j",
        headers);
    id = reply.headers.at("X-Request-Id");
    cursor = json_of(reply)["cursor"];
    client.call("POST", "/v1/cursors/" + cursor + "/next", "", headers);
    client.call("POST", "/v1/solve", R"({"theory":"private5 private6"})", headers);
    client.call("PUT", "/v1/theories/private7", R"({"theory":":- private8."})", headers);
    client.call("private9", "/private10?private11", "", headers);
    session = Json::parse(SocketClient(server.port(), headers).receive())["session"];
  }
  const std::string log = testing::internal::GetCapturedStderr();
  EXPECT_THAT(log,
              AllOf(Not(HasSubstr("private")), Not(HasSubstr(cursor)), Not(HasSubstr(session))));
  Json with_id = Json::array();
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const Json entry = Json::parse(line);
    EXPECT_THAT(entry, Has(R"({"time":"~Z","level":"~","message":"~"})"));
    if (entry.value("request_id", "") == id) with_id.push_back(entry);
  }
  EXPECT_THAT(with_id, Has(R"([{"message":"query","outcome":"more","solutions":1},
                               {"message":"request","method":"POST","endpoint":"solve","status":200}])"));
}

}  // namespace
}  // namespace resolvent::e2e
