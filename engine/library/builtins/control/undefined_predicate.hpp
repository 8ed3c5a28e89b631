// Hints for error messages about undefined predicates and syntax errors.
#pragma once

#include <string>

#include "engine/database/layer.hpp"
#include "engine/syntax/syntax_error.hpp"

namespace resolvent {

// Returns a sentence that suggests predicates similar to `functor`, or an empty string. It scans
// every predicate in `layer`, so call it only for errors that are shown to a user.
std::string unknown_procedure_hint(const Layer& layer, Heap& heap, Cell functor);

// As describe_exception, and appends that hint if `ball` reports an undefined procedure.
std::string explain_exception(const Layer& layer, Heap& heap, Cell ball);

// Returns the syntax error's message, with a hint if `text` has a library(clpfd) operator at the
// error's position.
std::string explain_syntax_fault(const SyntaxFault& fault, std::string_view text);

}  // namespace resolvent
