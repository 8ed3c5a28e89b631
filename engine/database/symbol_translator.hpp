// Maps atoms, and the terms that hold them, from one layer's symbol table to another's.
#pragma once

#include "engine/database/layer.hpp"

namespace resolvent {

// Borrows `source` and `target_heap`, and runs on the thread that owns `target`. Its methods intern
// atoms in `target`, and throw LimitReached.
class SymbolTranslator {
 public:
  // `target_heap` uses the symbols of `target`.
  SymbolTranslator(const Layer& source, const Layer& target, Heap& target_heap);

  // An atom or a functor is translated; any other cell is returned unchanged.
  Cell operator()(Cell cell) const;
  // Translates `record` in place.
  void translate_record(std::span<Cell> record) const;
  // Loads a translated copy on the target heap, and returns the index of its first root.
  std::size_t load_record(RecordView record) const;

 private:
  const Symbols& source_;
  Heap& target_heap_;
  // Atoms with lower ids are the same in both layers.
  std::uint32_t shared_atom_count_;
};

}  // namespace resolvent
