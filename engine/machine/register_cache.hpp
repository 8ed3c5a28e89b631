// The machine state that the interpreter caches in processor registers.
#pragma once

#include "engine/compiler/instruction.hpp"
#include "engine/machine/stacks.hpp"
#include "engine/term/unify.hpp"

namespace resolvent {

// Any other access to the heap or the frames must come between save() and load().
class Core {
 public:
  Core(Heap& heap, Stacks& stacks, Cell* registers)
      : heap_(heap), stacks_(stacks), registers_(reinterpret_cast<char*>(registers)) {
    load();
  }

  [[gnu::always_inline]] void save() { HeapInternals::cells(heap_).truncate(top_ / kCellBytes); }
  [[gnu::always_inline]] void load() {
    cells_ = reinterpret_cast<char*>(&heap_[0]);
    top_ = heap_.top() * kCellBytes;
    load_frame();
  }
  [[gnu::always_inline]] void load_frame() { frame_ = stacks_.get_frame_address(stacks_.frame); }

  [[gnu::always_inline]] Cell& operator[](Operand operand) const {
    return *reinterpret_cast<Cell*>((operand < 0 ? frame_ : registers_) + operand);
  }
  // The cells that a pointer with a known tag refers to.
  template <Tag kTag>
  [[gnu::always_inline]] Cell* at(Cell pointer) const {
    assert(tag_of(pointer) == kTag && index_of(pointer) < HeapInternals::cells(heap_).capacity());
    return reinterpret_cast<Cell*>(cells_ + bits(pointer) - static_cast<std::size_t>(kTag));
  }
  [[gnu::always_inline]] Cell deref(Cell cell) const {
    while (is_var(cell)) {
      const Cell value = *at<Tag::Ref>(Cell{bits(cell) & ~std::uint64_t{7}});
      if (value == cell) break;
      cell = value;
    }
    return cell;
  }
  [[gnu::always_inline]] Cell value(Operand operand) const { return deref((*this)[operand]); }

  // In bytes.
  [[gnu::always_inline]] std::size_t top() const { return top_; }
  [[gnu::always_inline]] void set_top(std::size_t cells) { top_ = cells * kCellBytes; }
  [[gnu::always_inline]] Cell next(Tag tag) const {
    return Cell{top_ + static_cast<std::size_t>(tag)};
  }
  // The compiler limits the cells pushed between two safepoints to Heap::kSlack.
  [[gnu::always_inline]] Cell push(Cell cell) {
    *at<Tag::Ref>(Cell{top_}) = cell;
    top_ += kCellBytes;
    return cell;
  }
  [[gnu::always_inline]] Cell push_var() { return push(next(Tag::Ref)); }

  [[gnu::always_inline]] void bind(Cell var, Cell value) {
    assert(is_var(var) && deref(var) == var);
    if (is_attvar(var)) [[unlikely]] {
      save();
      heap_.bind(var, value);
      load();
      return;
    }
    if (index_of(var) < HeapInternals::boundary(heap_)) HeapInternals::trail(heap_).push_back(var);
    *at<Tag::Ref>(var) = value;
  }

  // Binds `var` to a structure that may contain it, with the occurs check if that is enabled.
  [[gnu::always_inline]] bool bind_checked(Cell var, Cell structure) {
    if (heap_.occurs_check() != OccursCheck::Off) [[unlikely]] {
      return unify(var, structure);
    }
    bind(var, structure);
    return true;
  }

  [[gnu::always_inline]] bool unify(Cell left, Cell right) {
    left = deref(left);
    right = deref(right);
    if (left == right) return true;
    if (tag_of(right) == Tag::Ref && (tag_of(left) != Tag::Ref || left < right))
      std::swap(left, right);
    if (tag_of(left) == Tag::Ref && heap_.occurs_check() == OccursCheck::Off) {
      bind(left, right);
      return true;
    }
    if (!is_var(left) && !is_var(right) && (tag_of(left) != tag_of(right) || !is_pointer(left))) {
      return false;
    }
    save();
    const bool unified = resolvent::unify(heap_, left, right, heap_.occurs_check());
    load();
    return unified;
  }

 private:
  Heap& heap_;
  Stacks& stacks_;
  char* registers_;
  char* frame_ = nullptr;
  char* cells_ = nullptr;
  std::size_t top_ = 0;
};

}  // namespace resolvent
