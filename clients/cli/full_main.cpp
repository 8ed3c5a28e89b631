// libexec/resolvent/resolvent-full: every command, including the server, the network client and the
// REPL.
#include <sys/prctl.h>

#include <string_view>

#include "clients/cli/backend/local_backend.hpp"
#include "clients/cli/commands/commands.hpp"
#include "clients/cli/remote/remote_backend.hpp"
#include "server/server.hpp"

namespace resolvent::cli {
namespace {

int run_command(const Command& command) {
  const ProgramOptions& program = command.program;
  const BackendFactory create_backend =
      program.server.url.empty() ? create_local_backend : create_remote_backend;
  switch (command.kind) {
    case Command::Kind::Query: return run_query(program, command.query, create_backend);
    case Command::Kind::Repl: return run_repl(program, create_backend);
    case Command::Kind::Check: return run_check(program);
    case Command::Kind::Theory: return run_theory(program, command.theory);
  }
  std::unreachable();
}

}  // namespace
}  // namespace resolvent::cli

int main(int argc, char** argv) {
  using namespace resolvent;
  // The process name that ps and pgrep show.
  prctl(PR_SET_NAME, "resolvent");
  if (argc >= 2 && argv[1] == std::string_view("serve")) {
    return server::run_command_line(argc, argv, Program::built_in);
  }
  return cli::run_command_line({argv + 1, argv + argc}, cli::run_command);
}
