// Term storage: the cells, and the trail that undoes their bindings.
#pragma once

#include <cassert>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "engine/term/cell.hpp"
#include "engine/term/deadline_checker.hpp"
#include "engine/term/memory.hpp"
#include "engine/term/predefined_atoms.hpp"
#include "engine/term/symbols.hpp"
#include "engine/term/text_index.hpp"

namespace resolvent {

enum class OccursCheck : std::uint8_t { Off, Fail, Error };

// Cells at the bottom of every heap. They start as [], change through assign(), and are garbage
// collection roots.
enum class Root : std::uint8_t {
  Query = 1,    // the goal's variables
  Globals,      // b_setval/2
  Ephemeral,    // set_ephemeral/2
  Constraints,  // a constraint solver's own state
  Alarms,       // active time and inference limits
  Tabling,      // the tabled call being evaluated
  Mutated,      // `true` once setarg/3 or nb_setarg/3 has run; backtracking does not reset it
  End,
};

// Any allocation may move the cells: a Cell stays valid, a pointer or a view into the heap does
// not. Garbage is collected only between calls, never inside a primitive. Used by one thread at a
// time. The Symbols and the MemoryAccount must outlive the heap.
class Heap {
 public:
  // The number of cells that are always reserved above the top, so that compiled code can build
  // small terms without a capacity check.
  static constexpr std::size_t kSlack = 128;

  // A state that undo() can restore.
  struct Mark {
    std::size_t top;
    std::size_t trail;
    std::size_t boundary;
  };

  Heap(Symbols& symbols, MemoryAccount& account);

  Symbols& symbols() const { return *symbols_; }
  MemoryAccount& account() const { return cells_.account(); }
  Pace& pace() { return pace_; }
  // Records work and periodically checks the deadline. Code whose work grows with its input must
  // call this. Throws LimitReached.
  void spend(std::size_t units) {
    if (pace_.spend(units)) [[unlikely]] {
      check_pace();
    }
  }

  // Call this on reading anything that can differ when the query runs again from a saved image: a
  // clock, a statistic, a cell's index, the order of atom ids, or the result of foreign code.
  void mark_unrepeatable() const { is_unrepeatable_ = true; }
  bool is_unrepeatable() const { return is_unrepeatable_; }
  void clear_unrepeatable() { is_unrepeatable_ = false; }

  // Reading. Except in deref(), a term passed in is dereferenced, and so is a term returned.
  Cell deref(Cell cell) const {
    while (is_var(cell)) {
      const Cell value = cells_[index_of(cell)];
      if (value == cell) break;
      cell = value;
    }
    return cell;
  }
  // `callable` is a compound term, or an atom, which has arity 0.
  Cell functor_of(Cell callable) const {
    if (is_struct(callable)) return cells_[index_of(callable)];
    return is_pair(callable) ? kPairFunctor : functor(callable, 0);
  }
  Cell name_of(Cell callable) const { return functor_name(functor_of(callable)); }
  std::size_t arity_of(Cell callable) const { return functor_arity(functor_of(callable)); }
  // Whether `term`, which may have any type, is a compound with `functor`.
  bool has_functor(Cell term, Cell functor) const {
    return is_compound(term) && functor_of(term) == functor;
  }
  // The index of a compound term's first argument.
  static std::size_t args_of(Cell compound) {
    return index_of(compound) + (is_struct(compound) ? 1 : 0);
  }
  // `position` is zero-based.
  Cell arg(Cell compound, std::size_t position) const {
    assert(is_compound(compound) && position < arity_of(compound));
    return deref(cells_[args_of(compound) + position]);
  }
  Cell head(Cell pair) const {
    assert(is_pair(pair));
    return deref(cells_[index_of(pair)]);
  }
  Cell tail(Cell pair) const {
    assert(is_pair(pair));
    return deref(cells_[index_of(pair) + 1]);
  }

