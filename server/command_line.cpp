#include <CLI/CLI.hpp>
#include <format>
#include <iostream>

#include "server/server.hpp"

namespace resolvent::server {
namespace {

constexpr std::size_t kMaxThreads = 4096;

// Derives each option's environment variable: --max-cursors reads RESOLVENT_MAX_CURSORS.
void add_environment_names(CLI::App& command) {
  for (CLI::Option* option : command.get_options()) {
    if (option == command.get_help_ptr()) continue;
    std::string name = "RESOLVENT_" + option->get_single_name();
    for (char& character : name)
      character = character == '-' ? '_' : static_cast<char>(std::toupper(character));
    option->envname(name);
  }
}

Native parse_native_mode(std::string_view name) {
  if (name == "off") return Native::Off;
  return name == "always" ? Native::Always : Native::Auto;
}

void add_limits(CLI::App& command, protocol::Limits& limits) {
  for (const protocol::LimitOption& limit : protocol::kLimitOptions) {
    std::size_t& value = limits.*limit.value;
    command.add_option("--" + std::string(limit.option), value, std::string(limit.meaning))
        ->check(CLI::Range(limit.min_value, limit.max_value).description(""))
        ->group("Limits");
  }
}

void add_access_options(CLI::App& command, Options& options) {
  command.add_option("--token", options.token, "bearer token that grants full access");
  command.add_option("--token-file", options.token_file, "file that contains the --token value");
  command.add_option("--query-token", options.query_token,
                     "bearer token that permits only queries");
  command.add_option("--query-token-file", options.query_token_file,
                     "file that contains the --query-token value");
  command.add_flag("--no-auth", options.no_auth,
                   "disable authentication, even on a non-loopback address");
  command
      .add_option("--cors-origin", options.cors_origins,
                  "origin allowed to make cross-origin requests")
      ->delimiter(',')
      ->default_str("");
  command.add_option("--tls-cert", options.tls_cert,
                     "PEM certificate chain; enables TLS and disables plain HTTP");
  command.add_option("--tls-key", options.tls_key, "PEM private key for --tls-cert");
}

// An empty value usually comes from an unset shell variable or a missing secret. Treating it as an
// absent option would silently disable authentication or TLS.
void reject_empty_security_options(const CLI::App& command) {
  for (const std::string name : {"--token", "--token-file", "--query-token", "--query-token-file",
                                 "--tls-cert", "--tls-key"}) {
    const CLI::Option& option = *command.get_option(name);
    const std::string variable = option.get_envname();
    if (option.empty()) {
      // CLI11 ignores an empty environment variable.
      if (std::getenv(variable.c_str()) != nullptr)
        throw std::runtime_error(variable + " is empty; set a value or unset it");
      continue;
    }
    const std::string& value = option.results().front();
    // In `--token $UNSET --read-only`, the next option becomes the value.
    const bool is_option = value.starts_with("--") &&
                           command.get_option_no_throw(value.substr(0, value.find('='))) != nullptr;
    if (is_option || value.find_first_not_of(" \t\r\n") == std::string::npos) {
      throw std::runtime_error(
          std::format("{} ({}) is empty; set a value or omit it", name, variable));
    }
  }
}

// CLI11's own message repeats the arguments, which may be a token or part of a connection string.
void reject_unexpected_arguments(const CLI::App& command) {
  const std::vector<std::string> arguments = command.remaining(true);
  if (arguments.empty()) return;
  const std::string& first = arguments.front();
  const std::size_t name_size = first.find_first_not_of("-abcdefghijklmnopqrstuvwxyz");
  throw CLI::ExtrasError(
      first.starts_with("--")
          ? "unknown option " + first.substr(0, name_size)
          : "unexpected positional argument; quote option values that contain spaces",
      CLI::ExitCodes::ExtrasError);
}

void add_serve_options(CLI::App& command, Options& options, std::string& native) {
  const CLI::Range thread_range(std::size_t{1}, kMaxThreads);
  const auto duration_range =
      CLI::Range(std::size_t{0}, protocol::LimitOption{}.max_value).description("");
  command.option_defaults()->always_capture_default();
  command.add_option("--host", options.host, "address to listen on");
  command.add_option("--port", options.port, "port to listen on; 0 selects a free port");
  command.add_option("--threads", options.threads, "number of worker threads")->check(thread_range);
  command.add_option("--io-threads", options.io_threads, "number of I/O threads")
      ->check(thread_range);
  add_access_options(command, options);
  command.add_option("--data-dir", options.data_dir,
                     "directory for the default store and the generated token");
  options.store.clear();
  command.add_option("--store", options.store,
                     "SQLite file, 'memory' or postgresql:// URL; default: store.db in --data-dir");
  command
      .add_option(
          "--save-after-ms", options.save_after_ms,
          "save a state that is idle this long (default: 0, before each reply; 1000 in memory)")
      ->check(duration_range);
  command
      .add_option("--evict-after-ms", options.evict_after_ms,
                  "idle time after which a saved cursor or session is evicted from memory")
      ->check(duration_range);
  command.add_option("--theory", options.theories, "NAME=FILE: theory to store at start-up")
      ->delimiter(',')
      ->default_str("");
  command
      .add_option("--max-staleness-ms", options.max_staleness_ms,
                  "how long a replica serves stored theories without reaching the database")
      ->check(CLI::Range(std::size_t{100}, std::size_t{1} << 40).description(""));
  command.add_flag("--read-only", options.read_only, "reject writes to stored theories");
  command.add_option("--native", native, "when to compile predicates to machine code")
      ->check(CLI::IsMember({"auto", "always", "off"}));
  command.add_option("--log-level", options.log_level, "minimum log level")
      ->check(CLI::IsMember({"debug", "info", "warning", "error", "off"}));
  command
      .add_option("--drain-ms", options.drain_ms, "time allowed for running requests after SIGTERM")
      ->check(duration_range);
  add_limits(command, options.limits);
  add_environment_names(command);
}

}  // namespace

int run_command_line(int argc, const char* const* argv,
                     const std::function<Program(Native)>& make_program) {
  CLI::App app("A Prolog query server.", "resolvent");
  app.set_version_flag("--version", "resolvent " RESOLVENT_VERSION);
  app.require_subcommand(1);
  app.allow_extras();

  Options options;
  std::string native = "auto";
  CLI::App& serve_command = *app.add_subcommand("serve", "Serve queries over HTTP and WebSocket");
  add_serve_options(serve_command, options, native);
  serve_command.callback([&] {
    reject_unexpected_arguments(app);
    reject_empty_security_options(serve_command);
    serve(make_program(parse_native_mode(native)), options);
  });

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  } catch (const std::exception& error) {
    std::cerr << "resolvent: " << error.what() << '\n';
    return 1;
  }
  return 0;
}

}  // namespace resolvent::server
