// Parses the options of every command except `serve`.
#include <CLI/CLI.hpp>

#include "clients/cli/commands/commands.hpp"
#include "clients/cli/output/diagnostics.hpp"
#include "clients/cli/terminal/terminal.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent::cli {
namespace {

using Subcommand = TheoryRequest::Subcommand;

// Small enough that a limit cannot overflow when converted to bytes or nanoseconds.
constexpr std::size_t kMaxLimitValue = std::size_t{1} << 40;

class CommandLine {
 public:
  CommandLine() {
    app_.set_version_flag("--version", "resolvent " RESOLVENT_VERSION);
    app_.require_subcommand(1);
    app_.footer(
        "Exit status: 0 on success, 1 if there is no solution or check has warnings, 2 on error.");
    app_.add_subcommand("serve", "Serve queries over HTTP and WebSocket");
    add_query_command();
    add_repl_command();
    add_check_command();
    add_theory_command();
  }

  int run(const std::vector<std::string>& arguments,
          const std::function<int(const Command&)>& run_command) {
    if (arguments.empty()) {
      std::cerr << app_.help();
      return kExitError;
    }
    require_known_command(arguments.front());
    const auto separator = std::ranges::find(arguments, "--");
    if (separator != arguments.end())
      command_.program.arguments.assign(separator + 1, arguments.end());
    try {
      app_.parse(std::vector(std::make_reverse_iterator(separator), arguments.rend()));
    } catch (const CLI::ParseError& error) {
      return app_.exit(error) == 0 ? kExitSuccess : kExitError;
    }
    return run_command(command_);
  }

 private:
  // CLI11's own error would not include the unknown `name`.
  void require_known_command(const std::string& name) const {
    const auto has_name = [&](const CLI::App* command) { return command->check_name(name); };
    if (name.starts_with('-') || !app_.get_subcommands(has_name).empty()) return;
    throw std::runtime_error("unknown command '" + name + "'; run resolvent --help for the list");
  }

  // `declare_options` runs only if the command is selected, which reduces start-up time.
  void add_command(CLI::App& parent, const char* name, const char* summary,
                   std::function<void(CLI::App&)> declare_options, Command::Kind kind) {
    CLI::App* command = parent.add_subcommand(name, summary);
    command->preparse_callback([command, declare_options = std::move(declare_options)](
                                   std::size_t /*remaining*/) { declare_options(*command); });
    command->callback([this, kind] { command_.kind = kind; });
  }

  static CLI::Validator make_positive_validator() {
    return CLI::Range(std::size_t{1}, kMaxLimitValue).description("");
  }

  void add_server_options(CLI::App& command) {
    ServerOptions& server = command_.program.server;
    command.add_option("--url", server.url, "server URL: http://HOST:PORT or https://HOST")
        ->envname("RESOLVENT_URL");
    command.add_option("--token", server.token, "bearer token for the server")
        ->envname("RESOLVENT_TOKEN");
    command.add_option("--token-file", server.token_file, "file that contains the bearer token")
        ->envname("RESOLVENT_TOKEN_FILE");
  }

  CLI::Option* add_program_options(CLI::App& command) {
    command
        .add_option("--attach", command_.program.attachments,
                    "text file that the program can open; repeatable")
        ->allow_extra_args(false);
    command
        .add_option("--timeout-ms", command_.program.timeout_ms,
                    "timeout for loading and for each goal")
        ->check(make_positive_validator());
    command
        .add_option("--memory-mb", command_.program.memory_mb,
                    "memory limit for the program and its goals")
        ->check(make_positive_validator());
    return command.add_option("FILE", command_.program.files,
                              "Prolog source files, loaded in order");
  }

  void add_session_options(CLI::App& command) {
    add_program_options(command);
    add_server_options(command);
    CLI::Option* use = command.add_option("--use", command_.program.use,
                                          "name of a stored theory to query; requires --url");
    command
        .add_option("--use-version", command_.program.use_version,
                    "version of the stored theory; by default, the latest")
        ->check(make_positive_validator())
        ->needs(use);
    command.footer("Arguments after -- are passed to the program in the argv flag.");
  }

  void add_query_command() {
    const auto declare_options = [this](CLI::App& command) {
      command.add_option("-g,--goal", command_.query.goal,
                         "goal to solve; if omitted, only load the files");
      command
          .add_option("-n,--limit", command_.query.limit, "maximum number of solutions to print")
          ->check(make_positive_validator());
      CLI::Option* json = command.add_flag_callback(
          "--json", [this] { command_.query.format = OutputFormat::Json; }, "print JSON Lines");
      command
          .add_flag_callback(
              "-q,--quiet", [this] { command_.query.format = OutputFormat::Quiet; },
              "do not print solutions")
          ->excludes(json);
      add_session_options(command);
    };
    add_command(app_, "query", "Solve a goal locally or on a server", declare_options,
                Command::Kind::Query);
  }

  void add_repl_command() {
    add_command(
        app_, "repl", "Start an interactive top level",
        [this](CLI::App& command) { add_session_options(command); }, Command::Kind::Repl);
  }

  void add_check_command() {
    add_command(
        app_, "check", "Report syntax errors, singletons and undefined predicates",
        [this](CLI::App& command) { add_program_options(command)->required(); },
        Command::Kind::Check);
  }

  void add_theory_command() {
    const auto declare_options = [this](CLI::App& command) {
      command.require_subcommand(1);
      add_theory_subcommand(command, Subcommand::Put, "put", "Store files as a theory");
      add_theory_subcommand(command, Subcommand::Get, "get",
                            "Show a theory's version and predicates");
      add_theory_subcommand(command, Subcommand::List, "list", "List the theories");
      add_theory_subcommand(command, Subcommand::Delete, "delete", "Delete a theory");
    };
    add_command(app_, "theory", "Put, get, list or delete a server's stored theories",
                declare_options, Command::Kind::Theory);
  }

  void add_theory_subcommand(CLI::App& parent, Subcommand subcommand, const char* name,
                             const char* summary) {
    CLI::App& command = *parent.add_subcommand(name, summary);
    command.callback([this, subcommand] { command_.theory.subcommand = subcommand; });
    if (subcommand != Subcommand::List)
      command.add_option("NAME", command_.theory.name, "theory name")->required();
    if (subcommand == Subcommand::Put) {
      add_program_options(command)->required();
      command.add_flag("--replace-facts", command_.theory.replace_facts,
                       "drop the theory's data; by default, only its source is replaced");
    }
    if (subcommand == Subcommand::Put || subcommand == Subcommand::Delete) {
      command.add_option("--if-version", command_.theory.if_version,
                         "expected current version; 0 requires that the theory does not exist");
      command.add_option("--idempotency-key", command_.theory.idempotency_key,
                         "makes a repeated command change nothing; by default, a random key");
    }
    command.add_flag("--json", command_.theory.json, "print the server's JSON reply");
    add_server_options(command);
  }

  CLI::App app_{"A Prolog query server, and its command line.", "resolvent"};
  Command command_;
};

}  // namespace

int run_command_line(const std::vector<std::string>& arguments,
                     const std::function<int(const Command&)>& run_command) {
  try {
    for (const std::string& argument : arguments) {
      if (find_invalid_utf8(argument) != std::string_view::npos) {
        throw std::runtime_error("an argument is not valid UTF-8");
      }
    }
    return CommandLine().run(arguments, run_command);
  } catch (const std::exception& error) {
    report_failure(error.what());
    return install_interrupt_handler() ? kExitInterrupted : kExitError;
  }
}

}  // namespace resolvent::cli
