// The parsed options and the exit statuses of every command except `serve`.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace resolvent::cli {

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitFailure = 1;
inline constexpr int kExitError = 2;
inline constexpr int kExitInterrupted = 130;

inline constexpr std::size_t kAllSolutions = std::numeric_limits<std::size_t>::max();

struct ServerOptions {
  // Empty to run locally.
  std::string url;
  std::string token;
  // Takes precedence over `token`.
  std::string token_file;
};

// The sources of a program, the server that runs it, and its limits.
struct ProgramOptions {
  std::vector<std::string> files;
  std::vector<std::string> attachments;
  std::vector<std::string> arguments;
  ServerOptions server;
  // The name of a stored theory, or empty.
  std::string use;
  std::optional<std::size_t> use_version;
  std::optional<std::size_t> timeout_ms;
  std::optional<std::size_t> memory_mb;
};

enum class OutputFormat : std::uint8_t { TopLevel, Json, Quiet };

struct QueryRequest {
  std::optional<std::string> goal;
  std::size_t limit = kAllSolutions;
  OutputFormat format = OutputFormat::TopLevel;
};

struct TheoryRequest {
  enum class Subcommand : std::uint8_t { Put, Get, List, Delete };

  Subcommand subcommand = Subcommand::List;
  std::string name;
  std::optional<std::uint64_t> if_version;
  std::optional<std::string> idempotency_key;
  bool replace_facts = false;
  bool json = false;
};

struct Command {
  enum class Kind : std::uint8_t { Query, Repl, Check, Theory };

  Kind kind = Kind::Query;
  ProgramOptions program;
  QueryRequest query;
  TheoryRequest theory;
};

}  // namespace resolvent::cli
