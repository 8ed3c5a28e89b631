#include "server/api/admin_handlers.hpp"

#include "protocol/json_writer.hpp"
#include "server/query/query_job.hpp"

namespace resolvent::server {
namespace {

using namespace std::chrono_literals;
using protocol::append_integer;
using protocol::append_string;

// In the order of Scheduler::TaskState.
constexpr auto kTaskStateNames = std::to_array<std::string_view>({"running", "queued", "waiting"});

void append_running_query(std::string& out, const RunningQuery& query) {
  const QueryJob& job = *query.job;
  append_string(out += R"({"id":)", format_request_id(job.get_request_id()));
  append_string(out += R"(,"transport":)", get_enum_name(kTransportNames, job.get_transport()));
  append_string(out += R"(,"state":)", get_enum_name(kTaskStateNames, query.state));
  append_integer(out += R"(,"elapsed_ms":)", (Clock::now() - job.get_arrival_time()) / 1ms);
  append_integer(out += R"(,"run_ms":)", query.run_time / 1ms);
  if (const QueryJob::RequestSummary* summary = job.get_summary()) {
    append_integer(out += R"(,"timeout_ms":)", summary->timeout / 1ms);
    if (summary->goal) append_string(out += R"(,"goal":)", *summary->goal);
    if (summary->use) append_string(out += R"(,"use":)", *summary->use);
  }
  out += '}';
}

}  // namespace

RequestHandlePtr AdminHandlers::check_health(HttpRequest& /*request*/,
                                             const ResponseSinkPtr& sink) {
  sink->respond(Response{.body = "{\"status\":\"ok\"}\n"});
  return nullptr;
}

RequestHandlePtr AdminHandlers::check_readiness(HttpRequest& request, const ResponseSinkPtr& sink) {
  if (auto error = admission_.get_readiness_error()) throw std::move(*error);
  // A shared store fails for every replica at once, and they still serve what does not need it.
  if (const Store::Failure failure = store_.failure(); failure && !store_.is_shared()) {
    throw protocol::Error{protocol::ErrorCode::Overloaded, failure->message};
  }
  return check_health(request, sink);
}

RequestHandlePtr AdminHandlers::list_queries(HttpRequest& /*request*/,
                                             const ResponseSinkPtr& sink) {
  std::vector<RunningQuery> queries = service_.list_running_queries();
  std::ranges::sort(queries, {},
                    [](const RunningQuery& query) { return query.job->get_arrival_time(); });
  std::string out = R"({"queries":[)";
  protocol::append_joined(out, queries,
                          [&](const RunningQuery& query) { append_running_query(out, query); });
  sink->respond(Response{.body = out + "]}\n"});
  return nullptr;
}

RequestHandlePtr AdminHandlers::cancel_query(HttpRequest& request, const ResponseSinkPtr& sink) {
  for (const RunningQuery& query : service_.list_running_queries()) {
    if (format_request_id(query.job->get_request_id()) != request.path_parameter) continue;
    query.job->cancel();
    service_.get_log().info("an operator cancelled a query",
                            {{"request_id", request.path_parameter}});
    sink->respond(Response{kNoContent});
    return nullptr;
  }
  throw protocol::Error{protocol::ErrorCode::NotFound, "no query is running under this id"};
}

}  // namespace resolvent::server
