// A libpq connection with a timeout on every wait.
#pragma once

#include <libpq-fe.h>

#include <chrono>
#include <memory>
#include <string>

namespace resolvent::server {

// Not thread-safe. Its methods throw StoreError, whose message never contains the URL's password.
class PostgresConnection {
 public:
  using Result = std::unique_ptr<PGresult, void (*)(PGresult*)>;

  explicit PostgresConnection(const std::string& url);

  PGconn* get() const { return connection_.get(); }
  // False after an error or a timeout.
  bool is_usable() const { return is_usable_ && PQstatus(get()) == CONNECTION_OK; }
  // `send_status` is the return value of a PQsend function. Returns the command's last result.
  Result wait_for_result(int send_status);
  void execute(const std::string& commands) {
    wait_for_result(PQsendQuery(get(), commands.c_str()));
  }
  // Sends COMMIT. Throws CommitUnknownError unless the server confirms a commit or a rollback.
  void commit();
  // Polls the socket for `events`, and consumes the available input. Returns false after `timeout`.
  bool wait_for_socket(short events, std::chrono::milliseconds timeout);

 private:
  Result receive_result(int send_status);
  void check_result(const PGresult* result);
  void wait_for_progress(short events);
  [[noreturn]] void throw_error(const std::string& message);

  std::unique_ptr<PGconn, void (*)(PGconn*)> connection_;
  bool is_usable_ = true;
};

}  // namespace resolvent::server
