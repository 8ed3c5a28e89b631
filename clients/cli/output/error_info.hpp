// An error of a local or remote query, in the form of the API's error object.
#pragma once

#include <string>
#include <vector>

#include "engine/solver/query.hpp"

namespace resolvent::cli {

struct ErrorInfo {
  // The JSON text of the error object; empty if there is no error.
  std::string json;
  std::string code;
  std::string message;
  std::vector<Fault> details;
  std::vector<StackFrame> stack;
  // The error term if it is an integer, and otherwise 0.
  std::int64_t term = 0;
};

// `heap` owns `halt.term`, and may be null if there is no term.
ErrorInfo make_error_info(const Halt& halt, Heap* heap);
ErrorInfo make_error_info(const Refusal& load_error);

}  // namespace resolvent::cli
