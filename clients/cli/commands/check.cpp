// resolvent check.
#include "clients/cli/backend/local_backend.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/output/diagnostics.hpp"
#include "engine/analysis/undefined_predicates.hpp"
#include "engine/library/loader/load_context.hpp"
#include "engine/machine/library.hpp"

namespace resolvent::cli {
namespace {

constexpr std::size_t kDefaultTimeoutMs = 60'000;

// Replaces initialization/1,2: adds the goal as a clause body, so that it is checked but not run.
Outcome record_initialization(Request& request) {
  Loading& load_context = request.get_extension<Loading>();
  if (load_context.depth() == 0) return Outcome::Yes;
  Heap& heap = request.heap();
  const Loading::Place location = load_context.unit().place;
  const Cell head = heap.atom("$initialization of " + std::string(heap.atom_text(location.source)));
  request.emit(effect::DeclarePredicate{functor(head, 0), {.source = location.source}});
  request.emit(effect::AddClause{head, request.callable(0), Position::Last, effect::Storage::Static,
                                 static_cast<std::uint32_t>(location.line)});
  return Outcome::Yes;
}

std::shared_ptr<const Library> create_check_library() {
  auto library = std::make_shared<Library>("check");
  for (const std::size_t arity : {1, 2}) {
    library->deterministic({"initialization", arity}, "", record_initialization, Purity::Changes);
  }
  return library;
}

// Adds the line and column of `call`. The engine records only the first line of a clause and one
// file per predicate, so the position is found by scanning the sources.
std::string format_warning(const SourceFiles& sources, const UndefinedCall& call) {
  std::vector<const SourceText*> files = sources.get_files();
  std::stable_partition(files.begin(), files.end(),
                        [&](const SourceText* file) { return file->get_name() == call.source; });
  for (const SourceText* file : files) {
    if (const auto offset = find_in_body(*file, call.line, call.name)) {
      const TextPosition position = file->get_position(*offset);
      return Fault{file->get_name(), position.line, position.column, call.message}.to_string();
    }
  }
  if (call.source.empty() || call.line == 0) return call.message;
  return Fault{call.source, call.line, 1, call.message}.to_string();
}

}  // namespace

int run_check(const ProgramOptions& program) {
  ProgramOptions options = program;
  options.timeout_ms = program.timeout_ms.value_or(kDefaultTimeoutMs);
  SourceFiles sources;
  SourceBundle bundle = sources.read_program(options);
  Printer printer(OutputFormat::Quiet, sources);
  LocalBackend backend(options, printer, nullptr, InputMode::AllLines);
  backend.get_session().load_library(create_check_library());
  const QueryOutcome outcome = backend.load(std::move(bundle));
  if (outcome.kind == QueryOutcome::Kind::Halted) {
    throw std::runtime_error("a directive halted with status " +
                             std::to_string(outcome.halt_status));
  }
  if (!outcome.is_normal()) return outcome.get_exit_status();

  std::string previous_warning;
  for (const UndefinedCall& call :
       find_undefined_calls(std::move(backend.get_session()).freeze().layer())) {
    const std::string warning = format_warning(sources, call);
    if (warning != std::exchange(previous_warning, warning)) printer.print_warning(warning);
  }
  return printer.get_warning_count() == 0 ? kExitSuccess : kExitFailure;
}

}  // namespace resolvent::cli
