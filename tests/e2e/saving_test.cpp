// Cursors and sessions on their way into the store and back.
#include <atomic>
#include <fstream>
#include <random>

#include "engine/solver/session.hpp"
#include "server/server.hpp"
#include "tests/e2e/durable.hpp"

namespace resolvent::e2e {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

const Words kOnlyAtTheEnd = {"--save-after-ms", "600000", "--evict-after-ms", "600000"};
const std::string kCounting = R"j({"goal":"between(1, inf, X)","limit":1,"keep":true})j";

using Saving = OnAFile;

TEST_F(Saving, SigtermSavesCursorsAndTheirPages) {
  start(kOnlyAtTheEnd);
  const Json first = rest_->solve(R"j({"theory":"p(X) :- member(X, [a,b,c]), q(X).","goal":"p(X)",
    "facts":{"q":[["a"],["b"],["c"]]},"limit":1,"keep":true})j");
  const Json second = rest_->next(first);
  const Json released = rest_->solve(kCounting);
  start(kOnlyAtTheEnd);
  EXPECT_EQ(rest_->client.call("DELETE", Rest::cursor_path(released)).status, 204U);
  EXPECT_EQ(rest_->next(first), second);
  const Json last = rest_->next(second, R"({"limit":9})");
  EXPECT_THAT(last, Has(R"({"solutions":[{"bindings":{"X":"c"}}],"status":"done"})"));
  start();
  EXPECT_EQ(rest_->next(second), last);
  EXPECT_THAT(rest_->next(first), Has(kGone));
  EXPECT_THAT(rest_->next(released), Has(kGone));
}

TEST_F(Saving, SigtermSavesASessionInTheMiddleOfARequest) {
  start({"--drain-ms", "0"});
  talk_.connect(port());
  talk_.ask(R"j({"op":"consult","theory":":- op(200, xfy, and). p(1 and 2). p(3 and 4)."})j");
  const Json open = talk_.ask(R"j({"op":"solve","goal":"p(X and _)","limit":1})j").back();
  talk_.socket->send(
      R"j({"id":7,"op":"solve","goal":"member(X, [a,b]), (X = b -> sleep(1) ; true)"})j");
  EXPECT_THAT(talk_.event(), Has(R"({"bindings":{"X":"a"}})"));
  start();
  ASSERT_EQ(talk_.connect(port()), 101U);
  EXPECT_THAT(talk_.events(), Has(R"([{"id":7,"event":"end","status":"more"}])"));
  EXPECT_EQ(values_of(talk_.ask(R"({"op":"next"})")), Json({"b"}));
  EXPECT_EQ(values_of(talk_.ask(Json{{"op", "next"}, {"cursor", open["cursor"]}}.dump())),
            Json({3}));
  EXPECT_EQ(values_of(talk_.solve("p(_ and X)")), Json({2, 4}));
}

TEST_F(Saving, ALoadThatTheServerDoesNotOutliveIsUndone) {
  for (const bool is_killed : {false, true}) {
    start({"--drain-ms", "0", "--save-after-ms", is_killed ? "0" : "1000"});
    ResumingClient client;
    client.connect(port());
    client.solve("assertz(p(1))");
    client.socket->send(R"({"op":"consult","timeout_ms":300000,
      "theory":":- assertz(p(2)), write(begun), repeat, fail."})");
    EXPECT_THAT(client.event(), Has(R"({"text":"begun"})"));
    if (is_killed) crash();
    start();
    ASSERT_EQ(client.connect(port()), 101U);
    EXPECT_EQ(client.events().back()["error"]["code"], is_killed ? "overloaded" : "cancelled");
    EXPECT_EQ(values_of(client.solve("p(X)")), Json({1}));
  }
}

