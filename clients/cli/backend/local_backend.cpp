#include "clients/cli/backend/local_backend.hpp"

#include <thread>

namespace resolvent::cli {
namespace {

constexpr std::size_t kDefaultMemoryMb = 2048;
constexpr std::size_t kOutputBufferBytes = 32'768;
// Upper bound on the delay before output and warnings are flushed, and before a sleeping query is
// cancelled by SIGINT.
constexpr auto kTimeSlice = std::chrono::milliseconds(20);

// Intentionally leaked: destroying the program at exit takes 10% of the run time of a small query.
const Program& get_built_in_program() {
  static const Program* const program = new Program(Program::built_in_for_one_thread());
  return *program;
}

}  // namespace

LocalBackend::LocalBackend(const ProgramOptions& options, Printer& printer, StandardInput* input,
                           InputMode input_mode)
    : SessionBackend(options.timeout_ms),
      printer_(printer),
      input_(input),
      input_mode_(input_mode),
      interrupted_(install_interrupt_handler()),
      session_(get_built_in_program(),
               {.memory_limit = options.memory_mb.value_or(kDefaultMemoryMb) << 20}) {
  session_.attach_console(*this);
}

QueryOutcome LocalBackend::load_with_deadline(SourceBundle bundle, Deadline deadline) {
  return run_catching_errors([&] {
    Query query =
        session_.consult({.files = std::move(bundle.files), .theory = std::move(bundle.theory)});
    return run(query, kAllSolutions, deadline);
  });
}

QueryOutcome LocalBackend::solve_with_deadline(const std::string& goal, Deadline deadline) {
  const Slice slice{.deadline = deadline.value_or(Clock::time_point::max()),
                    .cancelled = &interrupted_};
  return run_catching_errors(
      [&] { return run(goal_.emplace(session_.solve(goal, {}, slice)), 1, deadline); });
}

QueryOutcome LocalBackend::next_with_deadline(std::size_t limit, Deadline deadline) {
  return run_catching_errors([&] { return goal_ ? run(*goal_, limit, deadline) : QueryOutcome{}; });
}

void LocalBackend::close() {
  goal_.reset();
  flush_output();
}

QueryOutcome LocalBackend::run_catching_errors(const std::function<QueryOutcome()>& operation) {
  try {
    return operation();
  } catch (const Refusal& load_error) {
    return handle_error(printer_, make_error_info(load_error));
  } catch (const LimitReached& exceeded) {
    close();
    if (exceeded.limit == Limit::Cancelled) return {QueryOutcome::Kind::Cancelled};
    return handle_error(printer_, make_error_info(halt_for(exceeded.limit), nullptr));
  }
}

QueryOutcome LocalBackend::run(Query& query, std::size_t limit, Deadline deadline) {
  Slice slice{.pause_at = Clock::now() + kTimeSlice,
              .deadline = deadline.value_or(Clock::time_point::max()),
              .cancelled = &interrupted_};
  for (;;) {
    const Progress status = query.run(slice);
    flush_output();
    for (const std::string& warning : query.take_warnings()) printer_.print_warning(warning);
    if (status == Progress::Solution) {
      query.heap().pace().begin({.cancelled = &interrupted_});
      printer_.print_solution(query.heap(), session_.operators(), query.solution());
      if (!query.is_open()) return {};
      if (--limit == 0) return {QueryOutcome::Kind::More};
    } else if (status == Progress::Done) {
      return {query.halt().code == Halt::Code::Halted ? QueryOutcome::Kind::Halted
                                                      : QueryOutcome::Kind::Done};
    } else if (status == Progress::Halted) {
      return handle_error(printer_, make_error_info(query.halt(), &query.heap()));
    } else if (status == Progress::Refused) {
      return handle_error(printer_, make_error_info(query.refusal()));
    }
    if (status == Progress::Solution && Clock::now() < slice.pause_at) continue;
    printer_.flush();
    if (status == Progress::Sleeping) {
      std::this_thread::sleep_until(std::min(query.wake_time(), Clock::now() + kTimeSlice));
    }
    slice.pause_at = Clock::now() + kTimeSlice;
  }
}

std::string LocalBackend::read() {
  if (input_ == nullptr) return {};
  flush_output();
  printer_.flush();
  std::string text;
  if (!interrupted_)
    text = input_mode_ == InputMode::OneLine ? input_->read_line() : input_->read_available_lines();
  if (interrupted_) throw LimitReached{Limit::Cancelled};
  return text;
}

void LocalBackend::write(Channel channel, std::string_view text) {
  if (input_ == nullptr) return;
  if (channel == Channel::Output) output_ += text;
  if (channel == Channel::Error || output_.size() >= kOutputBufferBytes) flush_output();
  if (channel == Channel::Error) printer_.print_error_output(text);
}

void LocalBackend::flush_output() {
  printer_.print_output(output_);
  output_.clear();
}

std::unique_ptr<SessionBackend> create_local_backend(const ProgramOptions& options,
                                                     Printer& printer, StandardInput& input,
                                                     InputMode input_mode) {
  if (!options.use.empty()) throw std::runtime_error("--use requires --url");
  return std::make_unique<LocalBackend>(options, printer, &input, input_mode);
}

}  // namespace resolvent::cli
