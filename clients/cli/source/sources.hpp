// Reads the user's source files. The engine has no file system access, so their contents are passed
// to it.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "clients/cli/commands/options.hpp"
#include "clients/cli/source/source_scanner.hpp"
#include "clients/cli/source/source_text.hpp"

namespace resolvent::cli {

// Throws std::system_error.
std::string read_file(const std::string& path);

// The sources that a session consults.
struct SourceBundle {
  std::string theory;
  std::vector<std::pair<std::string, std::string>> files;
  // True if any source mentions a predicate that reads from a stream.
  bool needs_input = false;
};

// Not thread-safe. Its methods throw std::exception if a file cannot be read or decoded.
class SourceFiles {
 public:
  // Returns `program.files`, their transitive dependencies, and a theory that consults them.
  SourceBundle read_program(const ProgramOptions& program);
  // Like read_program(), but a single file becomes the theory itself, so that the server does not
  // keep a second copy of it.
  SourceBundle read_theory(const ProgramOptions& program);
  // Returns the files that `goal` loads, except those that are unchanged since the last read.
  SourceBundle read_goal(const std::string& goal);

  // Looks up the `source` of a diagnostic. Returns null if this object did not read it.
  const SourceText* find(std::string_view source) const;
  std::vector<const SourceText*> get_files() const;

 private:
  // Returns the encoding that files included by `name` inherit.
  std::string add_file(const std::string& name, std::string_view initial_encoding,
                       SourceBundle& bundle);
  void add_with_dependencies(const std::vector<std::string>& names, SourceBundle& bundle);

  std::map<std::string, SourceText, std::less<>> files_;
  SourceText goal_{"goal", ""};
  // The name of the file that diagnostics refer to as "theory".
  std::string theory_name_;
};

}  // namespace resolvent::cli