TEST_F(Saving, WhatLiesIdleIsSavedWithoutBeingAsked) {
  start({"--save-after-ms", "10"});
  const Json page = rest_->solve(kCounting);
  talk_.connect(port());
  talk_.solve("assertz(p(1))");
  // A copy of the files is what a crash at this moment would leave.
  Json next_page;
  Json values;
  await([&] {
    const Scratch copy;
    for (const std::string suffix : {"", "-wal"}) fs::copy(file_ + suffix, copy / "copy" + suffix);
    Rest other({"--store", copy / "copy"});
    ResumingClient resumed{.id = talk_.id, .sequence = talk_.sequence};
    next_page = other.next(page);
    if (next_page["http"] != 200 || resumed.connect(other.server.port()) != 101) return false;
    values = values_of(resumed.solve("p(X)"));
    return true;
  });
  EXPECT_EQ(values_of(next_page), Json({2}));
  EXPECT_EQ(values, Json({1}));
}

// Each solution is counted in the database, and some take long enough to be saved in mid-request.
const std::string kEffects =
    ":- dynamic count/1. count(0). tick(X, M) :- between(1, inf, X), retract(count(N)), M is N + 1,"
    " assertz(count(M)), format('~d;', [X]), (X mod 5 =:= 0 -> sleep(0.002) ; true).";

struct Tally {
  void add(const Json& solution) {
    ++count;
    ASSERT_EQ(solution["bindings"], Json({{"X", count}, {"M", count}}));
    wanted_output += std::to_string(count) + ";";
  }

  int count = 0;
  std::string output;
  std::string wanted_output;
};

