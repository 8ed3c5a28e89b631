// Terms copied out of a heap, to outlive backtracking.
#pragma once

#include <span>

#include "engine/term/heap.hpp"

namespace resolvent {

// A record is a sequence of cells whose offsets are relative to its start. Its first cells are its
// roots.
using RecordView = std::span<const Cell>;

enum class Attributes : std::uint8_t { Drop, Keep };

// Appends one record to `out`, with a root for each term. `terms` must not point into the heap or
// into `out`. If a term is cyclic or too shared to unfold, preserves the sharing and returns true.
// An exception leaves `out` unchanged.
bool append_record(Heap& heap, std::span<const Cell> terms, Buffer<Cell>& out,
                   Attributes attributes = Attributes::Drop);

// Like append_record, but unfolds shared terms, so that two records are equal exactly when their
// terms are variants. Appends the terms' variables to `variables`, in an order that is the same for
// variants. If a term is cyclic, returns false and appends nothing.
bool append_variant(Heap& heap, std::span<const Cell> terms, Buffer<Cell>& out,
                    Buffer<Cell>& variables);

// Copies `record`, which must not point into the heap, and returns the index of its first root.
std::size_t load_record(Heap& heap, RecordView record);

// A copy with new variables.
Cell copy_term(Heap& heap, Cell term, Attributes attributes = Attributes::Keep);

// Calls `visit` on each cell that is not a raw word of a box.
template <typename CellType, typename Visit>
void for_each_cell(std::span<CellType> cells, const Visit& visit) {
  for (std::size_t index = 0; index < cells.size();) {
    const std::size_t cell_count = is_box_header(cells[index]) ? box_cells(cells[index]) : 1;
    visit(cells[index]);
    index += cell_count;
  }
}

// One term that owns its cells. Its atoms belong to the symbol table of the source heap.
class Record {
 public:
  Record(Heap& heap, Cell term, Attributes attributes = Attributes::Keep) : cells_(heap.account()) {
    append_record(heap, {&term, 1}, cells_, attributes);
  }
  Record(RecordView cells, MemoryAccount& account) : cells_(account) { cells_.append(cells); }

  Cell load(Heap& heap) const {
    return is_pointer(cells_[0]) ? heap.deref(heap[load_record(heap, view())]) : cells_[0];
  }
  RecordView view() const { return {cells_.data(), cells_.size()}; }

 private:
  Buffer<Cell> cells_;
};

}  // namespace resolvent
