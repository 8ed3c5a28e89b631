// Prolog exceptions, as C++ ones: `throw type_error(heap, "integer", culprit);`
#pragma once

#include <string_view>

#include "engine/term/heap.hpp"

namespace resolvent {

// The ball is on the heap of the code that throws. If it is error(Formal, Context) and Context is
// unbound, the machine fills in the primitive that raised it.
struct PrologError {
  Cell ball;
};

// error(Formal, _).
PrologError iso_error(Heap& heap, Cell formal);
// error(Formal, context(_, Message)).
PrologError iso_error(Heap& heap, Cell formal, std::string_view message);

PrologError instantiation_error(Heap& heap);
PrologError uninstantiation_error(Heap& heap, Cell culprit);
PrologError type_error(Heap& heap, std::string_view type, Cell culprit);
// An instantiation error if `culprit` is a variable, and otherwise a type error.
PrologError expected(Heap& heap, std::string_view type, Cell culprit);
PrologError domain_error(Heap& heap, std::string_view domain, Cell culprit);
PrologError existence_error(Heap& heap, std::string_view kind, Cell culprit);
PrologError permission_error(Heap& heap, std::string_view action, std::string_view kind,
                             Cell culprit);
PrologError representation_error(Heap& heap, std::string_view detail);
PrologError evaluation_error(Heap& heap, std::string_view detail);
PrologError resource_error(Heap& heap, std::string_view detail);
PrologError syntax_error(Heap& heap, std::string_view detail);

}  // namespace resolvent
