// Prints the solutions, output and errors of a local or remote session. Not thread-safe.
#pragma once

#include "clients/cli/output/error_info.hpp"
#include "clients/cli/source/sources.hpp"
#include "clients/cli/terminal/terminal.hpp"

namespace resolvent {
class Operators;
}  // namespace resolvent

namespace resolvent::cli {

// Formats `solution` in top-level syntax without the final ".": "X = 1,\nY = f(_A)", or "true".
std::string format_answer(Heap& heap, const Operators& operators, const Solution& solution);

// A top-level answer is left unterminated until the next call determines whether it ends with ";"
// or ".".
class Printer {
 public:
  // Applies to the current goal.
  struct SolutionCounts {
    std::size_t solution_count = 0;
    bool has_variables = false;
  };

  Printer(OutputFormat format, const SourceFiles& sources) : format_(format), sources_(sources) {}

  void begin_goal() { counts_ = {}; }
  void print_solution(Heap& heap, const Operators& operators, const Solution& solution);
  // Terminates an open answer with ";".
  void continue_answer();
  // Terminates an open answer with ".", or prints "false." if none is open.
  void end_goal(bool has_alternatives);
  // Terminates an open answer or output line after an error or a halt.
  void abort_goal();

  void print_output(std::string_view text);
  void print_error_output(std::string_view text);
  void print_warning(std::string_view message);
  void print_error(const ErrorInfo& error);
  void flush() { out_.flush(); }

  const SolutionCounts& get_counts() const { return counts_; }
  std::size_t get_warning_count() const { return warning_count_; }

 private:
  OutputFormat format_;
  const SourceFiles& sources_;
  StandardOutput out_;
  SolutionCounts counts_;
  std::size_t warning_count_ = 0;
  bool is_answer_open_ = false;
};

}  // namespace resolvent::cli
