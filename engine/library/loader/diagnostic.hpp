// Errors and warnings in source text.
#pragma once

#include <string>

namespace resolvent {

// A message with a source location. Lines and columns start at 1.
struct Fault {
  std::string source;  // "theory", "goal" or a file's name
  std::size_t line = 0;
  std::size_t column = 0;
  std::string message;

  std::string to_string() const {
    return source + ":" + std::to_string(line) + ":" + std::to_string(column) + ": " + message;
  }
};

}  // namespace resolvent
