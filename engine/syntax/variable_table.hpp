// The named variables of one term that is being read.
#pragma once

#include "engine/term/heap.hpp"

namespace resolvent {

struct NamedVariable {
  std::string_view name;
  Cell var;
  std::size_t occurrences;
};

class VariableTable {
 public:
  explicit VariableTable(Heap& heap)
      : heap_(heap), variables_(heap.account()), slots_(heap.account()) {}

  // Counts an occurrence of `name`, and returns its variable. `name` must outlive the table.
  Cell use(std::string_view name);
  // In order of first occurrence.
  std::span<const NamedVariable> all() const { return {variables_.data(), variables_.size()}; }
  void clear() {
    variables_.clear();
    slots_.clear();
  }

 private:
  NamedVariable* find(std::string_view name);
  std::uint32_t& find_slot(std::string_view name);
  void index_last_variable();

  Heap& heap_;
  Buffer<NamedVariable> variables_;
  // A hash table of indexes into `variables_`, plus one. Empty while a linear search is as fast.
  Buffer<std::uint32_t> slots_;
};

// The warning about the variables that occur once, unless their names start with an underscore.
// Empty if there are none.
std::string describe_singletons(std::span<const NamedVariable> variables);

}  // namespace resolvent
