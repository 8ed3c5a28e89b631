// The input of a load, and the error that rejects it.
#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "engine/library/loader/diagnostic.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

// Why a text, a flag or a binding was rejected. No part of it was loaded.
struct Refusal {
  enum class Kind : std::uint8_t { BadRequest, Syntax, Load };

  Kind kind = Kind::BadRequest;
  std::string message;
  std::vector<Fault> faults;
};

// Receives rows of terms as dynamic facts. Its methods throw Refusal or LimitReached.
class FactSink {
 public:
  virtual ~FactSink() = default;
  // The heap on which to build a row. add() may discard all terms built on it.
  virtual Heap& heap() = 0;
  // The rows that follow belong to this predicate.
  virtual void declare(std::string_view name, std::size_t arity) = 0;
  virtual void add(std::span<const Cell> row) = 0;
  // As Query::mark_as_text, for the row that is being built.
  virtual void mark_as_text(Cell /*text*/) {}
};

using NamedTexts = std::vector<std::pair<std::string, std::string>>;

// Applied in this order: flags, files, theory, retractions, facts.
struct Source {
  // Each value as Prolog would write it: "true", "codes", "3".
  NamedTexts flags;
  NamedTexts files;
  std::string theory;
  // May throw Refusal.
  std::function<void(FactSink&)> facts;
  // Each row removes every fact that unifies with it. May throw Refusal.
  std::function<void(FactSink&)> retractions;

  // The next two are not part of a query's image.

  // Rejects a theory that calls halt/0 before it has been loaded completely.
  bool rejects_early_halt = false;
  // Rejects `facts` that are clause syntax, or that would replace a library predicate in a program
  // with rules.
  bool checks_relations = true;
};

}  // namespace resolvent
