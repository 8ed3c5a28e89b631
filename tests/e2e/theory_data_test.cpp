// What a PUT does to a stored theory's data, and which writes are refused.
#include <random>
#include <set>

#include "tests/e2e/theories.hpp"

namespace resolvent::e2e {
namespace {

class TheoryData : public testing::Test {
 protected:
  Json put_json(const Json& body) { return client_.call("PUT", "/t", body.dump()); }

  static auto is_refused(int status, const std::string& message_part) {
    return Has(Json{{"http", status}, {"error", {{"message", "~" + message_part}}}}.dump());
  }

  Theories client_;
};

TEST_F(TheoryData, PutKeepsDataAndFollowsTheText) {
  const std::string rule = "may(U) :- user(U), \\+ blocked(U). ";
  EXPECT_THAT(client_.put(rule + "user(ann). user(bob). user(eve)."), Has(R"({"added":3})"));
  client_.update(R"({"add":{"blocked":[["eve"]],"user":[["cy"],["cy"]]}})");
  EXPECT_THAT(client_.put(rule + "user(eve). user(ann). user(dee)."),
              Has(R"({"added":1,"removed":1,"warnings":[]})"));
  EXPECT_EQ(client_.all("may(X)"), Json({"ann", "dee", "cy", "cy"}));
  // A relation whose last row was removed stays defined.
  client_.update(R"({"remove":{"blocked":[["eve"]]}})");
  client_.put(rule + "user(eve).");
  EXPECT_EQ(client_.all("may(X)"), Json({"eve", "cy", "cy"}));
}

TEST_F(TheoryData, RemovedSourceFactsStayRemoved) {
  const std::string source = R"(p(1, f(X, X, "s", 2.5e300)). p(2, f(_, _, "s", 2.5e300)).
                                :- assertz(q(1)), assertz(q(2)).)";
  client_.put(source);
  client_.update(R"({"remove":{"p":[[1,{"var":"_"}]],"q":[[1]]}})");
  for (const std::string& text : {source, "other. " + source}) {
    EXPECT_THAT(client_.put(text), Has(R"({"removed":0,"warnings":["~p(1,","~q(1"]})"));
    EXPECT_EQ(client_.all("p(X, _) ; q(X)"), Json({2, 2}));
  }
  client_.put("q(X) :- X = 0.");
  client_.put("q(1). q(1). q(3). q(X) :- X = 4.");
  EXPECT_EQ(client_.all("q(X)"), Json({3, 4}));
  EXPECT_THAT(client_.call("PUT", "/t?replace_facts=true", "q(1).", kProlog),
              Has(R"({"added":1})"));
  EXPECT_EQ(client_.all("q(X)"), Json({1}));
}

TEST_F(TheoryData, FactsReplaceOnlyTheRelationsThatTheyName) {
  put_json({{"theory", "p(0)."}, {"facts", {{"p", {{1}}}, {"q", {{2}}}, {"r", {{3}}}}}});
  client_.update(R"({"add":{"p":[[4]],"q":[[5]]}})");
  EXPECT_THAT(put_json({{"theory", "p(0)."}, {"facts", {{"p", {{6}}}, {"r/1", Json::array()}}}}),
              Has(R"({"added":1,"removed":3})"));
  EXPECT_EQ(client_.all("p(X) ; q(X) ; r(X)"), Json({0, 6, 2, 5}));
  EXPECT_THAT(put_json({{"replace_facts", true}, {"facts", {{"r", {{7}}}}}}),
              Has(R"({"added":1,"removed":4})"));
  EXPECT_THAT(client_.call("GET", "/t"), Has(R"({"predicates":[{"name":"r","clauses":1}]})"));
  EXPECT_THAT(client_.call("PUT", "/t?replace_facts=1", "", kProlog), is_refused(400, "replace"));
  EXPECT_THAT(client_.call("DELETE", "/t?replace_facts=true"), is_refused(400, "only PUT"));
}

TEST_F(TheoryData, JsonStringsStayTextAcrossPuts) {
  const std::string rule =
      "approved(X) :- score(X, S), catch(S > 650, error(type_error(_, _), _), fail).";
  put_json({{"theory", rule}, {"facts", Json::parse(R"({"score":[[1,"inf"],[2,700]]})")}});
  client_.update(R"({"add":{"score":[[3,"max_integer"]]}})");
  client_.put(rule);
  EXPECT_EQ(client_.all("approved(X)"), Json({2}));
}

TEST_F(TheoryData, SourceMustAllowTheStoredRows) {
  client_.put(":- dynamic member/2.");
  client_.update(R"({"add":{"p":[[1]],"member":[[1,2]]}})");
  EXPECT_THAT(client_.put("p(0)."), is_refused(409, ":- dynamic member/2."));
  EXPECT_THAT(put_json({{"theory", "p(X) :- X = 0."}, {"facts", {{"member/2", Json::array()}}}}),
              is_refused(409, ":- dynamic p/1."));
  EXPECT_THAT(put_json({{"theory", "q :- true, true."}, {"facts", {{"q", {Json::array()}}}}}),
              Has(R"({"http":409})"));
  put_json({{"theory", ":- dynamic p/1. p(X) :- member(X, [0])."},
            {"facts", {{"member/2", Json::array()}}}});
  EXPECT_EQ(client_.all("p(X)"), Json({0, 1}));
  EXPECT_THAT(put_json({{"theory", "q(X) :- p(X)."}, {"facts", {{"q", {{1}}}}}}),
              is_refused(400, ":- dynamic q/1."));
  EXPECT_THAT(client_.put("q(X) :- p(X, _)."), Has(R"({"warnings":["~p/2"]})"));
}

TEST_F(TheoryData, UpdatesThatWouldHaveNoEffectAreRefused) {
  client_.put("may(U) :- member(U, [ann]), \\+ blocked(U), forall(role(U, R), maplist(safe, R)).");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"blokced":[["ann"]]})", "Did you mean blocked/1"},
      {R"({"role":[["ann"]]})", "Did you mean role/2"},
      {R"({"unrelated":[[1]]})", "\"create\": true"},
      {R"({"may":[["eve"]]})", ":- dynamic may/1."},
      {R"({"member":[["eve","admins"]]})", ":- dynamic member/2."},
      {R"({"atom":[[1]]})", "built-in"},
      {R"({":-":[["a","b"]]})", "clause syntax"},
      {R"({"-->":[["a","b"]]})", "clause syntax"}};
  for (const auto& [rows, message] : cases) {
    EXPECT_THAT(client_.update(R"({"add":)" + rows + "}"), is_refused(400, message));
    EXPECT_THAT(client_.update(R"({"remove":)" + rows + "}"), is_refused(400, message));
  }
  EXPECT_THAT(client_.update(R"({"create":true,"add":{"member":[[1,2]]}})"),
              Has(R"({"http":400})"));
  EXPECT_THAT(client_.update(R"({"create":true,"add":{"unrelated":[[1]]}})"),
              Has(R"({"version":2,"added":1,"removed":0})"));
  EXPECT_THAT(client_.update(R"({"add":{"unrelated":[[2]],"blocked":[[1]],"safe":[[1]]}})"),
              Has(R"({"added":3})"));
}

