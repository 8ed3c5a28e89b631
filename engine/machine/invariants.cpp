#include "engine/machine/invariants.hpp"

#include "engine/term/record.hpp"

namespace resolvent {
namespace {

// Whether `cell`, if it holds an offset, points to a term that matches its tag.
bool has_valid_target(const Heap& heap, Cell cell) {
  if (!is_pointer(cell)) return true;
  const std::size_t index = index_of(cell);
  if (index >= heap.top()) return false;
  const std::size_t cells_left = heap.top() - index;
  const bool is_functor = has_kind(heap[index], SymbolKind::Functor);
  if (is_struct(cell)) return is_functor && functor_arity(heap[index]) < cells_left;
  if (is_box(cell)) return is_box_header(heap[index]) && box_cells(heap[index]) <= cells_left;
  return !is_box_header(heap[index]) && (tag_of(cell) == Tag::Ref || cells_left >= 2);
}

bool is_heap_valid(const Heap& heap) {
  bool is_valid = true;
  for_each_cell(RecordView(&heap[0], heap.top()),
                [&](Cell cell) { is_valid = is_valid && has_valid_target(heap, cell); });
  return is_valid;
}

bool is_trail_valid(const Heap& heap, const Buffer<Cell>& trail) {
  for (std::size_t end = trail.size(); end > 0;) {
    const Cell entry = trail[--end];
    if (index_of(entry) >= heap.top()) return false;
    if (is_var(entry)) continue;
    if (!is_struct(entry) || end == 0) return false;
    const Cell old_value = trail[--end];
    if (!has_valid_target(heap, old_value)) return false;
  }
  return true;
}

// A newer choice point protects at least as much of the heap and the trail as an older one.
bool are_choices_ordered(const Stacks& stacks, std::size_t heap_top, std::size_t trail_top) {
  for (std::size_t end = stacks.choice; end != 0; end = stacks.below(end)) {
    if (end < sizeof(Choice) || end > stacks.choices.bytes()) return false;
    const Choice& choice = stacks.choice_at(end);
    if (choice.bytes() > end || choice.heap_top > heap_top || choice.trail_top > trail_top ||
        choice.frame > stacks.get_used_frame_bytes()) {
      return false;
    }
    heap_top = choice.heap_top;
    trail_top = choice.trail_top;
  }
  return true;
}

bool are_frames_ordered(const Stacks& stacks) {
  if (stacks.get_used_frame_bytes() > stacks.frames.bytes()) return false;
  for (std::size_t end = stacks.frame; end != Stacks::kRootFrame; end = stacks.header(end).parent) {
    if (end < Stacks::kRootFrame || stacks.header(end).parent >= end) return false;
  }
  return true;
}

}  // namespace

std::optional<std::string_view> find_invariant_violation(Heap& heap, const Stacks& stacks,
                                                         const Site& site, Cell* registers) {
  const Buffer<Cell>& trail = HeapInternals::trail(heap);
  if (!is_heap_valid(heap)) return "a heap cell's offset does not match its tag";
  if (!is_trail_valid(heap, trail)) return "a trail entry is malformed or outside the heap";
  if (!are_frames_ordered(stacks)) return "a frame is not above its parent";
  if (!are_choices_ordered(stacks, heap.top(), trail.size())) {
    return "the choice points are out of order";
  }
  if (HeapInternals::boundary(heap) != stacks.choice_at(stacks.choice).heap_top) {
    return "the trail boundary is not the newest choice point's heap top";
  }
  bool are_roots_valid = true;
  stacks.walk(
      site, registers,
      [&](Cell root) { are_roots_valid = are_roots_valid && has_valid_target(heap, root); },
      [](const Site&) {});
  if (!are_roots_valid) return "a register's or slot's offset does not match its tag";
  return std::nullopt;
}

}  // namespace resolvent
