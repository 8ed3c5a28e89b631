// Immutable programs, including the built-in program from which all others derive.
#pragma once

#include <memory>

#include "engine/term/memory.hpp"

namespace resolvent {

class Layer;

// Which predicates run as machine code: none, the hot ones, or all.
enum class Native : std::uint8_t { Off, Auto, Always };

// Immutable clauses, operators and flags. Cheap to copy, and safe to share between threads.
class Program {
 public:
  // A program of only the built-in libraries. This takes milliseconds, so call it once.
  static Program built_in(Native native = Native::Auto);
  // A much faster built_in(), which defines each predicate at its first use. The result, and
  // everything derived from it, supports one thread at a time and no concurrent query.
  static Program built_in_for_one_thread(Native native = Native::Auto);

  explicit Program(std::shared_ptr<const Layer> layer) : layer_(std::move(layer)) {}

  const std::shared_ptr<const Layer>& layer() const { return layer_; }
  // The bytes held in addition to the parent's. It grows as code and indexes are built.
  std::size_t bytes() const;

 private:
  std::shared_ptr<const Layer> layer_;
};

}  // namespace resolvent