TEST_F(Saving, EverySolutionComesOnceThroughAHundredKills) {
  const Words options;
  start(options);
  Json query = {{"theory", kEffects}, {"goal", "tick(X, M)"}, {"limit", 0}};
  Json page = rest_->solve(query.dump());
  query["op"] = "solve";
  talk_.connect(port());
  talk_.ask(query.dump());
  Tally paged;
  Tally streamed;
  const auto turn_page = [&] {
    page = rest_->next(page, Json{{"limit", 1 + paged.count % 4}}.dump());
    ASSERT_EQ(page["status"], "more") << page;
    for (const Json& solution : page["solutions"]) paged.add(solution);
    paged.output += page["output"];
  };
  const auto take_request = [&] {
    if (talk_.sequence >= talk_.owed_until) {
      talk_.socket->send(Json{{"op", "next"}, {"limit", 1 + streamed.count % 7}}.dump());
    }
    Json event;
    while ((event = talk_.event())["event"] != "end") {
      ASSERT_NE(event["event"], "error") << event;
      if (event["event"] == "solution") streamed.add(event);
      streamed.output += event.value("text", "");
    }
    ASSERT_EQ(event["status"], "more") << event;
  };
  std::mt19937 random(1);
  for (int kill = 0; kill < 100 && !HasFailure(); ++kill) {
    std::atomic<bool> is_killed = false;
    std::atomic<int> replies = 0;
    const auto keep_on = [&](const std::function<void()>& step) {
      try {
        for (bool first = true; !HasFailure(); first = false) {
          step();
          replies += first ? 1 : 0;
        }
      } catch (const std::exception& failure) {
        EXPECT_TRUE(is_killed) << failure.what();
      }
    };
    {
      const std::array clients = {std::jthread(keep_on, turn_page),
                                  std::jthread(keep_on, take_request)};
      // Some kills come while the server restores, and others once both clients are under way.
      if (kill % 2 == 0) await([&] { return replies == 2 || HasFailure(); });
      std::this_thread::sleep_for(std::chrono::microseconds(random() % 15'000));
      is_killed = true;
      crash();
    }
    start(options);
    ASSERT_EQ(talk_.connect(port()), 101U);
  }
  while (talk_.sequence < talk_.owed_until) take_request();
  take_request();
  turn_page();
  for (const Tally& tally : {paged, streamed}) {
    EXPECT_GT(tally.count, 40);
    EXPECT_EQ(tally.output, tally.wanted_output);
  }
  EXPECT_EQ(values_of(talk_.solve("count(X)")), Json({streamed.count}));
}

TEST_F(Saving, RestoredQueriesGiveWhatLiveOnesGive) {
  Rest live;
  start(kThroughTheStore);
  const auto all_pages = [](Rest& rest, const Json& request) {
    Json pages = Json::array();
    for (Json page = rest.solve(request.dump());; page = rest.next(page, R"({"limit":1})")) {
      pages.push_back(page);
      pages.back().erase("cursor");
      pages.back().erase("stats");
      if (!page.contains("cursor")) return pages;
    }
  };
  for (Json request : Json::parse(R"j([
      {"goal":"p(X), write(X), X > 2 -> throw(X) ; p(X)"},
      {"goal":"setup_call_cleanup(true, p(X), write(bye))","terms":"text"},
      {"goal":"p(_), read(X)","input":"a. b. c."},
      {"goal":"retract(f(X)), assertz(g(X))","facts":{"f":[[1],[2]]},"effects":true},
      {"goal":"p(X), dif(Y, X), Z is X ** 80","bindings":{"Y":{"var":"V"}}},
      {"goal":"p(X), p(Y), X < Y","engine":"concurrent"},
      {"goal":"p(X), (X = 2 -> throw(two) ; true)","engine":"concurrent","on_error":"continue"},
      {"goal":"p(X), X > 0","trace":50,"explain":true},
      {"goal":"t(X)","theory":":- table t/1. t(1). t(X) :- t(Y), Y < 3, X is Y + 1."},
      {"goal":"p(X), nb_getval(k, Y)","theory":":- nb_setval(k, 5), assertz(p(1)), assertz(p(2))."}
      ])j")) {
    request.emplace("theory", "p(1). p(2). p(3).");
    request["limit"] = 0;
    const Json pages = all_pages(live, request);
    EXPECT_GE(pages.size(), 2U) << pages;
    EXPECT_EQ(all_pages(*rest_, request), pages) << request;
  }
  const Json page = rest_->solve(kCounting);
  EXPECT_THAT(json_of(rest_->client.call("GET", Rest::cursor_path(page))),
              Has(R"({"state":"End","choice_point_count":1})"));
  EXPECT_EQ(values_of(rest_->next(page)), Json({2}));
}

TEST_F(Saving, ACallThatWaitedIsAskedAgain) {
  start(kThroughTheStore);
  talk_.connect(port());
  talk_.ask(R"({"op":"provide","name":"age","arity":1})");
  talk_.socket->send(R"j({"op":"solve","goal":"age(X)"})j");
  EXPECT_THAT(talk_.event(), Has(R"({"event":"call","call":1})"));
  crash();
  start(kThroughTheStore);
  talk_.connect(port());
  EXPECT_THAT(talk_.events(), Has(R"([{"status":"more"}])"));
  talk_.socket->send(R"({"op":"next"})");
  EXPECT_THAT(talk_.event(), Has(R"({"event":"call","call":2})"));
  talk_.socket->send(R"({"op":"reply","call":1,"solutions":[[6]]})");
  EXPECT_EQ(values_of(talk_.ask(R"({"op":"reply","call":2,"solutions":[[7]]})")), Json({7}));
}

TEST_F(Saving, OpenQueriesKeepTheirVersionOfAStoredTheory) {
  start();
  rest_->put("p(1). p(2).");
  const Json page = rest_->solve(R"j({"use":"t","goal":"p(X)","limit":1,"keep":true})j");
  talk_.connect(port());
  talk_.ask(R"j({"op":"solve","use":"t","goal":"p(X)","limit":1})j");
  rest_->put("p(3).");
  start();
  talk_.connect(port());
  EXPECT_THAT(rest_->next(page), Has(R"({"solutions":[{"bindings":{"X":2}}],"version":1})"));
  EXPECT_EQ(values_of(talk_.solve("p(X)")), Json({3}));
  crash();
  start();
  talk_.connect(port());
  EXPECT_EQ(values_of(talk_.ask(R"({"op":"next"})")), Json({2}));
}

TEST_F(Saving, ASmallChangeToALargeSessionWritesLittle) {
  start({"--save-after-ms", "0"});
  const auto bytes_written = [&] {
    std::ifstream counters("/proc/" + std::to_string(rest_->server.pid()) + "/io");
    std::string name;
    std::size_t count = 0;
    while (counters >> name >> count && name != "wchar:") continue;
    return count;
  };
  talk_.connect(port());
  const std::size_t at_first = bytes_written();
  talk_.solve("forall(between(1, 50000, N), (M is N ** 9, assertz(p(N, M))))");
  const std::size_t when_full = bytes_written();
  talk_.solve("assertz(p(0, 0)), retract(p(20000, _))");
  EXPECT_LT(bytes_written() - when_full, (when_full - at_first) / 5);
  crash();
  start();
  talk_.connect(port());
  EXPECT_EQ(values_of(talk_.solve("aggregate_all(sum(N), p(N, _), X)")), Json({1'250'005'000}));
}

TEST_F(Saving, IdleStatesMakeRoomWhenMemoryIsShort) {
  start({"--max-total-memory-mb", "32", "--save-after-ms", "600000", "--evict-after-ms", "600000"});
  const auto insist = [](const std::function<Json()>& request) {
    Json page;
    await([&] { return (page = request()).value("status", "") == "more"; });
    return page;
  };
  // Together they hold twice the limit.
  std::vector<Json> pages(32);
  for (Json& page : pages) {
    page = insist([&] {
      return rest_->solve(
          R"j({"goal":"numlist(1, 100000, _L), member(X, _L)","limit":1,"keep":true})j");
    });
  }
  for (const Json& page : pages) {
    Json next;
    await([&] { return (next = rest_->next(page))["http"] != 503; });
    EXPECT_THAT(next, Has(R"({"solutions":[{"bindings":{"X":2}}]})"));
  }
}

TEST_F(Saving, WhatIsSavedStillExpires) {
  const Words options = {"--cursor-idle-ms", "200"};
  start(options);
  const Json page = rest_->solve(kCounting);
  talk_.connect(port());
  start(options);
  std::this_thread::sleep_for(300ms);
  EXPECT_THAT(rest_->next(page), Has(kGone));
  EXPECT_EQ(talk_.connect(port()), 410U);
}

TEST_F(Saving, UnderAnotherEngineACursorIsReplayedAndASessionKeepsItsData) {
  const auto paged = [&](const std::string& goal) {
    const Json request = {
        {"theory", "p(1). p(2). p(3). p(4)."}, {"goal", goal}, {"limit", 1}, {"keep", true}};
    return rest_->next(rest_->solve(request.dump()));
  };
  start();
  const Json steady = paged("p(X), write(X)");
  const Json fickle = paged("p(X), get_time(T)");
  talk_.connect(port());
  talk_.ask(R"j({"op":"solve","goal":"assertz(q(1)), repeat","limit":1})j");
  rest_.reset();

  const server::Server other(
      Program::built_in(),
      {.port = 0, .store = file_, .fingerprint = "another", .log_level = "error"});
  HttpClient client(other.port());
  const auto next = [&](const Json& page) {
    return json_of(client.call("POST", Rest::cursor_path(page) + "/next"));
  };
  const Json third = next(steady);
  EXPECT_THAT(third, Has(R"({"solutions":[{"bindings":{"X":3}}],"output":"3"})"));
  EXPECT_THAT(next(third), Has(R"({"solutions":[{"bindings":{"X":4}}],"output":"4"})"));
  EXPECT_THAT(next(fickle), Has(kGone));
  ASSERT_EQ(talk_.connect(other.port()), 101U);
  EXPECT_THAT(talk_.ask(R"({"op":"next"})"), Has(R"([{"error":{"code":"cursor_gone"}}])"));
  EXPECT_EQ(values_of(talk_.solve("q(X)")), Json({1}));
  talk_.socket->close();
}

}  // namespace
}  // namespace resolvent::e2e
