// The built-in library in its installed form, generated at build time, so that startup parses no
// Prolog text.
#pragma once

#include <span>

#include "engine/database/layer.hpp"

namespace resolvent {

// Constant data without internal pointers, so that it needs no relocations.
struct BuiltInImage {
  struct PredicateRow {
    std::uint64_t functor;
    MetaArguments meta_arguments;
    Properties properties;
    bool is_primitive;
    // For a primitive, `start` is its index in the library. Otherwise these are a range in
    // `clauses`.
    std::uint32_t start;
    std::uint32_t end;
  };
  struct FunctionRow {
    std::uint64_t functor;
    std::uint32_t place;
  };

  // The atoms that a new layer lacks, in id order, each terminated by a zero byte.
  std::string_view atoms;
  // Sorted by functor.
  std::span<const PredicateRow> predicates;
  std::span<const FunctionRow> functions;
  // Each clause is its cell count, followed by the record of Head :- Body.
  std::span<const Cell> clauses;
  // Of all the above.
  std::uint64_t hash;
};

// Defined in the file that engine/builtin_image_generator.cpp writes.
BuiltInImage built_in_image();

// Adds the atoms and functions of `image` to a new built-in layer. The result defines the
// predicates on demand, and must not outlive `layer`.
std::unique_ptr<PredicateSupplier> open_image(const BuiltInImage& image, Layer& layer);

}  // namespace resolvent
