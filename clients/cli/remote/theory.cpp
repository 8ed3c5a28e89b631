// resolvent theory.
#include <unistd.h>

#include <thread>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/output/diagnostics.hpp"
#include "clients/cli/remote/remote_backend.hpp"
#include "clients/cli/remote/transport.hpp"
#include "server/util/secure_random.hpp"

namespace resolvent::cli {
namespace {

using Subcommand = TheoryRequest::Subcommand;
using Row = std::vector<std::string>;

constexpr const char* kDefaultUrl = "http://127.0.0.1:8080";
constexpr std::size_t kLargeUpload = 1'000'000;

std::string megabytes(std::size_t bytes) {
  const std::size_t tenths = (bytes + 50'000) / 100'000;
  return std::to_string(tenths / 10) + "." + std::to_string(tenths % 10);
}

// A terminal has one line that is written over; a log gets a line for each quarter.
std::function<void(std::size_t)> progress_meter(std::size_t total) {
  const bool is_terminal = isatty(STDERR_FILENO) != 0;
  const std::size_t steps = is_terminal ? 100 : 4;
  return [=, shown = std::size_t{0}](std::size_t sent) mutable {
    const std::size_t step = sent * steps / total;
    if (std::exchange(shown, step) == step) return;
    const bool is_last = sent == total;
    write_error(std::string(is_terminal ? "\r" : "") + "sent " + megabytes(sent) + " of " +
                megabytes(total) + " MB (" + std::to_string(sent * 100 / total) + "%)" +
                (is_last ? "; the server is loading it" : "") +
                (is_last || !is_terminal ? "\n" : ""));
  };
}

HttpRequest request_for(const ProgramOptions& program, const TheoryRequest& request,
                        SourceFiles& sources) {
  HttpRequest http{.path = {"v1", "theories"}};
  if (request.subcommand != Subcommand::List) {
    if (request.name.empty()) throw std::runtime_error("the theory's name is empty");
    http.path.push_back(request.name);
  }
  if (request.if_version == 0U) {
    http.headers.emplace_back("If-None-Match", "*");
  } else if (request.if_version) {
    http.headers.emplace_back("If-Match", '"' + std::to_string(*request.if_version) + '"');
  }
  if (request.subcommand == Subcommand::Put || request.subcommand == Subcommand::Delete) {
    const std::string key = request.idempotency_key.value_or(server::new_secret());
    if (key.empty() ||
        !std::ranges::all_of(key, [](char byte) { return byte > ' ' && byte <= '~'; })) {
      throw std::runtime_error("--idempotency-key must be printable ASCII without spaces");
    }
    http.headers.emplace_back("Idempotency-Key", key);
  }
  if (request.subcommand == Subcommand::Delete) http.method = "DELETE";
  if (request.subcommand != Subcommand::Put) return http;
  http.method = "PUT";
  append_source_bundle(http.body = "{", sources.read_theory(program), program);
  if (program.timeout_ms) http.body += R"(,"timeout_ms":)" + std::to_string(*program.timeout_ms);
  if (request.replace_facts) http.body += R"(,"replace_facts":true)";
  http.body += '}';
  if (http.body.size() >= kLargeUpload) http.on_progress = progress_meter(http.body.size());
  return http;
}

// Repeats a write whose outcome is unknown, which its Idempotency-Key makes safe. Returns the first
// reply if no repeat is conclusive.
std::string send_until_outcome_is_known(const ServerOptions& server, const HttpRequest& http) {
  constexpr int kMaxRetries = 5;
  const auto get_error_code = [](const std::string& body) {
    return body.empty() ? "" : parse_reply(body).error.code;
  };
  std::string first_body = send_request(server, http);
  if (get_error_code(first_body) != "commit_unknown") return first_body;
  for (int retry = 0; retry < kMaxRetries; ++retry) {
    std::this_thread::sleep_for(std::chrono::seconds(1));
    std::string body = send_request(server, http);
    const std::string code = get_error_code(body);
    if (code != "commit_unknown" && code != "overloaded") return body;
  }
  return first_body;
}

std::string table(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at)
      widths[at] = std::max(widths[at], row[at].size());
  }
  std::string text;
  for (const Row& row : rows) {
    for (std::size_t at = 0; at + 1 < row.size(); ++at) {
      text.append(row[at]).append(widths[at] + 2 - row[at].size(), ' ');
    }
    text.append(row.back()).append("\n");
  }
  return text;
}

std::string summary(Subcommand subcommand, const Reply& reply) {
  using std::to_string;
  const std::string title = reply.theory.name + ": version " + to_string(reply.theory.version);
  if (subcommand == Subcommand::Put) return title + "\n";
  const bool is_list = subcommand == Subcommand::List;
  std::vector<Row> rows{is_list ? Row{"NAME", "VERSION", "BYTES"}
                                : Row{"PREDICATE", "CLAUSES", "KIND"}};
  for (const Reply::TheoryInfo& item : reply.items) {
    rows.push_back(is_list ? Row{item.name, to_string(item.version), to_string(item.bytes)}
                           : Row{item.name + "/" + to_string(item.arity), to_string(item.clauses),
                                 item.dynamic ? "dynamic" : "static"});
  }
  return (is_list ? "" : title + ", " + to_string(reply.theory.bytes) + " bytes\n") + table(rows);
}

}  // namespace

int run_theory(const ProgramOptions& program, const TheoryRequest& request) {
  ServerOptions server = program.server;
  if (server.url.empty()) server.url = kDefaultUrl;
  SourceFiles sources;
  const std::string body =
      send_until_outcome_is_known(server, request_for(program, request, sources));
  if (body.empty() && request.subcommand == Subcommand::Delete) return kExitSuccess;
  const Reply reply = parse_reply(body);
  StandardOutput out;
  for (const std::string& warning : reply.warnings) report_warning(sources, warning);
  if (request.json) out.write(body);
  if (!reply.error.json.empty()) {
    report_error(sources, reply.error);
    return kExitError;
  }
  if (request.json) return kExitSuccess;
  out.write(reply.output);
  out.start_line();
  out.write(summary(request.subcommand, reply));
  if (request.subcommand == Subcommand::Put && isatty(STDOUT_FILENO) != 0) {
    out.write("rows: " + std::to_string(reply.theory.added) + " added, " +
              std::to_string(reply.theory.removed) + " removed\n");
  }
  return kExitSuccess;
}

}  // namespace resolvent::cli
