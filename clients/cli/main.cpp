// bin/resolvent. Runs `check` and a local `query` itself, and executes the full executable for any
// other command, because loading that one's shared libraries takes longer than a small query.
#include <unistd.h>

#include <filesystem>
#include <string_view>

#include "clients/cli/backend/local_backend.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/output/diagnostics.hpp"

namespace resolvent::cli {
namespace {

// The status that a shell uses for a missing command.
constexpr int kExitCannotExecute = 127;

// Returns only on failure.
int exec_full_executable(char** argv) {
  std::error_code error;
  std::filesystem::path path = std::filesystem::read_symlink("/proc/self/exe", error);
  if (error) {
    report_failure("cannot read /proc/self/exe: " + error.message());
    return kExitCannotExecute;
  }
  path = (path.parent_path() / RESOLVENT_FULL_DIRECTORY / "resolvent-full").lexically_normal();
  execv(path.c_str(), argv);
  error.assign(errno, std::generic_category());
  report_failure("cannot execute " + path.string() + ": " + error.message());
  return kExitCannotExecute;
}

}  // namespace
}  // namespace resolvent::cli

int main(int argc, char** argv) {
  using namespace resolvent::cli;
  if (argc >= 2 && argv[1] == std::string_view("serve")) return exec_full_executable(argv);
  return run_command_line({argv + 1, argv + argc}, [argv](const Command& command) {
    if (command.kind == Command::Kind::Check) return run_check(command.program);
    if (command.kind == Command::Kind::Query && command.program.server.url.empty()) {
      return run_query(command.program, command.query, create_local_backend);
    }
    return exec_full_executable(argv);
  });
}
