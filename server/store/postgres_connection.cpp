#include "server/store/postgres_connection.hpp"

#include <poll.h>

#include <array>
#include <ranges>

#include "server/store/sql.hpp"

namespace resolvent::server {
namespace {

// The connection fails if no byte is sent or received for this long.
constexpr std::chrono::seconds kIoTimeout{20};

// Makes commits durable, and releases the locks of a replica that hangs in a transaction.
constexpr const char* kSessionSettings =
    "SELECT set_config('synchronous_commit', 'on', false) "
    "WHERE current_setting('synchronous_commit') = 'off';"
    "SET default_transaction_isolation = 'read committed';"
    "SET idle_in_transaction_session_timeout = '15s';"
    "SET client_min_messages = error";

std::string get_first_line(std::string_view text) {
  return std::string(text.substr(0, text.find('\n')));
}

// In a mistyped URL, libpq reads part of the password as the host or the port.
bool is_well_formed_url(const std::string& url) {
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(url.c_str(), nullptr), PQconninfoFree);
  if (!options) return false;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    const std::string_view keyword = option->keyword;
    const std::string_view value = option->val != nullptr ? option->val : "";
    // A leading '@' names an abstract Unix socket.
    if (keyword == "host" && value.find('@', 1) != std::string_view::npos) return false;
    if (keyword == "port" && value.find_first_not_of("0123456789,") != std::string_view::npos)
      return false;
    if (keyword != "password" && keyword != "sslpassword" && value.contains("password="))
      return false;
  }
  return true;
}

// Returns libpq's message for a failed connection attempt on one line. The message quotes parts of
// the URL, any of which may be a misplaced password, so quoted text is replaced by "...".
std::string redact_connection_error(std::string_view message) {
  std::string redacted;
  for (const auto line_range : std::views::split(message, '\n')) {
    const std::string_view line(line_range);
    // An indented line is a hint.
    if (line.empty() || line.starts_with('\t')) continue;
    if (!redacted.empty()) redacted += "; ";
    bool is_quoted = false;
    for (const auto segment : std::views::split(line, '"')) {
      redacted += is_quoted ? R"("...")" : std::string_view(segment);
      is_quoted = !is_quoted;
    }
  }
  return redacted;
}

PGconn* connect_to(const std::string& url) {
  // libpq's own error message would include the URL.
  if (!is_well_formed_url(url)) {
    throw StoreError(
        "the PostgreSQL URL is malformed; percent-encode special characters in the password");
  }
  // libpq expands `dbname` last, so parameters in `url` override these defaults.
  const auto keys = std::to_array<const char*>(
      {"connect_timeout", "fallback_application_name", "keepalives_idle", "keepalives_interval",
       "client_encoding", "target_session_attrs", "dbname", nullptr});
  const auto values = std::to_array<const char*>(
      {"3", "resolvent", "10", "3", "UTF8", "read-write", url.c_str(), nullptr});
  return PQconnectdbParams(keys.data(), values.data(), 1);
}

// Matches a serialization failure, a deadlock, or a foreign key violation caused by another
// replica's concurrent delete.
bool is_conflict_state(const char* state) {
  const std::string_view code = state != nullptr ? state : "";
  return code == "40001" || code == "40P01" || code == "23503";
}

}  // namespace

PostgresConnection::PostgresConnection(const std::string& url)
    : connection_(connect_to(url), PQfinish) {
  if (PQstatus(get()) != CONNECTION_OK || PQsetnonblocking(get(), 1) != 0) {
    throw_error(redact_connection_error(PQerrorMessage(get())));
  }
  PQsetNoticeProcessor(get(), [](void* /*context*/, const char* /*message*/) {}, nullptr);
  execute(kSessionSettings);
}

PostgresConnection::Result PostgresConnection::wait_for_result(int send_status) {
  Result result = receive_result(send_status);
  check_result(result.get());
  return result;
}

void PostgresConnection::commit() {
  bool is_rolled_back = false;
  try {
    const Result result = receive_result(PQsendQuery(get(), "COMMIT"));
    // Severity ERROR aborts the transaction. FATAL, or an error from libpq, can follow the commit.
    const char* severity = PQresultErrorField(result.get(), PG_DIAG_SEVERITY_NONLOCALIZED);
    is_rolled_back = severity != nullptr && std::string_view(severity) == "ERROR";
    check_result(result.get());
  } catch (const StoreError& error) {
    if (is_rolled_back) throw;
    throw CommitUnknownError(error.what());
  }
}

PostgresConnection::Result PostgresConnection::receive_result(int send_status) {
  if (send_status == 0) throw_error(PQerrorMessage(get()));
  for (int flush_status = 0; (flush_status = PQflush(get())) != 0;) {
    if (flush_status < 0) throw_error(PQerrorMessage(get()));
    wait_for_progress(POLLIN | POLLOUT);
  }
  Result last_result(nullptr, PQclear);
  for (;;) {
    while (PQisBusy(get()) != 0) wait_for_progress(POLLIN);
    PGresult* next_result = PQgetResult(get());
    if (next_result == nullptr) break;
    last_result.reset(next_result);
  }
  return last_result;
}

void PostgresConnection::check_result(const PGresult* result) {
  const ExecStatusType status = PQresultStatus(result);
  if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK) return;
  const char* primary = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
  const std::string message = get_first_line(primary != nullptr ? primary : PQerrorMessage(get()));
  if (is_conflict_state(PQresultErrorField(result, PG_DIAG_SQLSTATE)))
    throw TransactionConflict(message);
  // Discard the connection: after a failover, a new one may reach the new primary.
  throw_error(message);
}

bool PostgresConnection::wait_for_socket(short events, std::chrono::milliseconds timeout) {
  pollfd poll_entry{.fd = PQsocket(get()), .events = events};
  if (poll_entry.fd < 0) throw_error(PQerrorMessage(get()));
  if (poll(&poll_entry, 1, static_cast<int>(timeout.count())) == 0) return false;
  if (PQconsumeInput(get()) == 0) throw_error(PQerrorMessage(get()));
  return true;
}

void PostgresConnection::wait_for_progress(short events) {
  if (!wait_for_socket(events, kIoTimeout))
    throw_error("PostgreSQL query timed out after " + std::to_string(kIoTimeout.count()) + " s");
}

void PostgresConnection::throw_error(const std::string& message) {
  is_usable_ = false;
  throw StoreError(get_first_line(message));
}

}  // namespace resolvent::server
