// The commands of `resolvent` except `serve`. Each returns the exit status, or throws
// std::exception if it cannot start.
#pragma once

#include <functional>

#include "clients/cli/backend/session_backend.hpp"
#include "clients/cli/commands/options.hpp"

namespace resolvent::cli {

int run_query(const ProgramOptions& program, const QueryRequest& request,
              BackendFactory create_backend);
int run_check(const ProgramOptions& program);
// These two are linked only into the full executable.
int run_repl(const ProgramOptions& program, BackendFactory create_backend);
int run_theory(const ProgramOptions& program, const TheoryRequest& request);

// Parses `arguments` and passes the result to `run_command`. Reports any exception instead of
// throwing it.
int run_command_line(const std::vector<std::string>& arguments,
                     const std::function<int(const Command&)>& run_command);

}  // namespace resolvent::cli
