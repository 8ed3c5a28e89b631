// A stable sort by the standard order of terms. A Sorter borrows its Heap, and only the thread that
// runs the heap's machine may use it.
#pragma once

#include "engine/term/compare.hpp"

namespace resolvent {

class Sorter {
 public:
  struct Entry {
    // An order-preserving 64-bit abbreviation of `key`. Equal prefixes need a full comparison.
    std::uint64_t prefix;
    Cell key;
    Cell item;
  };
  enum class Direction : std::uint8_t { Ascending, Descending };

  Sorter(Heap& heap, NumberOrder order, std::size_t entry_count)
      : heap_(heap), order_(order), entries_(heap.account()) {
    entries_.reserve(entry_count);
  }

  // `key` and `item` must be dereferenced.
  void add(Cell key, Cell item) { entries_.push_back({0, key, item}); }
  void sort(Direction direction = Direction::Ascending);

  // Call these only after sort().
  std::span<const Entry> get_entries() const { return entries_; }
  bool has_same_key(const Entry& left, const Entry& right) const {
    return left.prefix == right.prefix && identical(heap_, left.key, right.key);
  }
  // Keeps the first entry of each key.
  void remove_duplicates();
  // Returns the list of the items of `entries`.
  Cell make_item_list(std::span<const Entry> entries) const;

 private:
  // These poll the deadline between chunks of entries. `test` takes a prefix that holds a term.
  template <typename Visit>
  void for_each_entry(Visit visit);
  template <typename Test>
  bool test_all_prefixes(Test test);
  void set_prefixes();
  void sort_by_prefix();
  void sort_ties(Direction direction);

  Heap& heap_;
  NumberOrder order_;
  Buffer<Entry> entries_;
};

}  // namespace resolvent