TEST_F(TheoryData, QueryFactsCannotReplaceALibraryPredicateUnderRules) {
  client_.put("may(U) :- \\+ member(U, [eve]).");
  const Json facts = {{"member", Json::array({Json::array({"a", "b"})})}};
  EXPECT_THAT(client_.all("may(eve)", {{"facts", facts}}), is_refused(400, "dynamic member/2"));
  EXPECT_THAT(client_.solve(Json{{"facts", facts}, {"goal", "member(a, b)"}}.dump()),
              Has(R"({"solutions":[{}]})"));
}

TEST_F(TheoryData, TruncatedSourcesAreRefused) {
  client_.put("p(1).");
  for (const std::string text :
       {"% rulesp(2).p(3).", "p(2). /* % */ % morep(3).", "#!/bin/swiplp."}) {
    EXPECT_THAT(client_.put(text), is_refused(400, "--data-binary"));
  }
  for (const std::string text : {"p(2). :- halt. p(3).",
                                 ":- initialization(halt).\n"
                                 ":- initialization(assertz(p(2)))."}) {
    EXPECT_THAT(client_.put(text), is_refused(400, "halt/0"));
  }
  EXPECT_THAT(client_.call("GET", "/t"), Has(R"({"version":1})"));
  for (const std::string text : {"p('100%.', 0'%). /* 5%. */", "p. % note", "p. % A note.\n",
                                 ":- initialization(main, main). main."}) {
    EXPECT_THAT(client_.put(text), Has(R"({"http":200})")) << text;
  }
}