  bool is_boxed(Cell term, BoxKind kind) const {
    return is_box(term) && box_kind(cells_[index_of(term)]) == kind;
  }
  bool is_string(Cell term) const { return is_boxed(term, BoxKind::String); }
  bool is_float(Cell term) const { return is_small_float(term) || is_boxed(term, BoxKind::Float); }
  bool is_big_integer(Cell term) const {
    return is_boxed(term, BoxKind::PositiveInteger) || is_boxed(term, BoxKind::NegativeInteger);
  }
  bool is_integer(Cell term) const { return is_small_int(term) || is_big_integer(term); }
  bool is_number(Cell term) const {
    if (!is_box(term)) return is_small_int(term) || is_small_float(term);
    switch (box_kind(cells_[index_of(term)])) {
      case BoxKind::Float:
      case BoxKind::PositiveInteger:
      case BoxKind::NegativeInteger: return true;
      case BoxKind::String: return false;
    }
    std::unreachable();
  }
  double float_value(Cell number) const {
    assert(is_float(number));
    return is_small_float(number) ? small_float_value(number)
                                  : std::bit_cast<double>(cells_[index_of(number) + 1]);
  }
  // `symbol` is an atom or a functor. The text never moves.
  std::string_view atom_text(Cell symbol) const { return symbols_->text(symbol); }
  // A string's text, or any box's bytes. Valid until the next allocation.
  std::string_view box_text(Cell box) const {
    assert(is_box(box) && is_box_header(cells_[index_of(box)]));
    const Cell* header = &cells_[index_of(box)];
    return {reinterpret_cast<const char*>(header + 1), box_bytes(*header)};
  }

  // Building. These throw LimitReached. A span argument must not point into the heap.
  Cell atom(std::string_view text) { return symbols_->intern(text, pace_); }
  Cell new_var() {
    const Cell var = pointer_to(allocate(1), Tag::Ref);
    return cells_[index_of(var)] = var;
  }
  // Returns the atom `name` if `args` is empty, and a list cell for '.'/2.
  Cell make(Cell name, std::span<const Cell> args);
  Cell make(Cell name, std::initializer_list<Cell> args) { return make(name, std::span(args)); }
  Cell make(std::string_view name, std::initializer_list<Cell> args) {
    return make(atom(name), args);
  }
  // A compound term whose arguments are new variables.
  Cell make_skeleton(Cell functor);
  Cell make_pair(Cell head, Cell tail) {
    const std::size_t start = allocate(2);
    cells_[start] = head;
    cells_[start + 1] = tail;
    return pointer_to(start, Tag::List);
  }
  Cell make_list(std::span<const Cell> items, Cell tail = kNil);
  Cell make_integer(std::int64_t value) {
    return fits_small_int(value) ? small_int(value) : make_boxed_integer(value);
  }
  Cell make_float(double value);
  // `text` may be a view into this heap.
  Cell make_string(std::string_view text) { return make_box(BoxKind::String, text); }
  Cell make_box(BoxKind kind, std::string_view bytes);
  // Name/Arity.
  Cell make_indicator(Cell functor);

  // Returns the index of `count` new cells, which the caller must initialize.
  std::size_t allocate(std::size_t count) {
    const std::size_t start = cells_.size();
    reserve(count);
    cells_.resize(start + count);
    return start;
  }
  void reserve(std::size_t count) { cells_.reserve(cells_.size() + count + kSlack); }
  Cell& operator[](std::size_t index) { return cells_[index]; }
  const Cell& operator[](std::size_t index) const { return cells_[index]; }
  std::size_t top() const { return cells_.size(); }

  // Binding. `var` is unbound. Binding an attributed variable queues its goals.
  void bind(Cell var, Cell value) {
    assert(is_var(var) && cells_[index_of(var)] == var);
    if (is_attvar(var)) [[unlikely]] {
      queue_wakeup(var, value);
    }
    if (index_of(var) < boundary_) trail_.push_back(var);
    cells_[index_of(var)] = value;
  }
  // Overwrites a cell; backtracking restores the old value.
  void assign(std::size_t index, Cell value);
  Cell root(Root root) const { return deref(cells_[static_cast<std::size_t>(root)]); }
  void set_root(Root root, Cell value) { assign(static_cast<std::size_t>(root), value); }

  // Attributes are att(Module, Value, Rest) terms, ending in [].
  Cell new_attvar(Cell attributes);
  Cell attributes(Cell attvar) const { return deref(cells_[index_of(attvar) + 1]); }
  void set_attributes(Cell attvar, Cell value) { assign(index_of(attvar) + 1, value); }
  // A chain of '$wakeup'(Attributes, Value, Earlier) for the bound attributed variables, newest
  // first, ending in [].
  bool has_wakeups() const { return wakeups_ != kNil; }
  Cell take_wakeups() { return std::exchange(wakeups_, kNil); }

