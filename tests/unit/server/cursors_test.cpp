// The query service and the cursor registry.
#include "server/query/query_job.hpp"
#include "tests/unit/server/backend_fixture.hpp"

namespace resolvent::server {
namespace {

class PromiseSink final : public ResponseSink {
 public:
  void respond(ResponsePtr response) override {
    Json body = response->body.empty() ? Json::object() : Json::parse(response->body);
    body["http"] = response->status;
    promise.set_value(std::move(body));
  }

  std::promise<Json> promise;
};

class Cursors : public BackendTest {
 protected:
  std::future<Json> start_solve(std::string body) {
    const auto sink = std::make_shared<PromiseSink>();
    call_on_loop([&] { backend_->cursors.solve(body, sink, 1, 0); });
    return sink->promise.get_future();
  }
  Json solve(const std::string& body) { return get_with_timeout(start_solve(body)); }
  Json open_counter() { return solve(R"j({"goal":"between(1, 3, X)","limit":1,"keep":true})j"); }

  std::future<Json> submit(const Json& page, CursorRequest::Operation operation = {}) {
    const auto sink = std::make_shared<PromiseSink>();
    backend_->cursors.submit({operation, page.at("cursor"), sink, 1, time_.get_time()});
    return sink->promise.get_future();
  }
  Json get_next_page(const Json& page) {
    return get_with_timeout(submit(page, CursorRequest::Operation::Next));
  }
  static Json get_value(const Json& page) { return page.at("solutions").at(0)["bindings"]["X"]; }
};

TEST_F(Cursors, ADuplicateGetsTheSamePageUntilItsSuccessorIsUsed) {
  start();
  const Json first = open_counter();
  std::future<Json> original = submit(first, CursorRequest::Operation::Next);
  const Json second = get_next_page(first);
  EXPECT_EQ(get_with_timeout(std::move(original)), second);
  EXPECT_EQ(get_value(second), 2);
  EXPECT_EQ(get_value(get_next_page(second)), 3);
  EXPECT_EQ(get_next_page(first)["http"], 410);
  EXPECT_EQ(backend_->cursors.get_open_count(), 0U);
}

TEST_F(Cursors, APageIsInTheStoreBeforeItsReply) {
  start();
  const Json first = open_counter();
  EXPECT_EQ(get_stored_version(), 1);
  const Json second = get_next_page(first);
  EXPECT_EQ(get_stored_version(), 2);
  EXPECT_EQ(query_store("SELECT count(*) FROM record_log"), 1);
  EXPECT_EQ(get_with_timeout(submit(second, CursorRequest::Operation::Release))["http"], 204);
  EXPECT_EQ(query_store("SELECT (SELECT count(*) FROM records) + count(*) FROM record_log"), 0);
}

TEST_F(Cursors, AnIdleCursorIsSavedThenEvictedThenExpired) {
  start({.save_after_ms = 1000});
  const Json first = open_counter();
  advance_time(999ms);
  EXPECT_EQ(query_store("SELECT count(*) FROM records"), 0);
  advance_time(1ms);
  EXPECT_EQ(query_store("SELECT count(*) FROM records"), 1);
  // Only a restore notices that the record has changed.
  query_store("UPDATE records SET checksum = ~checksum");
  advance_time(1min);
  EXPECT_THAT(get_next_page(first).dump(), testing::HasSubstr("checksum"));

  const Json other = open_counter();
  for (const Clock::duration step : {1s, 60s, 3500s}) advance_time(step);
  EXPECT_EQ(backend_->cursors.get_open_count(), 1U);
  advance_time(8min);
  EXPECT_EQ(backend_->cursors.get_open_count(), 0U);
  EXPECT_EQ(get_next_page(other)["http"], 410);
}

TEST_F(Cursors, AnEvictedCursorContinues) {
  start();
  const Json second = get_next_page(open_counter());
  advance_time(1min);
  EXPECT_EQ(query_store("SELECT count(*) FROM record_log"), 0);
  EXPECT_EQ(get_value(get_next_page(second)), 3);
}

TEST_F(Cursors, AQueryHaltsAtItsDeadlineWithTheSolutionsSoFar) {
  start();
  std::future<Json> reply = start_solve(R"({"goal":"X = 1 ; repeat, fail","timeout_ms":5000})");
  while (backend_->scheduler.get_stats().busy_time < 50ms) std::this_thread::yield();
  time_.advance(4999ms);
  EXPECT_EQ(reply.wait_for(10ms), std::future_status::timeout);
  time_.advance(1ms);
  const Json page = get_with_timeout(std::move(reply));
  EXPECT_EQ(page["error"]["code"], "timeout");
  EXPECT_EQ(get_value(page), 1);
}

TEST_F(Cursors, AnInlineTheoryIsCompiledOnce) {
  start();
  for (int attempt = 0; attempt < 3; ++attempt) {
    EXPECT_EQ(get_value(solve(R"j({"theory":"p(7).","goal":"p(X)"})j")), 7);
  }
  EXPECT_EQ(backend_->queries.get_cache().get_stats().hit_count, 2U);
}

}  // namespace
}  // namespace resolvent::server
