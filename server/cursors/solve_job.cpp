// POST /v1/solve: parses the request, resolves its stored theory, and runs the first page.
#include "server/cursors/cursor_registry.hpp"
#include "server/cursors/cursor_state.hpp"
#include "server/cursors/page_job.hpp"

namespace resolvent::server {

class CursorRegistry::SolveJob final : public PageJob {
 public:
  SolveJob(CursorRegistry& registry, std::shared_ptr<ResponseSink> sink, std::uint64_t request_id,
           std::size_t loop_index)
      : PageJob(registry.service_, request_id, registry.service_.get_time()),
        registry_(registry),
        sink_(std::move(sink)),
        loop_index_(loop_index) {}

  // Throws protocol::Error.
  void set_body(std::string& body) {
    if (body.size() > kSmallRequestBytes) {
      body_ = std::exchange(body, {});
      return;
    }
    parse_request(body);
    accept_request(body);
    resolve_theory();
  }

 private:
  enum class Phase : std::uint8_t { Unparsed, Parsing, Parsed, Accepted, Fetching, Fetched };

  void prepare() override {
    if (phase_ == Phase::Unparsed && body_.size() > kLargeRequestBytes) {
      phase_ = Phase::Parsing;
      registry_.parser_executor_.post([this, self = shared_from_this()] {
        if (!has_replied()) parse_request(body_);
        wake();
      });
    } else if (phase_ == Phase::Unparsed) {
      parse_request(body_);
    }
    if (phase_ == Phase::Parsed) accept_request(std::exchange(body_, {}));
    if (phase_ == Phase::Accepted) resolve_theory();
    if (phase_ != Phase::Fetched) return;
    if (!fetched_theory_) throw std::move(fetched_theory_).error();
    create_execution(std::move(*fetched_theory_));
  }

  void parse_request(std::string_view body) {
    request_ = get_service().get_budget().parse_request(body, protocol::Route::Solve);
    phase_ = Phase::Parsed;
  }

  void accept_request(std::string_view body) {
    if (request_.error) throw std::move(*request_.error);
    phase_ = Phase::Accepted;
    set_request(request_, {}, request_.settings.keep.value_or(false));
    if (!is_kept()) return;
    const protocol::Limits& limits = get_service().get_limits();
    if (registry_.get_open_count() >= limits.cursors) {
      throw overloaded(limits, &protocol::Limits::cursors);
    }
    original_request_ = throw_on_error([&] {
      return std::make_unique<OriginalRequest>(std::string(body),
                                               get_service().get_budget().get_account());
    });
  }

  void resolve_theory() {
    if (!request_.use) return create_execution(nullptr);
    TheoryService& theories = get_service().get_theories();
    if (VersionPtr version =
            theories.find_version(*request_.use, request_.min_version, request_.version)) {
      return create_execution(std::move(version));
    }
    phase_ = Phase::Fetching;
    theories.fetch_version(*request_.use, request_.min_version, request_.version,
                           [this, self = shared_from_this()](Result<VersionPtr> version) {
                             fetched_theory_ = std::move(version);
                             phase_ = Phase::Fetched;
                             wake();
                           });
  }

  void create_execution(VersionPtr theory) {
    set_execution(throw_on_error([&] {
      return std::make_unique<QueryExecution>(get_service(), std::move(request_),
                                              std::move(theory));
    }));
  }

  // Before the query starts, a lack of memory is a refusal rather than a halt.
  template <typename Function>
  std::invoke_result_t<Function> throw_on_error(Function function) const {
    auto result = get_service().get_errors().try_call(function);
    if (!result) throw std::move(result).error();
    return std::move(*result);
  }

  std::string create_cursor() override { return registry_.create_cursor(loop_index_); }

  void on_finish() override {
    OpenQuery query = take_open_query();
    if (!query.execution) return std::exchange(sink_, nullptr)->respond(take_page());
    auto request = std::make_shared<CursorRequest>(
        CursorRequest{CursorRequest::Operation::Open, query.cursor, std::move(sink_)});
    registry_.dispatch(std::move(request),
                       std::make_unique<CursorState>(CursorState{"", take_page(), std::move(query),
                                                                 std::move(original_request_)}));
  }

  CursorRegistry& registry_;
  std::shared_ptr<ResponseSink> sink_;
  const std::size_t loop_index_;
  // In Phase::Parsing another thread has `body_` and `request_`, and in Phase::Fetching
  // `fetched_theory_`.
  std::atomic<Phase> phase_{Phase::Unparsed};
  std::string body_;
  protocol::Request request_;
  Result<VersionPtr> fetched_theory_;
  std::unique_ptr<OriginalRequest> original_request_;
};

std::shared_ptr<RequestHandle> CursorRegistry::solve(std::string& body,
                                                     std::shared_ptr<ResponseSink> sink,
                                                     std::uint64_t request_id,
                                                     std::size_t loop_index) {
  const auto job = std::make_shared<SolveJob>(*this, std::move(sink), request_id, loop_index);
  job->set_body(body);
  job->start(caches_[loop_index].get_loop());
  return job;
}

}  // namespace resolvent::server
