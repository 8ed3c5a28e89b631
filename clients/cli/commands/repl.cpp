// resolvent repl.
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/output/diagnostics.hpp"
#include "clients/cli/terminal/line_editor.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent::cli {
namespace {

std::string trim_whitespace(std::string_view text) {
  constexpr std::string_view kWhitespace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kWhitespace), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(kWhitespace) + 1));
}

class Repl {
 public:
  Repl(const ProgramOptions& program, BackendFactory create_backend)
      : bundle_(sources_.read_program(program)),
        backend_(create_backend(program, printer_, input_, InputMode::OneLine)),
        interrupted_(install_interrupt_handler()) {
    if (StandardInput::is_terminal()) editor_.emplace();
  }

  int run() {
    if (editor_) {
      write_error("resolvent " RESOLVENT_VERSION
                  ". Press ; for the next solution, Ctrl-C to cancel, Ctrl-D to exit.\n");
    }
    QueryOutcome outcome = backend_->load(std::move(bundle_));
    // An interactive user can fix the file and consult it again. Piped goals must not run on a
    // partially loaded program.
    if (!editor_ && !outcome.is_normal()) return outcome.get_exit_status();
    for (bool has_failed = false;;) {
      has_failed |= outcome.kind == QueryOutcome::Kind::Failed;
      if (outcome.kind == QueryOutcome::Kind::Halted) return outcome.get_exit_status();
      printer_.abort_goal();
      printer_.flush();
      if (editor_ && interrupted_.exchange(false)) write_error("\nCancelled.\n");
      const std::optional<std::string> goal = read_goal();
      if (interrupted_) return kExitInterrupted;
      if (!goal) return has_failed && !editor_ ? kExitError : kExitSuccess;
      outcome = run_goal(*goal);
    }
  }

 private:
  // Reads up to the next end token. Returns nullopt at end of input.
  std::optional<std::string> read_goal() {
    std::optional<std::size_t> end = find_term_end(pending_input_);
    while (!end) {
      if (is_blank(pending_input_)) pending_input_.clear();
      const std::string line =
          editor_ ? editor_->read_line(pending_input_.empty() ? "?- " : "|  ") : input_.read_line();
      const bool is_interrupted = editor_ && interrupted_.exchange(false);
      if (editor_ && line.empty()) {
        write_error("\n");
        pending_input_.clear();
        if (is_interrupted) continue;
      }
      if (find_invalid_utf8(line) != std::string_view::npos) {
        throw std::runtime_error("standard input is not valid UTF-8");
      }
      if (line.empty() && pending_input_.empty()) return std::nullopt;
      // Ignore a ";" that follows the last solution.
      if (pending_input_.empty() && trim_whitespace(line) == ";") continue;
      pending_input_ += line;
      if (line.empty()) end = pending_input_.size();
      if (line.contains('.')) end = find_term_end(pending_input_);
    }
    std::string goal = trim_whitespace(std::string_view(pending_input_).substr(0, *end));
    pending_input_.erase(0, *end);
    if (editor_) editor_->add_to_history(goal);
    return goal;
  }

  QueryOutcome run_goal(const std::string& goal) {
    QueryOutcome outcome = load_goal_dependencies(goal);
    if (!outcome.is_normal()) return outcome;
    printer_.begin_goal();
    outcome = backend_->solve(goal);
    while (outcome.kind == QueryOutcome::Kind::More && read_next_solution_request()) {
      printer_.continue_answer();
      outcome = backend_->next(1);
    }
    if (outcome.is_normal()) printer_.end_goal(outcome.kind == QueryOutcome::Kind::More);
    if (outcome.kind == QueryOutcome::Kind::More) backend_->close();
    return outcome;
  }

  QueryOutcome load_goal_dependencies(const std::string& goal) {
    SourceBundle bundle;
    try {
      bundle = sources_.read_goal(goal);
    } catch (const std::exception& error) {
      report_failure(error.what());
      return {QueryOutcome::Kind::Failed};
    }
    return bundle.files.empty() ? QueryOutcome{} : backend_->load(std::move(bundle));
  }

  bool read_next_solution_request() {
    printer_.flush();
    if (editor_) {
      return std::string_view("; \tn").contains(StandardInput::read_key());
    }
    if (trim_whitespace(input_.peek_line()) != ";") return false;
    input_.read_line();
    return true;
  }

  SourceFiles sources_;
  SourceBundle bundle_;
  Printer printer_{OutputFormat::TopLevel, sources_};
  StandardInput input_;
  std::unique_ptr<SessionBackend> backend_;
  std::atomic<bool>& interrupted_;
  std::optional<LineEditor> editor_;
  // Input that does not yet form a complete goal.
  std::string pending_input_;
};

}  // namespace

int run_repl(const ProgramOptions& program, BackendFactory create_backend) {
  return Repl(program, create_backend).run();
}

}  // namespace resolvent::cli
