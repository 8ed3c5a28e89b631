// The interface to a local or remote session. A backend writes all results to a Printer. Not
// thread-safe.
#pragma once

#include <memory>

#include "clients/cli/output/printer.hpp"

namespace resolvent::cli {

struct QueryOutcome {
  enum class Kind : std::uint8_t { Done, More, Halted, Failed, Cancelled };

  Kind kind = Kind::Done;
  // The argument of halt/1.
  int halt_status = 0;

  bool is_normal() const { return kind == Kind::Done || kind == Kind::More; }
  // Requires !is_normal().
  int get_exit_status() const;
};

// Converts `error` to an outcome. Prints it unless it was caused by halt/1 or SIGINT.
QueryOutcome handle_error(Printer& printer, const ErrorInfo& error);

// At most one query is open at a time. SIGINT cancels the method call in progress.
class SessionBackend {
 public:
  explicit SessionBackend(std::optional<std::size_t> timeout_ms) : timeout_ms_(timeout_ms) {}
  SessionBackend(const SessionBackend&) = delete;
  SessionBackend& operator=(const SessionBackend&) = delete;
  virtual ~SessionBackend() = default;

  // Consults `bundle`. As on a server, halt/0 in a directive stops only the load.
  QueryOutcome load(SourceBundle bundle);
  // Opens a query for `goal` and prints its first solution.
  QueryOutcome solve(const std::string& goal);
  // Prints up to `limit` more solutions, within the query's remaining timeout. Valid after
  // Kind::More.
  QueryOutcome next(std::size_t limit);
  // Closes the open query. Valid after Kind::More.
  virtual void close() = 0;

 protected:
  using Deadline = std::optional<Clock::time_point>;

  virtual QueryOutcome load_with_deadline(SourceBundle bundle, Deadline deadline) = 0;
  virtual QueryOutcome solve_with_deadline(const std::string& goal, Deadline deadline) = 0;
  virtual QueryOutcome next_with_deadline(std::size_t limit, Deadline deadline) = 0;

 private:
  QueryOutcome run_with_deadline(const std::function<QueryOutcome(Deadline)>& operation);

  std::optional<std::size_t> timeout_ms_;
  Clock::duration elapsed_{};
};

// How many lines of standard input are passed to the program per read.
enum class InputMode : bool { AllLines, OneLine };

// create_local_backend() or create_remote_backend(). The arguments must outlive the backend. Throws
// std::exception.
using BackendFactory = std::unique_ptr<SessionBackend> (*)(const ProgramOptions& options,
                                                           Printer& printer, StandardInput& input,
                                                           InputMode input_mode);

}  // namespace resolvent::cli
