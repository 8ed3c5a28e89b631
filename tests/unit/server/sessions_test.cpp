// Sessions, through a connection that only collects their events.
#include "tests/unit/server/backend_fixture.hpp"

namespace resolvent::server {
namespace {

using Kind = TheoryWrite::Kind;

class Sessions : public BackendTest, public SessionConnection {
 protected:
  void TearDown() override {
    call_on_loop([this] { session_.reset(); });
    backend_.reset();
  }

  // Returns whether the session exists.
  bool connect() {
    std::promise<bool> result;
    call_on_loop([&] {
      backend_->sessions.open(parameters_, [&](Result<std::shared_ptr<ServerSession>> session) {
        if (session) (session_ = *session)->attach(*this, parameters_.after.value_or(0));
        result.set_value(session.has_value());
      });
    });
    if (!get_with_timeout(result.get_future())) return false;
    parameters_.after = receive_event()["last_seq"];
    return true;
  }
  void disconnect() {
    call_on_loop([this] { std::exchange(session_, nullptr)->detach(); });
  }

  Json receive_event() {
    std::unique_lock lock(mutex_);
    if (!has_events_.wait_for(lock, 30s, [this] { return !events_.empty(); })) {
      throw std::runtime_error("timeout");
    }
    const Json event = std::move(events_.front());
    events_.pop_front();
    if (event.contains("seq")) parameters_.after = event["seq"];
    return event;
  }
  // Returns the values of X, or else the error code.
  Json send_request(const Json& request) {
    call_on_loop([&] { session_->receive(request.dump()); });
    Json values = Json::array();
    for (Json event; (event = receive_event())["event"] != "end";) {
      if (event["event"] == "error") return event["error"]["code"];
      values.push_back(event["bindings"]["X"]);
    }
    return values;
  }
  Json solve(const std::string& goal) { return send_request({{"op", "solve"}, {"goal", goal}}); }

 private:
  void on_session_changed() override {
    std::string frames;
    session_->take_frames(frames);
    const std::lock_guard lock(mutex_);
    for (std::string_view remaining = frames; !remaining.empty();) {
      const auto get_byte = [&](std::size_t index) { return remaining[index] & 0xFFU; };
      const bool is_long = get_byte(1) == 126;
      const std::size_t size = is_long ? get_byte(2) << 8 | get_byte(3) : get_byte(1);
      remaining.remove_prefix(is_long ? 4 : 2);
      events_.push_back(Json::parse(remaining.substr(0, size)));
      remaining.remove_prefix(size);
    }
    has_events_.notify_one();
  }
  void on_detached(CloseCode /*code*/, std::string_view reason) override {
    ADD_FAILURE() << reason;
  }

  ResumeParameters parameters_ = ResumeParameters::parse("");
  std::shared_ptr<ServerSession> session_;
  std::mutex mutex_;  // guards `events_`
  std::condition_variable has_events_;
  std::deque<Json> events_;
};

TEST_F(Sessions, OnlyARequestThatChangesSomethingIsWritten) {
  start();
  connect();
  solve("assertz(p(1))");
  const std::int64_t version = get_stored_version();
  EXPECT_EQ(solve("X = 1"), Json({1}));
  EXPECT_EQ(get_stored_version(), version);
  solve("assertz(p(2))");
  EXPECT_GT(get_stored_version(), version);
}

TEST_F(Sessions, ASessionExpiresOnlyWithoutAConnection) {
  start();
  connect();
  solve("assertz(p(1))");
  for (int step = 0; step < 20; ++step) advance_time(8min);
  EXPECT_EQ(solve("p(X)"), Json({1}));
  disconnect();
  advance_time(59min);
  ASSERT_TRUE(connect());
  EXPECT_EQ(solve("p(X)"), Json({1}));
  disconnect();
  advance_time(1min);
  advance_time(70min);
  EXPECT_FALSE(connect());
}

TEST_F(Sessions, EachNewQuerySeesTheLatestVersionAndTheSessionsOwnChanges) {
  start();
  write_theory(Kind::Put, ":- dynamic grant/1. grant(a). grant(b). may(X) :- grant(X).");
  connect();
  EXPECT_EQ(
      send_request(
          {{"op", "solve"}, {"use", "t"}, {"goal", "may(X), assertz(seen(X))"}, {"limit", 1}}),
      Json({"a"}));
  solve("assertz(grant(own))");
  write_theory(Kind::Update, R"({"remove":{"grant":[["b"]]}})");
  EXPECT_EQ(solve("may(X)"), Json({"a", "own"}));
  advance_time(1min);
  EXPECT_EQ(send_request({{"op", "next"}}), Json({"b"})) << "an open query keeps its version";
  EXPECT_EQ(solve("seen(X)"), Json({"a", "b"}));
  write_theory(Kind::Delete);
  EXPECT_EQ(solve("may(X)"), "not_found");
}

TEST_F(Sessions, AConsultPinsAVersionUntilTheNextUse) {
  start();
  write_theory(Kind::Put, "p(1).");
  connect();
  send_request({{"op", "consult"}, {"use", "t"}, {"version", 1}});
  write_theory(Kind::Put, "p(2).");
  advance_time(1min);
  EXPECT_EQ(solve("p(X)"), Json({1}));
  send_request({{"op", "consult"}, {"use", "t"}});
  EXPECT_EQ(solve("p(X)"), Json({2}));
}

}  // namespace
}  // namespace resolvent::server
