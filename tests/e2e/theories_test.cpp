#include "tests/e2e/theories.hpp"

#include <fstream>
#include <random>

namespace resolvent::e2e {
namespace {

TEST(Theories, AreStoredListedAndDeleted) {
  Theories rest;
  EXPECT_THAT(rest.put("p(1). p(2). :- write(once)."),
              Has(R"({"http":200,"name":"t","version":1,"etag":"\"1\"","output":"once"})"));
  EXPECT_THAT(rest.call("PUT", "/other", R"({"theory":":- include(a).","files":{"a":"q(\"s\")."},
      "flags":{"double_quotes":"atom"},"facts":{"r":[[1]]}})"),
              Has(R"({"version":1,"warnings":[]})"));
  EXPECT_THAT(rest.solve(R"j({"use":"other","goal":"q(X), r(Y)"})j"),
              Has(R"({"solutions":[{"bindings":{"X":"s","Y":1}}],"version":1,"output":""})"));
  EXPECT_THAT(rest.call("GET", ""), Has(R"({"theories":[{"name":"other"},{"name":"t"}]})"));
  EXPECT_THAT(rest.call("GET", "/t"), Has(R"({"etag":"\"1\"",
      "predicates":[{"name":"p","arity":1,"clauses":2,"dynamic":false}]})"));
  EXPECT_THAT(rest.call("DELETE", "/t"), Has(R"({"http":204})"));
  EXPECT_THAT(rest.all("p(X)"), Has(R"({"http":404,"error":{"message":"~'t'"}})"));
  EXPECT_THAT(rest.call("DELETE", "/t"), Has(R"({"http":404})"));
  EXPECT_THAT(rest.put("p(3)."), Has(R"({"version":3})"));
}

TEST(Theories, ARefusedWriteChangesNothing) {
  Theories rest;
  rest.put("p(1).");
  EXPECT_THAT(rest.put("p(2). p("), Has(R"({"http":400,"error":{"code":"syntax_error"}})"));
  EXPECT_THAT(rest.call("PUT", "/t", R"({"theory":":- repeat, fail.","timeout_ms":20})"),
              Has(R"({"error":{"code":"load_error","message":"~time"}})"));
  EXPECT_THAT(rest.call("PUT", "/t", R"({"goal":"true"})"), Has(R"({"http":400})"));
  EXPECT_THAT(rest.call("PUT", "/a%20b", "{}"), Has(R"({"http":400})"));
  EXPECT_THAT(rest.call("POST", "/t", "{}"), Has(R"({"http":405})"));
  EXPECT_THAT(rest.update(R"({"remove":{"p":[[1]]},"add":{"p":[[2]],"atom":[[1]]}})"),
              Has(R"({"http":400})"));
  EXPECT_THAT(rest.update(R"({"add":{"p":[[2],[3,4]]}})"), Has(R"({"http":400})"));
  for (const std::string method : {"PUT", "DELETE"}) {
    EXPECT_THAT(rest.call(method, "/t", "{}", {{"If-Match", "\"2\""}}),
                Has(R"({"http":412,"error":{"code":"conflict"}})"));
  }
  EXPECT_THAT(rest.call("PUT", "/t", "{}", {{"If-None-Match", "*"}}), Has(R"({"http":412})"));
  EXPECT_THAT(rest.call("PUT", "/new", "{}", {{"If-Match", "*"}}), Has(R"({"http":412})"));
  EXPECT_EQ(rest.all("p(X)"), Json({1}));
  EXPECT_THAT(rest.call("POST", "/t/facts", "{}", {{"If-Match", R"("7", W/"1")"}}),
              Has(R"({"version":2})"));
}

TEST(Theories, WhatARequestAddsIsPrivate) {
  Theories rest;
  rest.put(":- dynamic p/1. p(1). q(X) :- p(X) ; extra(X).");
  for (int time = 0; time < 2; ++time) {
    EXPECT_EQ(rest.all("assertz(p(3)), q(X)", {{"theory", "extra(4)."}, {"facts", {{"p", {{2}}}}}}),
              Json({1, 2, 3, 4}));
  }
  rest.update(R"({"add":{"p":[[5]]}})");
  EXPECT_EQ(rest.all("q(X)", {{"theory", "extra(4)."}, {"min_version", 2}}), Json({1, 5, 4}));
  EXPECT_THAT(rest.all("p(X)", {{"min_version", 3}}), Has(R"({"http":409})"));
}

TEST(Theories, RulesSeeTheFactsThatARequestAddsToAStaticPredicate) {
  Theories rest;
  rest.put("p(1). r(2). q(X) :- p(X) ; r(X).");
  for (const int each : {3, 4}) {
    EXPECT_EQ(rest.all("q(X)", {{"facts", {{"p", {{each}}}}}}), Json({1, each, 2}));
    EXPECT_EQ(rest.all("q(X)", {{"facts", {{"r", {{each}}}}}}), Json({1, 2, each}));
    EXPECT_EQ(rest.all("q(X), \\+ predicate_property(p(_), dynamic)"), Json({1, 2}));
  }
}

TEST(Theories, AnUpdateRemovesAndThenAdds) {
  Theories rest;
  rest.put(":- dynamic e/2. e(a,1). e(b,2). e(b,3). e(r,X) :- X = 0. q(X) :- e(_,X). r :- no(_).");
  EXPECT_EQ(rest.all("q(X)"), Json({1, 2, 3, 0}));
  EXPECT_THAT(rest.update(R"({"add":{"e":[["b",4]]},
                  "remove":{"e":[["b",{"var":"_"}],["r",0]],"no":[[1]]}})"),
              Has(R"({"added":1,"removed":2})"));
  EXPECT_EQ(rest.all("q(X)"), Json({1, 0, 4}));
  EXPECT_EQ(rest.all("current_predicate(no/X)"), Json::array());
}

