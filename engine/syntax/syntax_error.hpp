// The description of a syntax error.
#pragma once

#include <string>

#include "engine/syntax/position.hpp"
#include "engine/term/cell.hpp"

namespace resolvent {

struct SyntaxFault {
  // The argument of syntax_error/1, such as operator_expected, on the reader's heap.
  Cell kind = kNoCell;
  // A human-readable message, without the position.
  std::string message;
  TextPosition position;
};

}  // namespace resolvent
