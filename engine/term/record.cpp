#include "engine/term/record.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/term/deadline_guards.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// Copies breadth first (Cheney's algorithm): the output is also the queue, and contains heap cells
// until the scan reaches them.
class RecordBuilder {
 public:
  RecordBuilder(Heap& heap, Buffer<Cell>& out, Attributes attributes)
      : heap_(heap), out_(out), start_(out.size()), attributes_(attributes), forwarded_(heap) {}
  RecordBuilder(const RecordBuilder&) = delete;
  RecordBuilder& operator=(const RecordBuilder&) = delete;
  ~RecordBuilder() {
    for (const Cell var : forwarded_.cells()) heap_[index_of(var)] = var;
    if (!is_complete_) out_.truncate(start_);
  }

  // Returns false if the copy grows larger than the heap, which implies sharing or a cycle; or if
  // it finds attributes, because a constraint that several variables share must not be duplicated.
  bool copy_as_tree(std::span<const Cell> terms) {
    const std::size_t max_size = start_ + terms.size() + heap_.top();
    return scan(terms, [&](Cell term) {
      return out_.size() > max_size || has_attributes_ ? kNoCell : append(term);
    });
  }

  // `terms` must be acyclic.
  void unfold(std::span<const Cell> terms) {
    scan(terms, [&](Cell term) { return append(term); });
  }

  std::span<const Cell> variables() { return forwarded_.cells(); }

  void copy_as_graph(std::span<const Cell> terms) {
    constexpr std::size_t kBytesPerEntry = 48;
    constexpr std::size_t kUnitsPerEntry = 16;
    boost::unordered_flat_map<Cell, Cell> copies;
    Charge charge(heap_.account());
    scan(terms, [&](Cell term) {
      heap_.spend(kUnitsPerEntry);
      afford_entry(heap_.pace(), copies);
      const auto [entry, inserted] = copies.try_emplace(term);
      if (inserted) {
        charge.add(kBytesPerEntry);
        entry->second = append(term);
      }
      return entry->second;
    });
  }

 private:
  // A copied variable holds a forwarding cell: its copy, tagged as a functor, which is never a
  // term.
  static Cell make_forwarding_cell(Cell copy) {
    return Cell{bits(copy) << 8 | static_cast<std::uint64_t>(SymbolKind::Functor)};
  }

  template <typename Copy>
  bool scan(std::span<const Cell> terms, Copy copy) {
    out_.append(terms);
    for (std::size_t index = start_; index < out_.size(); ++index) {
      Cell cell = out_[index];
      if (!is_pointer(cell)) {
        if (is_box_header(cell)) index += box_cells(cell) - 1;
        continue;
      }
      cell = heap_.deref(cell);
      if (is_var(cell)) {
        cell = copy_variable(cell, index);
      } else if (is_pointer(cell)) {
        cell = copy(cell);
        if (cell == kNoCell) return false;
      } else if (has_kind(cell, SymbolKind::Functor)) {
        cell = Cell{bits(cell) >> 8};
      }
      out_[index] = cell;
    }
    return is_complete_ = true;
  }

  Cell copy_variable(Cell var, std::size_t index) {
    Cell copy = pointer_to(index - start_, Tag::Ref);
    if (is_attvar(var) && attributes_ == Attributes::Keep) {
      // The first of these cells is forwarded to itself when the scan reaches it.
      copy = pointer_to(out_.size() - start_, Tag::AttVar);
      has_attributes_ = true;
      out_.push_back(var);
      out_.push_back(heap_[index_of(var) + 1]);
    }
    forwarded_.push(var);
    heap_[index_of(var)] = make_forwarding_cell(copy);
    return copy;
  }

  // Appends the top-level cells of a compound or a box, and returns the pointer to them.
  Cell append(Cell term) {
    const std::size_t source_index = index_of(term);
    std::size_t count = 2;
    if (is_struct(term)) count = 1 + functor_arity(heap_[source_index]);
    if (is_box(term)) count = box_cells(heap_[source_index]);
    afford_cells(heap_, count);
    const Cell copy = pointer_to(out_.size() - start_, tag_of(term));
    Cell* destination = out_.extend(count);
    for (std::size_t i = 0; i < count; ++i) {
      // An argument that is itself a forwarded variable is stored as a reference to that variable.
      const Cell cell = heap_[source_index + i];
      const bool is_argument = is_pair(term) || (is_struct(term) && i > 0);
      destination[i] = is_argument && has_kind(cell, SymbolKind::Functor)
                           ? pointer_to(source_index + i, Tag::Ref)
                           : cell;
    }
    return copy;
  }

  Heap& heap_;
  Buffer<Cell>& out_;
  std::size_t start_;
  Attributes attributes_;
  WorkStack forwarded_;
  bool has_attributes_ = false;
  bool is_complete_ = false;
};

// During call_residue_vars/2, Root::Constraints lists every variable that gains attributes.
[[gnu::noinline]] void list_residue_variables(Heap& heap, std::size_t start, std::size_t end) {
  Cell residue = heap.root(Root::Constraints);
  for (std::size_t index = start; index < end; ++index) {
    const Cell cell = heap[index];
    if (is_box_header(cell)) index += box_cells(cell) - 1;
    if (cell == pointer_to(index, Tag::AttVar)) residue = heap.make_pair(cell, residue);
  }
  if (residue != heap.root(Root::Constraints)) heap.set_root(Root::Constraints, residue);
}

}  // namespace

bool append_record(Heap& heap, std::span<const Cell> terms, Buffer<Cell>& out,
                   Attributes attributes) {
  if (RecordBuilder(heap, out, attributes).copy_as_tree(terms)) return false;
  RecordBuilder(heap, out, attributes).copy_as_graph(terms);
  return true;
}

bool append_variant(Heap& heap, std::span<const Cell> terms, Buffer<Cell>& out,
                    Buffer<Cell>& variables) {
  if (RecordBuilder builder(heap, out, Attributes::Drop); builder.copy_as_tree(terms)) {
    variables.append(builder.variables());
    return true;
  }
  if (!std::ranges::all_of(terms, [&](Cell term) { return is_acyclic(heap, heap.deref(term)); }))
    return false;
  RecordBuilder builder(heap, out, Attributes::Drop);
  builder.unfold(terms);
  variables.append(builder.variables());
  return true;
}

std::size_t load_record(Heap& heap, RecordView record) {
  afford_cells(heap, record.size());
  const std::size_t start = heap.allocate(record.size());
  const std::uint64_t shift = start * kCellBytes;
  Cell* destination = &heap[start];
  for (std::size_t index = 0; index < record.size(); ++index) {
    const Cell cell = record[index];
    destination[index] = Cell{bits(cell) + (is_pointer(cell) ? shift : 0)};
    if (is_box_header(cell)) [[unlikely]] {
      heap.invalidate_text_indexes(start);
      std::copy_n(&record[index], box_cells(cell), destination + index);
      index += box_cells(cell) - 1;
    }
  }
  if (heap[static_cast<std::size_t>(Root::Constraints)] != kNil) [[unlikely]] {
    list_residue_variables(heap, start, start + record.size());
  }
  return start;
}

Cell copy_term(Heap& heap, Cell term, Attributes attributes) {
  term = heap.deref(term);
  if (is_atomic(term)) return term;
  Buffer<Cell>& scratch = heap.scratch();
  scratch.clear();
  append_record(heap, {&term, 1}, scratch, attributes);
  return heap.deref(heap[load_record(heap, scratch)]);
}

}  // namespace resolvent
