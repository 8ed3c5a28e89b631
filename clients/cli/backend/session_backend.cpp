#include "clients/cli/backend/session_backend.hpp"

namespace resolvent::cli {

int QueryOutcome::get_exit_status() const {
  if (kind == Kind::Halted) return halt_status;
  return kind == Kind::Cancelled ? kExitInterrupted : kExitError;
}

QueryOutcome handle_error(Printer& printer, const ErrorInfo& error) {
  if (error.code == "halted") {
    // An exit status has 8 bits, so halt(256) would otherwise report success.
    const auto status = static_cast<unsigned char>(error.term);
    return {QueryOutcome::Kind::Halted, status != 0 ? status : kExitError};
  }
  if (error.code == "cancelled" && install_interrupt_handler().load())
    return {QueryOutcome::Kind::Cancelled};
  printer.print_error(error);
  return {QueryOutcome::Kind::Failed};
}

QueryOutcome SessionBackend::load(SourceBundle bundle) {
  elapsed_ = {};
  const QueryOutcome outcome = run_with_deadline(
      [&](Deadline deadline) { return load_with_deadline(std::move(bundle), deadline); });
  return outcome.kind == QueryOutcome::Kind::Halted && outcome.halt_status == 0 ? QueryOutcome{}
                                                                                : outcome;
}

QueryOutcome SessionBackend::solve(const std::string& goal) {
  elapsed_ = {};
  return run_with_deadline([&](Deadline deadline) { return solve_with_deadline(goal, deadline); });
}

QueryOutcome SessionBackend::next(std::size_t limit) {
  return run_with_deadline([&](Deadline deadline) { return next_with_deadline(limit, deadline); });
}

QueryOutcome SessionBackend::run_with_deadline(
    const std::function<QueryOutcome(Deadline)>& operation) {
  const Clock::time_point start = Clock::now();
  Deadline deadline;
  if (timeout_ms_) deadline = start + std::chrono::milliseconds(*timeout_ms_) - elapsed_;
  const QueryOutcome outcome = operation(deadline);
  elapsed_ += Clock::now() - start;
  return outcome;
}

}  // namespace resolvent::cli
