// Programs that differ from an earlier one only in their facts.
#pragma once

#include <vector>

#include "engine/solver/program.hpp"
#include "engine/term/deadline_checker.hpp"

namespace resolvent {

// `top` derives from `from` only by loads of facts and retractions, and `onto` is `from` or holds
// the same clauses. Returns one layer on `onto` with the clauses of `top`, in time proportional to
// the net change. Thread-safe. Throws LimitReached. `budget` may be null.
Program replay(const Program& top, const Program& from, const Program& onto, MemoryAccount* budget,
               const Slice& slice = {});

// Returns the parent of `program`, which must not be the built-in program.
Program parent_of(const Program& program);

// Whether `program` has a static user predicate `name`/`arity`.
bool has_static(const Program& program, std::string_view name, std::size_t arity);

struct PredicateSummary {
  std::string name;
  std::size_t arity;
  std::size_t clauses;
  bool dynamic;
};

// The program's user predicates, sorted by name and arity.
std::vector<PredicateSummary> summarise(const Program& program);

}  // namespace resolvent