TEST(Theories, ACursorKeepsItsVersion) {
  Theories rest;
  rest.put("p(1). p(2). p(3).");
  const Json page = rest.solve(R"j({"use":"t","goal":"p(X)","limit":1,"keep":true})j");
  rest.update(R"({"remove":{"p":[[2]]}})");
  rest.call("DELETE", "/t");
  EXPECT_THAT(rest.next(page, R"({"limit":5})"),
              Has(R"({"version":1,"solutions":[{"bindings":{"X":2}},{"bindings":{"X":3}}]})"));
}

// Long enough for layers to be sealed and merged many times.
TEST(Theories, RandomUpdatesAgreeWithAList) {
  Theories rest;
  std::mt19937 random(7);
  const auto row = [&] {
    const std::string key = "k" + std::to_string(random() % 1500);
    return Json{key, {{"functor", "f" + key}, {"args", {1.5e300, {{"string", key}}}}}};
  };
  Json rows = Json::array();
  while (rows.size() < 500) rows.push_back(row());
  rest.call("PUT", "/t", Json{{"facts", {{"p", rows}}}}.dump());
  std::vector<std::string> model;
  for (const Json& each : rows) model.push_back(each[0]);
  for (int step = 1; step <= 600; ++step) {
    Json update;
    for (int count = 0; count < 5; ++count) {
      update["remove"]["p"].push_back(row());
      std::erase(model, update["remove"]["p"].back()[0].get<std::string>());
    }
    for (int count = 0; count < 8; ++count) {
      update["add"]["p"].push_back(row());
      model.push_back(update["add"]["p"].back()[0]);
    }
    ASSERT_EQ(rest.update(update.dump())["version"], step + 1);
    if (step % 50 != 0) continue;
    ASSERT_EQ(rest.all("p(X, _T), functor(_T, _F, 2), atom_concat(f, X, _F), once(p(X, _T))"),
              Json(model));
  }
}

