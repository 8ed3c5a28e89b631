// resolvent query.
#include "clients/cli/commands/commands.hpp"

namespace resolvent::cli {

int run_query(const ProgramOptions& program, const QueryRequest& request,
              BackendFactory create_backend) {
  if (program.files.empty() && !request.goal) {
    throw std::runtime_error("query requires a FILE argument or --goal");
  }
  SourceFiles sources;
  SourceBundle bundle = sources.read_program(program);
  if (request.goal) {
    SourceBundle goal_bundle = sources.read_goal(*request.goal);
    std::ranges::move(goal_bundle.files, std::back_inserter(bundle.files));
    bundle.needs_input |= goal_bundle.needs_input;
  }
  Printer printer(request.format, sources);
  StandardInput input;
  const auto backend = create_backend(program, printer, input, InputMode::AllLines);
  QueryOutcome outcome = backend->load(std::move(bundle));
  if (!outcome.is_normal()) return outcome.get_exit_status();
  if (!request.goal) return kExitSuccess;

  outcome = backend->solve(*request.goal);
  // A goal without named variables is solved once: backtracking would repeat its side effects.
  const Printer::SolutionCounts counts = printer.get_counts();
  const bool is_limit_reached = counts.solution_count >= (counts.has_variables ? request.limit : 1);
  if (outcome.kind == QueryOutcome::Kind::More && !is_limit_reached) {
    outcome = backend->next(request.limit - counts.solution_count);
  }
  if (!outcome.is_normal()) {
    printer.continue_answer();
    return outcome.get_exit_status();
  }
  printer.end_goal(outcome.kind == QueryOutcome::Kind::More);
  if (outcome.kind == QueryOutcome::Kind::More) backend->close();
  return printer.get_counts().solution_count != 0 ? kExitSuccess : kExitFailure;
}

}  // namespace resolvent::cli
