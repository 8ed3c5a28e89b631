#include "engine/machine/collector.hpp"

#include <cassert>

#include "engine/machine/invariants.hpp"
#include "engine/term/deadline_guards.hpp"

namespace resolvent {
namespace {

// Estimated compaction time per cell, and per root, choice point or trail entry.
constexpr std::chrono::nanoseconds kTimePerCell{2};
constexpr std::chrono::nanoseconds kTimePerEntry{4};

class Collector {
 public:
  Collector(Heap& heap, Stacks& stacks)
      : heap_(heap),
        cells_(&heap[0]),
        trail_(HeapInternals::trail(heap)),
        stacks_(stacks),
        live_(heap.account(), heap.top() + 1),
        pending_(heap.account()),
        roots_(heap.account()),
        choices_(heap.account()),
        live_before_(heap.account()) {
    for (std::size_t end = stacks.choice; end != 0; end = stacks.below(end)) {
      heap.spend(1);
      choices_.push_back(&stacks.choice_at(end));
    }
    std::ranges::reverse(choices_);
  }

  void run(const Site& site, Cell* registers, Cell* extra_root) {
    afford(heap_, kTimePerEntry * (trail_.size() + choices_.size()));
    drop_redundant_trail_entries();
    for (std::size_t index = 0; index < static_cast<std::size_t>(Root::End); ++index) {
      mark_from(pointer_to(index, Tag::Ref));
    }
    const auto mark_root = [this](Cell& root) {
      if (!is_pointer(root)) return;
      roots_.push_back(&root);
      mark_from(root);
    };
    stacks_.walk(site, registers, mark_root, [this](const Site&) { heap_.spend(2); });
    mark_root(HeapInternals::wakeups(heap_));
    if (extra_root != nullptr) mark_root(*extra_root);
    mark_trailed_values();
    count_live_cells();

    // The heap is inconsistent from here until the end, so nothing may throw.
    afford(heap_, kTimePerCell * get_new_index(heap_.top()) +
                      kTimePerEntry * (roots_.size() + trail_.size() + choices_.size()));
    for (Cell* root : roots_) *root = relocate(*root);
    move_trail();
    for (Choice* choice : choices_) choice->heap_top = get_new_index(choice->heap_top);
    HeapInternals::boundary(heap_) = choices_.back()->heap_top;
    slide_live_cells();
    heap_.invalidate_text_indexes(0);
  }

 private:
  // Calls `keep(target, value, choice)` on the entries of each choice point's trail segment, oldest
  // first, and removes those for which it returns false. `value` is null for a binding.
  template <typename Keep, typename EndSegment>
  void filter_trail(Keep keep, EndSegment end_segment) {
    std::size_t to = 0;
    for (std::size_t choice_index = 0, from = 0; choice_index < choices_.size(); ++choice_index) {
      const std::size_t end = choice_index + 1 < choices_.size()
                                  ? choices_[choice_index + 1]->trail_top
                                  : trail_.size();
      // Entries can only be parsed downwards, so find their starts before iterating upwards.
      pending_.clear();
      for (std::size_t offset = end; offset > from;) {
        offset -= is_var(trail_[offset - 1]) ? 1 : 2;
        pending_.push_back(Cell{offset});
      }
      choices_[choice_index]->trail_top = to;
      while (!pending_.empty()) {
        pending_.pop_back();
        const std::size_t next = pending_.empty() ? end : bits(pending_.back());
        if (keep(trail_[next - 1], next - from == 2 ? &trail_[from] : nullptr,
                 *choices_[choice_index])) {
          while (from < next) trail_[to++] = trail_[from++];
        }
        from = next;
      }
      end_segment(choices_[choice_index]->trail_top, to);
    }
    trail_.truncate(to);
  }

  // Backtracking needs no entry for a cell that it discards, and only the oldest entry for any
  // cell.
  void drop_redundant_trail_entries() {
    pending_.reserve(trail_.size());
    filter_trail(
        [this](Cell target, const Cell*, const Choice& choice) {
          return index_of(target) < choice.heap_top && !live_.test_and_set(index_of(target));
        },
        [this](std::size_t start, std::size_t end) {
          for (; end > start; end -= is_var(trail_[end - 1]) ? 1 : 2) {
            live_.reset(index_of(trail_[end - 1]));
          }
        });
  }

