#include "tests/e2e/fixture.hpp"

namespace resolvent::e2e {
namespace {

TEST(Session, SolutionsComeInPages) {
  Talk talk;
  EXPECT_THAT(talk.ask(R"j({"id":1,"op":"solve","theory":"p(1). p(2).","goal":"p(X)","limit":1})j"),
              Has(R"([{"id":1,"event":"solution","index":0,"bindings":{"X":1}},
                      {"id":1,"event":"end","status":"more","cursor":"~","output":null}])"));
  EXPECT_THAT(talk.ask(R"({"id":"two","op":"next"})"),
              Has(R"([{"id":"two","index":1,"bindings":{"X":2}},{"status":"done"}])"));
  EXPECT_THAT(talk.ask(R"({"op":"next"})"), Has(R"([{"error":{"code":"cursor_gone"}}])"));
  EXPECT_THAT(talk.solve("p(X), write(X)"),
              Has(R"([{"event":"output","text":"1"},{"index":0},{"text":"2"},{"index":1},
                      {"event":"end"}])"));
}

TEST(Session, StateLastsUntilReset) {
  Talk talk;
  EXPECT_THAT(talk.ask(R"({"op":"consult","theory":"p(1).","facts":{"e":[[1]]}})"),
              Has(R"([{"event":"end","status":"done"}])"));
  talk.ask(R"({"op":"consult","theory":"p(2)."})");
  EXPECT_THAT(talk.ask(R"({"op":"consult","theory":"p(3). q(."})"),
              Has(R"([{"event":"error","error":{"code":"syntax_error"}}])"));
  EXPECT_THAT(talk.ask(R"({"op":"consult","theory":"p(4). :- repeat, fail.","timeout_ms":20})"),
              Has(R"([{"error":{"code":"timeout"}}])"));
  EXPECT_THAT(talk.solve("assertz(e(2)), throw(up)"), Has(R"([{"status":"halt"}])"));
  EXPECT_THAT(talk.solve("p(X), findall(_Y, e(_Y), L)"),
              Has(R"([{"bindings":{"X":2,"L":[1,2]}},{"status":"done"}])"));
  EXPECT_THAT(talk.ask(R"({"op":"reset"})"), Has(R"([{"status":"done"}])"));
  EXPECT_THAT(talk.solve("p(X)"), Has(R"([{"error":{"code":"exception"}}])"));
}

TEST(Session, SeveralQueriesStayOpen) {
  Talk talk({"--max-session-queries", "2"});
  const Json older = talk.ask(R"j({"op":"solve","goal":"between(1,9,X)","limit":1})j").back();
  talk.ask(R"j({"op":"solve","goal":"between(11,19,X)","limit":1})j");
  EXPECT_THAT(talk.solve("true"), Has(R"([{"error":{"message":"~--max-session-queries"}}])"));
  const std::string next_older = Json{{"op", "next"}, {"cursor", older["cursor"]}}.dump();
  EXPECT_THAT(talk.ask(next_older), Has(R"([{"bindings":{"X":2}},{"status":"more"}])"));
  EXPECT_THAT(talk.ask(next_older), Has(R"([{"error":{"code":"cursor_gone"}}])"));
  EXPECT_THAT(talk.ask(R"({"op":"next"})"), Has(R"([{"bindings":{"X":12}},{"status":"more"}])"));
  EXPECT_THAT(talk.ask(R"({"op":"close"})"), Has(R"([{"status":"done"}])"));
  EXPECT_THAT(talk.ask(R"({"op":"next"})"), Has(R"([{"bindings":{"X":3}},{"status":"more"}])"));
}

TEST(Session, CancelActsAtOnce) {
  Talk talk;
  talk.socket->send(R"({"id":1,"op":"solve","goal":"true ; repeat, fail","timeout_ms":300000})");
  talk.socket->send(R"({"id":2,"op":"solve"})");
  talk.socket->send(R"({"id":3,"op":"solve"})");
  EXPECT_THAT(talk.event(), Has(R"({"id":1,"event":"solution"})"));
  EXPECT_THAT(talk.ask(R"({"id":4,"op":"cancel","target":2})"),
              Has(R"([{"id":2,"status":"halt","error":{"code":"cancelled"}}])"));
  EXPECT_THAT(talk.events(), Has(R"([{"id":4,"status":"done"}])"));
  EXPECT_THAT(talk.ask(R"({"id":5,"op":"cancel"})"), Has(R"([{"id":5,"status":"done"}])"));
  EXPECT_THAT(talk.events(), Has(R"([{"id":1,"error":{"code":"cancelled"}}])"));
  EXPECT_THAT(talk.events(), Has(R"([{"id":3},{"id":3,"status":"done"}])"));
}

TEST(Session, TheClientProvidesAPrimitive) {
  Talk talk;
  EXPECT_THAT(talk.ask(R"({"op":"provide","name":"age","arity":2})"), Has(R"([{"event":"end"}])"));
  const auto reply = [&](const std::string& members) {
    talk.socket->send(R"j({"id":7,"op":"solve","goal":"catch(age(ann, X), E, true)"})j");
    const Json call = talk.event();
    EXPECT_THAT(call, Has(R"({"id":7,"event":"call","name":"age","args":["ann",{"var":"_A"}]})"));
    return talk.ask(R"({"op":"reply","call":)" + call["call"].dump() + "," + members + "}");
  };
  EXPECT_THAT(reply(R"("solutions":[["ann",7],["bob",8],["ann",9]])"),
              Has(R"([{"bindings":{"X":7}},{"bindings":{"X":9}},{"status":"done"}])"));
  EXPECT_THAT(reply(R"("solutions":[])"), Has(R"([{"status":"done"}])"));
  EXPECT_THAT(reply(R"("error":"down")")[0], Has(R"({"bindings":{"E":"down"}})"));
  for (const char* malformed : {R"("solutions":[[1]])", R"("solutions":[[{}]])", R"("odd":1)"}) {
    EXPECT_THAT(reply(malformed)[0], Has(R"({"bindings":{"E":{"functor":"error"}}})"));
  }

  const Json late = talk.ask(R"j({"op":"solve","goal":"age(_, _)","timeout_ms":200})j");
  ASSERT_THAT(late, Has(R"([{"event":"call"},{"error":{"code":"timeout"}}])"));
  talk.socket->send(Json{{"op", "reply"}, {"call", late[0]["call"]}, {"error", "late"}}.dump());

  const Json paused =
      talk.ask(R"j({"op":"solve","goal":"age(_, X)","timeout_ms":200,"on_timeout":"suspend"})j");
  ASSERT_THAT(paused, Has(R"([{"event":"call"},{"status":"more"}])"));
  talk.socket->send(R"({"op":"reply","solutions":[[1,2]],"call":)" + paused[0]["call"].dump() +
                    "}");
  EXPECT_THAT(talk.ask(R"({"op":"next"})")[0], Has(R"({"bindings":{"X":2}})"));
}

TEST(Session, AnErrorLeavesItUsable) {
  Talk talk({"--max-request-bytes", "100000"});
  EXPECT_THAT(talk.ask("{nope"), Has(R"([{"event":"error","error":{"code":"bad_request"}}])"));
  EXPECT_THAT(talk.ask(R"({"odd":1,"id":9,"op":"solve"})"), Has(R"([{"id":9,"event":"error"}])"));
  EXPECT_THAT(talk.ask(std::string(500'000, ' ')), Has(R"([{"error":{"code":"too_large"}}])"));
  talk.socket->send("{}", true);
  EXPECT_THAT(talk.events(), Has(R"([{"error":{"message":"~text frame"}}])"));

  const std::string name(70'000, 'a');
  talk.socket->send(Json{{"op", "consult"}, {"theory", "p(" + name + ")."}}.dump());
  EXPECT_THAT(talk.solve("p(X)"), Has(R"([{"status":"done"}])"));
  EXPECT_EQ(talk.events()[0]["bindings"]["X"], name);
}

TEST(Session, PongsFitBetweenStreamedSolutions) {
  Talk talk;
  talk.socket->send(R"j({"op":"solve","goal":"between(0, inf, X)","limit":20000})j");
  for (int index = 0; index < 20'000; ++index) {
    if (index % 1000 == 0) talk.socket->ping();
    ASSERT_EQ(talk.event()["bindings"]["X"], index);
  }
  EXPECT_THAT(talk.events(), Has(R"([{"status":"more"}])"));
  talk.solve("true");
  EXPECT_EQ(talk.socket->pongs(), 20);
}

TEST(Session, AReaderThatStallsSuspendsItsOwnQuery) {
  Talk talk({"--threads", "1", "--max-running", "2"});
  const Json request = {{"op", "solve"},
                        {"goal", "repeat, atom(X)"},
                        {"limit", 100'000},
                        {"bindings", {{"X", std::string(10'000, 'x')}}},
                        {"timeout_ms", 500}};
  talk.socket->send(request.dump());
  HttpClient other(talk.server.port());
  EXPECT_THAT(json_of(other.call("POST", "/v1/solve", R"j({"goal":"sleep(0.6)"})j")),
              Has(R"({"status":"done"})"));
  int count = 0;
  while (!talk.socket->receive().contains(R"("timeout")")) ++count;
  EXPECT_LT(count, 5000);  // what the sockets hold, and no more
}

TEST(Session, ALostConnectionEndsItsQuery) {
  Rest rest({"--max-running", "1", "--max-sessions", "1"});
  {
    SocketClient socket(rest.server.port());
    EXPECT_ANY_THROW(SocketClient(rest.server.port()));
    socket.send(R"({"op":"solve","goal":"repeat, fail","timeout_ms":300000})");
    rest.await_readiness(false);
  }
  rest.await_readiness(true);
  EXPECT_THAT(rest.solve("{}"), Has(R"({"status":"done"})"));
}

}  // namespace
}  // namespace resolvent::e2e
