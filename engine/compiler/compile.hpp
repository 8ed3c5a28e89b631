// Compiles a whole predicate to bytecode.
#pragma once

#include "engine/compiler/code.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

struct Function;
struct Primitive;

// The resolution of a goal's functor for the code being compiled.
struct Callee {
  // Null if the predicate can only be resolved at call time.
  const Site* entry = nullptr;
  // Set if it is a deterministic primitive.
  const Primitive* primitive = nullptr;
  bool has_effects = false;
  bool built_in = false;
  // Whether a call may be replaced by the inlined Linker::clauses.
  bool expanded = false;
};

struct SourceClause {
  Cell head;
  // The result of prepare_body.
  Cell body;
  std::uint32_t line = 0;
};

// The compiler's view of the program around a predicate.
class Linker {
 public:
  virtual ~Linker() = default;
  virtual Callee callee(Cell functor, Scope scope) const = 0;
  // Returns null if the function can only be resolved at run time.
  virtual const Function* function(Cell functor) const = 0;
  // New copies of a built-in predicate's clauses.
  virtual std::vector<SourceClause> clauses(Cell functor, Heap& heap) const = 0;
};

struct Unit {
  const Predicate* predicate = nullptr;
  Cell functor = kNoCell;
  Scope scope = Scope::User;
  bool optimise_last_calls = true;
  std::vector<SourceClause> clauses;
};

// Returns null if a clause is too large or too deeply nested; the predicate must then run
// uncompiled. Uses `heap` for temporary terms, and charges the code to its account. Deterministic.
// Any thread that has exclusive use of `heap` may call it.
std::unique_ptr<Code> compile(const Unit& unit, const Linker& linker, Heap& heap);

}  // namespace resolvent
