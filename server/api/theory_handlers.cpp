#include "server/api/theory_handlers.hpp"

#include <strings.h>

#include "engine/solver/session/program_delta.hpp"
#include "protocol/json_writer.hpp"

namespace resolvent::server {
namespace {

using protocol::append_integer;
using protocol::append_joined;
using protocol::append_string;
using protocol::Error;
using protocol::ErrorCode;

constexpr unsigned kNotModified = 304;

// These two leave the object open.
void begin_theory_object(std::string& out, std::string_view name, std::uint64_t version) {
  append_string(out += R"({"name":)", name);
  append_integer(out += R"(,"version":)", version);
}

void begin_theory_summary(std::string& out, const TheoryVersion& theory) {
  begin_theory_object(out, theory.name, theory.number);
  append_integer(out += R"(,"bytes":)", theory.count_bytes());
}

Response make_list_response(const std::vector<VersionPtr>& theories) {
  std::string out = R"({"theories":[)";
  append_joined(out, theories, [&](const VersionPtr& theory) {
    begin_theory_summary(out, *theory);
    out += '}';
  });
  return {.body = out + "]}\n"};
}

Response make_theory_response(const TheoryVersion& theory) {
  std::string out;
  begin_theory_summary(out, theory);
  out += R"(,"predicates":[)";
  append_joined(out, summarise(theory.program), [&](const PredicateSummary& predicate) {
    append_string(out += R"({"name":)", predicate.name);
    append_integer(out += R"(,"arity":)", predicate.arity);
    append_integer(out += R"(,"clauses":)", predicate.clauses);
    out += predicate.dynamic ? R"(,"dynamic":true})" : R"(,"dynamic":false})";
  });
  return {.body = out + "]}\n", .etag = theory.number};
}

Response make_write_response(std::string_view name, const WriteResult& result) {
  std::string out;
  begin_theory_object(out, name, result.version);
  append_integer(out += R"(,"added":)", result.added_count);
  append_integer(out += R"(,"removed":)", result.removed_count);
  out += R"(,"warnings":[)";
  append_joined(out, result.warnings, [&](const std::string& text) { append_string(out, text); });
  out += ']';
  if (!result.output.empty()) append_string(out += R"(,"output":)", result.output);
  return {.body = out + "}\n", .etag = result.version};
}

// `make_response` may throw protocol::Error.
template <typename Value, typename MakeResponse>
Done<Value> make_responder(ResponseSinkPtr sink, MakeResponse make_response) {
  return [sink = std::move(sink),
          make_response = std::move(make_response)](const Result<Value>& result) {
    try {
      sink->respond(result ? std::make_shared<const Response>(make_response(*result))
                           : make_error_response(result.error()));
    } catch (const Error& error) {
      sink->respond(make_error_response(error));
    }
  };
}

bool parse_replace_facts(std::string_view query, TheoryWrite::Kind kind) {
  if (query.size() <= 1) return false;
  if (kind == TheoryWrite::Kind::Put) {
    if (query == "?replace_facts=true") return true;
    if (query == "?replace_facts=false") return false;
  }
  throw Error{ErrorCode::BadRequest, "unknown query parameter " + protocol::in_quotes(query) +
                                         "; only PUT has one, replace_facts=true or false"};
}

}  // namespace

RequestHandlePtr TheoryHandlers::list_theories(HttpRequest& request, const ResponseSinkPtr& sink) {
  if (request.precondition.check_read(0)) {
    sink->respond(Response{kNotModified});
  } else {
    theories_.fetch_all(make_responder<std::vector<VersionPtr>>(sink, make_list_response));
  }
  return nullptr;
}

RequestHandlePtr TheoryHandlers::get_theory(HttpRequest& request, const ResponseSinkPtr& sink) {
  const auto make_response = [precondition = request.precondition](const VersionPtr& theory) {
    return precondition.check_read(theory->number)
               ? Response{.status = kNotModified, .etag = theory->number}
               : make_theory_response(*theory);
  };
  theories_.fetch_latest(request.path_parameter, make_responder<VersionPtr>(sink, make_response));
  return nullptr;
}

RequestHandlePtr TheoryHandlers::write_theory(TheoryWrite::Kind kind, HttpRequest& request,
                                              const ResponseSinkPtr& sink) {
  constexpr std::string_view kTextType = "text/";
  const bool is_text =
      kind == TheoryWrite::Kind::Put &&
      strncasecmp(request.content_type.c_str(), kTextType.data(), kTextType.size()) == 0;
  const auto make_response = [name = request.path_parameter, kind](const WriteResult& result) {
    return kind == TheoryWrite::Kind::Delete ? Response{kNoContent}
                                             : make_write_response(name, result);
  };
  theories_.submit_write(
      {kind, request.path_parameter, std::exchange(request.body, {}), is_text,
       parse_replace_facts(request.query, kind), request.precondition, request.idempotency_key},
      make_responder<WriteResult>(sink, make_response));
  return nullptr;
}

}  // namespace resolvent::server
