// A backtrackable map from atoms to terms, stored under one of a heap's roots. A HeapStore borrows
// the heap, and is used only on its thread.
#pragma once

#include "engine/term/encoding.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

// The root holds [] or [Tree|Keys], with the newest key first. Tree is a digital search tree of
// n(Key, Value, Left, Right) and []. It branches on a hash of the key's text, which is the same in
// every process, because the tree is saved with the heap.
class HeapStore {
 public:
  HeapStore(Heap& heap, Root root) : heap_(heap), root_index_(static_cast<std::size_t>(root)) {}
  // A store whose root is the cell at `root_index`, and which backtracking does not restore.
  static HeapStore make_untrailed(Heap& heap, std::size_t root_index) { return {heap, root_index}; }

  // kNoCell if absent.
  Cell find(Cell key) const {
    if (get_root() == kNil) return kNoCell;
    const Cell node = heap_[find_slot(key)];
    return node == kNil ? kNoCell : heap_.arg(node, kValue);
  }

  // Returns the previous value, or kNoCell. Calls `before_write()` after the last allocation and
  // before the first write, so that an untrailed store can keep the new cells.
  template <typename BeforeWrite>
  Cell set(Cell key, Cell value, BeforeWrite before_write) {
    const Cell store = get_root() == kNil ? heap_.make_pair(kNil, kNil) : get_root();
    const std::size_t slot = get_root() == kNil ? index_of(store) : find_slot(key);
    if (heap_[slot] != kNil) {
      const std::size_t index = Heap::args_of(heap_[slot]) + kValue;
      const Cell old_value = heap_[index];
      before_write();
      write_cell(index, value);
      return old_value;
    }
    const Cell node = heap_.make("n"_atom, {key, value, kNil, kNil});
    const Cell keys = heap_.make_pair(key, heap_.tail(store));
    before_write();
    if (get_root() == kNil) write_cell(root_index_, store);
    write_cell(slot, node);
    write_cell(index_of(store) + 1, keys);
    return kNoCell;
  }
  Cell set(Cell key, Cell value) {
    return set(key, value, [] {});
  }

  // Oldest first.
  Buffer<Cell> keys() const {
    Buffer<Cell> keys(heap_.account());
    if (get_root() == kNil) return keys;
    for (Cell list = heap_.tail(get_root()); list != kNil; list = heap_.tail(list)) {
      keys.push_back(heap_.head(list));
    }
    std::ranges::reverse(keys);
    return keys;
  }

 private:
  enum Field : std::uint8_t { kKey, kValue, kChildren };

  HeapStore(Heap& heap, std::size_t root_index)
      : heap_(heap), root_index_(root_index), is_trailed_(false) {}

  Cell get_root() const { return heap_[root_index_]; }
  void write_cell(std::size_t index, Cell value) {
    if (is_trailed_) return heap_.assign(index, value);
    heap_[index] = value;
  }

  // The heap index of the cell that holds the node of `key`, or the [] that the node would replace.
  std::size_t find_slot(Cell key) const {
    // The top levels only branch left, so a program with few keys computes no hash.
    constexpr std::size_t kUnhashedDepth = 8;
    std::size_t slot = index_of(get_root());
    std::uint64_t path = 0;
    for (std::size_t depth = 0; heap_[slot] != kNil; ++depth, path >>= 1) {
      const std::size_t node = index_of(heap_[slot]) + 1;
      if (heap_[node + kKey] == key) break;
      heap_.spend(1);
      if (depth == kUnhashedDepth) path = checksum(heap_.atom_text(key));
      slot = node + kChildren + (path & 1);
    }
    return slot;
  }

  Heap& heap_;
  std::size_t root_index_;
  bool is_trailed_ = true;
};

}  // namespace resolvent
