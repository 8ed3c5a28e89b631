// A SessionBackend that runs in this process and uses its standard streams.
#pragma once

#include "clients/cli/backend/session_backend.hpp"
#include "engine/solver/console.hpp"
#include "engine/solver/session.hpp"

namespace resolvent::cli {

class LocalBackend final : public SessionBackend, private Console {
 public:
  // If `input` is null, user_input is empty and the program's output is discarded. `printer` and
  // `input` must outlive the backend.
  LocalBackend(const ProgramOptions& options, Printer& printer, StandardInput* input,
               InputMode input_mode);

  Session& get_session() { return session_; }
  void close() override;

 private:
  QueryOutcome load_with_deadline(SourceBundle bundle, Deadline deadline) override;
  QueryOutcome solve_with_deadline(const std::string& goal, Deadline deadline) override;
  QueryOutcome next_with_deadline(std::size_t limit, Deadline deadline) override;
  std::string read() override;
  void write(Channel channel, std::string_view text) override;

  QueryOutcome run_catching_errors(const std::function<QueryOutcome()>& operation);
  QueryOutcome run(Query& query, std::size_t limit, Deadline deadline);
  void flush_output();

  Printer& printer_;
  StandardInput* input_;
  InputMode input_mode_;
  const std::atomic<bool>& interrupted_;
  Session session_;
  // Buffered user_output text that has not been passed to `printer_`.
  std::string output_;
  std::optional<Query> goal_;
};

std::unique_ptr<SessionBackend> create_local_backend(const ProgramOptions& options,
                                                     Printer& printer, StandardInput& input,
                                                     InputMode input_mode);

}  // namespace resolvent::cli