TEST_F(TheoryData, PreconditionsApplyToReadsAndToEmptyLists) {
  client_.put("p(1).");
  for (const std::string method : {"GET", "PUT", "DELETE"}) {
    for (const std::string tags : {"", "\"\"", ",", "\"2\""}) {
      EXPECT_THAT(client_.call(method, "/t", "{}", {{"If-Match", tags}}), Has(R"({"http":412})"));
    }
  }
  for (const std::string tags : {"\"1\"", "W/\"1\", \"5\"", "*"}) {
    EXPECT_THAT(client_.call("GET", "/t", "", {{"If-None-Match", tags}}),
                Has(R"({"http":304,"etag":"\"1\"","name":null})"));
  }
  EXPECT_THAT(client_.call("GET", "/t", "", {{"If-Match", "\"1\""}, {"If-None-Match", "\"2\""}}),
              Has(R"({"http":200})"));
  EXPECT_THAT(client_.call("GET", "/none", "", {{"If-Match", "*"}}), Has(R"({"http":404})"));
  EXPECT_THAT(client_.call("GET", "", "", {{"If-Match", "\"1\""}}), Has(R"({"http":412})"));
}

TEST_F(TheoryData, RandomWritesAgreeWithAModel) {
  std::mt19937 random(11);
  const auto draw_rows = [&](unsigned max_count) {
    std::vector<std::string> rows(random() % (max_count + 1));
    for (std::string& row : rows) row = "k" + std::to_string(random() % 60);
    return rows;
  };
  const auto to_facts = [](const std::vector<std::string>& rows) {
    Json facts = {{"p/1", Json::array()}};
    for (const std::string& row : rows) facts["p/1"].push_back(Json::array({row}));
    return facts;
  };
  std::vector<std::string> source_rows;
  std::vector<std::string> data_rows;
  std::set<std::string> tombstones;
  for (int step = 0; step < 300; ++step) {
    const auto old_count = std::ssize(source_rows) + std::ssize(data_rows);
    Json reply;
    if (step % 5 == 0) {
      source_rows = draw_rows(40);
      Json request = {{"theory", ":- dynamic p/1."}, {"replace_facts", random() % 12 == 0}};
      for (const std::string& row : source_rows) {
        request["theory"].get_ref<std::string&>() += " p(" + row + ").";
      }
      if (request["replace_facts"]) {
        data_rows.clear();
        tombstones.clear();
      }
      if (random() % 5 == 0) request["facts"] = to_facts(data_rows = draw_rows(30));
      std::erase_if(source_rows, [&](const std::string& row) { return tombstones.contains(row); });
      reply = put_json(request);
    } else {
      const std::vector<std::string> removed = draw_rows(3);
      const std::vector<std::string> added = draw_rows(4);
      for (const std::string& row : removed) {
        if (std::erase(source_rows, row) != 0) tombstones.insert(row);
        std::erase(data_rows, row);
      }
      data_rows.append_range(added);
      reply = client_.update(Json{{"add", to_facts(added)}, {"remove", to_facts(removed)}}.dump());
    }
    std::vector<std::string> expected = source_rows;
    expected.append_range(data_rows);
    ASSERT_EQ(client_.all("p(X)"), Json(expected)) << step;
    ASSERT_EQ(reply.at("added").get<int>() - reply.at("removed").get<int>(),
              std::ssize(expected) - old_count);
  }
}

TEST(TheoryWrites, AnEmptyTextIsRefusedAndOrphanedRowsAreReported) {
  Theories rest;
  rest.put(":- dynamic blocked/1. may(X) :- \\+ blocked(X).");
  rest.update(R"({"add":{"blocked":[["ann"]]}})");
  EXPECT_THAT(rest.put(""), Has(R"({"http":400,"error":{"message":"~empty"}})"));
  EXPECT_THAT(rest.put(":- dynamic blocked/2. may(X) :- \\+ blocked(X, _)."),
              Has(R"({"http":200,"warnings":["~blocked/1 has rows"]})"));
}

}  // namespace
}  // namespace resolvent::e2e