  // Speculative binding. Every binding after mark() is trailed, until undo() or keep().
  Mark mark() { return {top(), trail_.size(), std::exchange(boundary_, top())}; }
  // Undoes the bindings and discards the terms built since `mark`.
  void undo(const Mark& mark);
  // Undoes the bindings since `mark`, but keeps the terms.
  void unbind(const Mark& mark) { undo({top(), mark.trail, mark.boundary}); }
  void keep(const Mark& mark) { boundary_ = mark.boundary; }

  OccursCheck occurs_check() const { return occurs_check_; }
  void set_occurs_check(OccursCheck mode) { occurs_check_ = mode; }

  // A stack shared by all traversals in progress. See WorkStack.
  Buffer<Cell>& work() { return work_; }
  // Temporary storage for a record that is being copied. Clear it before each use.
  Buffer<Cell>& scratch() { return scratch_; }

  // The index of an atom or a string, built at its first use. Valid until the next call of any
  // non-const method. Throws LimitReached.
  const TextIndex& get_text_index(Cell text);
  // Call on writing a string at or above `first_cell`, so that the string does not reuse the index
  // of an earlier string at the same offset.
  void invalidate_text_indexes(std::size_t first_cell) {
    if (text_indexes_) text_indexes_->erase_strings_from(first_cell);
  }

 private:
  friend struct HeapInternals;

  void check_pace();
  void queue_wakeup(Cell attvar, Cell value);
  Cell make_boxed_integer(std::int64_t value);

  Buffer<Cell> cells_;
  // Each entry is an unbound variable's cell, or an old value followed by its index, tagged Struct.
  Buffer<Cell> trail_;
  // Changes to cells below this index are trailed.
  std::size_t boundary_ = 0;
  // The interrupt threshold: at a call, the machine leaves its fast path if the top, in bytes, has
  // reached this value. Zero forces an interrupt.
  std::size_t attention_ = 0;
  Cell wakeups_ = kNil;
  OccursCheck occurs_check_ = OccursCheck::Off;
  mutable bool is_unrepeatable_ = false;
  Symbols* symbols_;
  Buffer<Cell> work_;
  Buffer<Cell> scratch_;
  Pace pace_;
  // Null until a long non-ASCII text is indexed.
  std::unique_ptr<TextIndexCache> text_indexes_;
};

// The private state of a heap that only the machine and its garbage collector may access.
struct HeapInternals {
  static Buffer<Cell>& cells(Heap& heap) { return heap.cells_; }
  static Buffer<Cell>& trail(Heap& heap) { return heap.trail_; }
  static std::size_t& boundary(Heap& heap) { return heap.boundary_; }
  static std::size_t& attention(Heap& heap) { return heap.attention_; }
  static Cell& wakeups(Heap& heap) { return heap.wakeups_; }

  // Undoes the trail entries above `height`.
  static void unwind(Heap& heap, std::size_t height) {
    assert(height <= heap.trail_.size());
    Cell* cells = heap.cells_.data();
    const Cell* entry = heap.trail_.end();
    for (const Cell* bottom = heap.trail_.data() + height; entry != bottom;) {
      const Cell target = *--entry;
      cells[index_of(target)] = is_var(target) ? target : *--entry;
    }
    heap.trail_.truncate(height);
  }
};

// The explicit stack of one traversal. It reuses the capacity of Heap::work(), so it rarely
// allocates. Traversals may nest, but not interleave.
class WorkStack {
 public:
  explicit WorkStack(Heap& heap) : cells_(heap.work()), bottom_(cells_.size()) {}
  WorkStack(const WorkStack&) = delete;
  WorkStack& operator=(const WorkStack&) = delete;
  ~WorkStack() { cells_.truncate(bottom_); }

  bool empty() const { return cells_.size() == bottom_; }
  std::size_t size() const { return cells_.size() - bottom_; }
  void push(Cell cell) { cells_.push_back(cell); }
  Cell pop() { return cells_.pop_back(); }
  Cell& operator[](std::size_t position) { return cells_[bottom_ + position]; }
  // Valid until the next push on any WorkStack of this heap.
  std::span<Cell> cells() { return {cells_.data() + bottom_, size()}; }
  void truncate(std::size_t size) { cells_.truncate(bottom_ + size); }

 private:
  Buffer<Cell>& cells_;
  std::size_t bottom_;
};

}  // namespace resolvent