  void mark_trailed_values() {
    for (std::size_t end = trail_.size(); end > 0;) {
      heap_.spend(1);
      const Cell target = trail_[--end];
      if (is_var(target)) continue;
      mark_from(pointer_to(index_of(target), Tag::Ref));
      if (is_pointer(trail_[--end])) mark_from(trail_[end]);
    }
  }

  void move_trail() {
    filter_trail(
        [this](Cell& target, Cell* value, const Choice&) {
          if (!live_.test(index_of(target))) return false;
          target = relocate(target);
          if (value != nullptr && is_pointer(*value)) *value = relocate(*value);
          return true;
        },
        [](std::size_t, std::size_t) {});
  }

  // Follows a term's first pointer before its later ones, so that a long list needs no stack.
  void mark_from(Cell pointer) {
    for (;;) {
      std::size_t first = index_of(pointer);
      std::size_t count = tag_of(pointer) == Tag::Ref ? 1 : 2;
      if (is_struct(pointer)) {
        count = live_.test_and_set(first) ? 0 : functor_arity(cells_[first]);
        ++first;
      } else if (is_box(pointer)) {
        count = 0;
        mark_box(first);
      }
      heap_.spend(count);
      pointer = kNoCell;
      for (std::size_t index = first + count; index-- > first;) {
        if (live_.test_and_set(index) || !is_pointer(cells_[index])) continue;
        if (pointer != kNoCell) pending_.push_back(pointer);
        pointer = cells_[index];
      }
      if (pointer != kNoCell) continue;
      if (pending_.empty()) return;
      pointer = pending_.pop_back();
    }
  }

  void mark_box(std::size_t header) {
    if (live_.test(header)) return;
    for (std::size_t i = 0; i < box_cells(cells_[header]); ++i) live_.test_and_set(header + i);
  }

  void count_live_cells() {
    live_before_.reserve(live_.words().size());
    std::size_t count = 0;
    for (const std::uint64_t word : live_.words()) {
      live_before_.push_back(count);
      count += std::popcount(word);
    }
  }

  std::size_t get_new_index(std::size_t index) const {
    const std::size_t word = index / Bitmap::kWordBits;
    return live_before_[word] + std::popcount(live_.words()[word] & (Bitmap::bit(index) - 1));
  }
  Cell relocate(Cell pointer) const {
    return pointer_to(get_new_index(index_of(pointer)), tag_of(pointer));
  }

  void slide_live_cells() {
    Cell* to = cells_;
    const Cell* from = cells_;
    std::size_t raw_word_count = 0;
    for (std::uint64_t word : live_.words()) {
      for (; word != 0; word &= word - 1) {
        Cell cell = from[std::countr_zero(word)];
        if (raw_word_count != 0) {
          --raw_word_count;
        } else if (is_pointer(cell)) {
          cell = relocate(cell);
        } else if (is_box_header(cell)) {
          raw_word_count = box_cells(cell) - 1;
        }
        *to++ = cell;
      }
      from += Bitmap::kWordBits;
    }
    HeapInternals::cells(heap_).truncate(to - cells_);
  }

  Heap& heap_;
  Cell* cells_;
  Buffer<Cell>& trail_;
  Stacks& stacks_;
  Bitmap live_;
  Buffer<Cell> pending_;
  // The registers and slots that hold offsets.
  Buffer<Cell*> roots_;
  // Oldest first.
  Buffer<Choice*> choices_;
  // For each word of `live_`, the number of live cells before it.
  Buffer<std::size_t> live_before_;
};

}  // namespace

void collect_garbage(Heap& heap, Stacks& stacks, const Site& site, Cell* registers,
                     Cell* extra_root) {
  Collector(heap, stacks).run(site, registers, extra_root);
  assert(!find_invariant_violation(heap, stacks, site, registers));
}

}  // namespace resolvent