// The old versions together come to several times the memory that the server may use.
TEST(Theories, ReadersSeeWholeVersionsAndMemoryStaysFlat) {
  constexpr int kUpdates = 10'000;
  constexpr int kWindow = 300;
  Theories rest({"--max-total-memory-mb", "32"});
  rest.call("PUT", "/t", R"({"facts":{"a/1":[],"b/1":[]}})");
  const std::jthread reader([&](const std::stop_token& stop) {
    HttpClient client(rest.server.port());
    while (!stop.stop_requested()) {
      const Json page = json_of(client.call("POST", "/v1/solve", R"j({"use":"t",
          "goal":"findall(X, a(X), _L), findall(X, b(X), _L), length(_L, N)"})j"));
      ASSERT_EQ(page.at("/solutions/0/bindings/N"_json_pointer),
                std::min(page.at("version").get<int>() - 1, kWindow));
    }
  });
  const auto rows = [](int step) {
    const std::string row = R"([["atom)" + std::to_string(step) + R"("]])";
    return R"({"a":)" + row + R"(,"b":)" + row + "}";
  };
  for (int step = 0; step < kUpdates; ++step) {
    const std::string update = R"({"add":)" + rows(step) + R"(,"remove":)" + rows(step - kWindow);
    ASSERT_EQ(rest.client.call("POST", "/v1/theories/t/facts", update + "}").status, 200U);
  }
  EXPECT_LT(rest.call("GET", "/t")["bytes"], 250'000);
}

TEST(Theories, ASessionFollowsOneTheory) {
  Theories rest;
  rest.put("p(1).");
  rest.call("PUT", "/other", "p(0).", kProlog);
  ResumingClient talk;
  talk.connect(rest.server.port());
  const auto ask = [&](const std::string& request) -> Json { return talk.ask(request).back(); };
  const auto conflict = Has(R"({"error":{"code":"conflict"}})");
  EXPECT_THAT(ask(R"({"op":"consult","use":"none"})"), Has(R"({"error":{"code":"not_found"}})"));
  EXPECT_THAT(ask(R"({"op":"consult","use":"other","theory":"p("})"), Has(R"({"event":"error"})"));
  EXPECT_THAT(ask(R"({"op":"solve","goal":"X = 1"})"), Has(R"({"version":null})"));
  EXPECT_THAT(ask(R"({"op":"consult","use":"t"})"), Has(R"({"status":"done","version":1})"));
  rest.put("q(2).");
  EXPECT_THAT(ask(R"j({"op":"solve","goal":"q(2)"})j"), Has(R"({"status":"done","version":2})"));
  EXPECT_THAT(ask(R"j({"op":"solve","use":"t","version":1,"goal":"p(1)"})j"),
              Has(R"({"status":"done","version":1})"));
  EXPECT_THAT(ask(R"({"op":"consult","use":"other"})"), conflict);
  EXPECT_THAT(ask(R"({"op":"consult","use":"t","min_version":3})"), conflict);
  ask(R"({"op":"reset"})");
  ask(R"j({"op":"solve","goal":"nb_setval(k, 1)"})j");
  EXPECT_THAT(ask(R"({"op":"consult","use":"t"})"), conflict);
  ask(R"({"op":"reset"})");
  EXPECT_THAT(ask(R"j({"op":"solve","use":"t","goal":"q(2)"})j"),
              Has(R"({"status":"done","version":2})"));
}

TEST(Theories, ComeFromFilesAtStartUp) {
  const std::string path = testing::TempDir() + "theory" + std::to_string(getpid()) + ".pl";
  std::ofstream(path) << "\xEF\xBB\xBFp(1).\r\np(2).";
  Theories rest({"--theory", "t=" + path, "--theory", "u=" + path, "--read-only"});
  EXPECT_EQ(rest.all("p(X)"), Json({1, 2}));
  EXPECT_THAT(rest.put("p(3)."), Has(R"({"http":403,"error":{"message":"~--read-only"}})"));
  EXPECT_THAT(rest.update("{}"), Has(R"({"http":403})"));
  EXPECT_THAT(rest.call("DELETE", "/u"), Has(R"({"http":403})"));
  std::ofstream(path) << "p(";
  for (const std::string& option : {"t=" + path, "t=" + path + ".none", path}) {
    EXPECT_EQ(ServerProcess({"--theory", option}).wait(), 1) << option;
  }
  std::remove(path.c_str());
}

}  // namespace
}  // namespace resolvent::e2e
