#include "tests/e2e/fixture.hpp"
#include "tests/support/edges.hpp"

namespace resolvent::e2e {
namespace {

Json request(const std::string& fields) {
  Json json = Json::parse(fields);
  json["theory"] = "p(1).\np(2).\nq(X) :- p(X), X > 0.\nspin :- repeat, fail.\nrun :- spin, p(_).";
  json["terms"] = "text";
  return json;
}

void expect_one_path(const Json& transitions) {
  std::string from;
  std::size_t step = 0;
  for (const Json& transition : transitions) {
    EXPECT_EQ(transition["step"], step++);
    const std::string to = transition["state"];
    EXPECT_TRUE(is_documented_edge(from, to)) << from << " to " << to;
    from = to;
  }
}

TEST(States, ATraceGoesOnFromPageToPage) {
  Rest rest;
  const Json first =
      rest.solve(request(R"j({"goal":"q(X)","trace":99,"limit":1,"keep":true})j").dump());
  const Json second = rest.next(first);
  EXPECT_THAT(first, Has(R"({"solutions":[{"bindings":{"X":"1"}}],"trace_truncated":null})"));
  EXPECT_THAT(second, Has(R"({"solutions":[{"bindings":{"X":"2"}}],"status":"done"})"));
  EXPECT_THAT(first["trace"][4], Has(R"j({"state":"RuleExecution","depth":1,"goal":"q(_A)"})j"));
  EXPECT_THAT(second["trace"].back(), Has(R"j({"state":"End","goal":"q(2)"})j"));
  Json whole = first["trace"];
  whole.insert(whole.end(), second["trace"].begin(), second["trace"].end());
  expect_one_path(whole);
}

TEST(States, ATraceIsBoundedAndTheSolutionsAreNot) {
  Rest rest({"--max-reply-bytes", "4000"});
  EXPECT_THAT(rest.solve(request(R"j({"goal":"q(X)","trace":2})j").dump()),
              Has(R"({"solutions":[{},{}],"status":"done","trace_truncated":true,
                      "trace":[{"state":"Init"},{"state":"GoalSelection"}]})"));
  const Json page = rest.solve(R"j({"goal":"between(1, 999, X), X > 998","trace":100000})j");
  EXPECT_THAT(page, Has(R"({"solutions":[{"bindings":{"X":999}}],"trace_truncated":true})"));
  EXPECT_LE(page.dump().size(), 4000U);
}

TEST(States, ErrorsAndTimeoutsEndInHalt) {
  Rest rest;
  for (const char* goal : {"q(X), throw(X)", "sleep(100)"}) {
    const Json page =
        rest.solve(request(Json{{"goal", goal}, {"trace", 99}, {"timeout_ms", 300}}.dump()).dump());
    EXPECT_EQ(page["status"], "halt");
    EXPECT_EQ(page["trace"].back()["state"], "Halt");
    expect_one_path(page["trace"]);
  }
}

TEST(States, EachSolutionHasItsProof) {
  Rest rest;
  const Json page =
      rest.solve(request(R"j({"goal":"q(X)","explain":true,"engine":"concurrent"})j").dump());
  EXPECT_THAT(page, Has(R"({"trace":null,"warnings":["~runs sequentially"]})"));
  EXPECT_THAT(page["solutions"][1]["proof"], Has(R"j({"goal":"q(2)","children":[
    {"goal":"q(2)","predicate":"q/1","source":"theory","clause":1,"line":3,"children":[
      {"goal":"p(2)","clause":2,"line":2,"children":[]},
      {"goal":"2>0","clause":null,"children":[]}]}]})j"));
}

TEST(States, ACursorCanBeInspectedAndStillUsed) {
  Rest rest;
  const auto inspect = [&](const Json& page) {
    return json_of(rest.client.call("GET", Rest::cursor_path(page)));
  };
  const Json start = rest.solve(request(R"j({"goal":"q(X)","limit":0})j").dump());
  EXPECT_THAT(inspect(start), Has(R"({"http":200,"state":"Init","step":0,"depth":0,"frames":[]})"));
  const Json first = rest.next(start, R"({"limit":1})");
  EXPECT_THAT(inspect(first), Has(R"({"state":"End","traced":false,"choice_points":[
    {"kind":"clauses","predicate":"p/1","clause":1,"line":1}]})"));
  EXPECT_THAT(inspect(start), Has(R"({"http":410,"error":{"code":"cursor_gone"}})"));
  EXPECT_THAT(rest.next(first), Has(R"({"solutions":[{"bindings":{"X":"2"}}],"status":"done"})"));

  for (const char* engine : {"classic", "concurrent"}) {
    Json body = request(R"({"goal":"run","timeout_ms":300,"on_timeout":"suspend"})");
    body["engine"] = engine;
    const Json seen = inspect(rest.solve(body.dump()));
    EXPECT_THAT(seen["frames"].back(), Has(R"({"predicate":"run/0","line":5,"depth":1})"));
  }
}

TEST(States, ASessionStepsAndInspects) {
  Talk talk;
  const Json start = request(
      R"j({"op":"solve","goal":"q(A)","trace":1,"limit":0,"flags":{"track_variables":"on"}})j");
  EXPECT_THAT(talk.ask(start.dump()), Has(R"([{"event":"end","status":"more"}])"));
  EXPECT_THAT(
      talk.ask(R"({"op":"step","id":7})"),
      Has(R"j([{"id":7,"event":"transition","step":0,"state":"Init","depth":0,"goal":"q(_A)"},
                       {"event":"end","status":"more"}])j"));
  const Json steps = talk.ask(R"({"op":"step","steps":10})");
  ASSERT_EQ(steps.size(), 11U);
  const Json seen = talk.ask(R"({"op":"inspect"})")[0];
  EXPECT_EQ(seen["cursor"], steps.back()["cursor"]);
  EXPECT_THAT(seen, Has(R"j({"event":"end","state":"GoalSelection","step":10,"depth":1,"goal":"1>0",
    "frames":[{"goal":"q(1)","line":3,"variables":{"X":"1"}},{"depth":0,"variables":{"A":"1"}}],
    "choice_points":[{"kind":"clauses","goal":"p(1)"}]})j"));
  const Json rest = talk.ask(R"({"op":"step","steps":1000})");
  EXPECT_EQ(std::ranges::count(rest, "solution", [](const Json& event) { return event["event"]; }),
            2);
  EXPECT_THAT(rest.back(), Has(R"({"event":"end","status":"done"})"));
}

TEST(States, StepRefusesAnUntracedQueryAndKeepsIt) {
  Talk talk;
  EXPECT_THAT(talk.ask(R"({"op":"inspect"})"), Has(R"([{"error":{"code":"cursor_gone"}}])"));
  talk.ask(request(R"j({"op":"solve","goal":"p(X)","limit":1})j").dump());
  EXPECT_THAT(talk.ask(R"({"op":"step"})"),
              Has(R"([{"error":{"code":"bad_request","message":"~'trace'"}}])"));
  EXPECT_THAT(talk.ask(R"({"op":"next"})"), Has(R"([{"bindings":{"X":"2"}},{"status":"done"}])"));
}

}  // namespace
}  // namespace resolvent::e2e
