// Static type information about the registers and slots at one instruction.
#pragma once

#include <algorithm>
#include <vector>

#include "engine/compiler/instruction.hpp"

namespace resolvent {

struct ValueInfo {
  // The tag of a cell that is not a variable; Tag::Ref if that is not known.
  Tag tag = Tag::Ref;
  Cell constant = kNoCell;
  // Whether it was written since the Mark, so that Undo makes it dead.
  bool after_mark = false;

  static ValueInfo from_constant(Cell constant) { return {tag_of(constant), constant}; }
};

class TypeState {
 public:
  ValueInfo operator[](Operand operand) const {
    const auto found = std::ranges::find(entries_, operand, &Entry::first);
    return found == entries_.end() ? ValueInfo{} : found->second;
  }

  void define(Operand operand, ValueInfo value_info = {}) {
    value_info.after_mark = marked_;
    std::erase_if(entries_, [operand](const Entry& entry) { return entry.first == operand; });
    if (entries_.size() == kMaxEntries) entries_.erase(entries_.begin());
    if (value_info.tag != Tag::Ref || marked_) entries_.emplace_back(operand, value_info);
  }
  // Call after a test that dereferenced `operand` in place. No effect unless
  // may_overwrite(operand).
  void refine(Operand operand, ValueInfo value_info) {
    if (!may_overwrite(operand)) return;
    const bool was_marked = std::exchange(marked_, (*this)[operand].after_mark);
    define(operand, value_info);
    marked_ = was_marked;
  }

  // Whether dereferencing may overwrite `operand`. After backtracking (for a slot) or Undo (for a
  // register), it must not hold a value that was reached through an undone binding.
  bool may_overwrite(Operand operand) const {
    return operand >= 0 && (!bound_since_mark_ || (*this)[operand].after_mark);
  }
  void begin_mark() { marked_ = true; }
  void record_binding() { bound_since_mark_ = marked_; }
  void end_mark() {
    marked_ = bound_since_mark_ = false;
    for (Entry& entry : entries_) entry.second.after_mark = false;
  }

  // Keeps only the information that holds on both paths.
  void meet(const TypeState& other) {
    for (auto& [operand, value_info] : entries_) {
      const ValueInfo other_info = other[operand];
      if (value_info.tag != other_info.tag) value_info.tag = Tag::Ref;
      if (value_info.constant != other_info.constant) value_info.constant = kNoCell;
      value_info.after_mark = value_info.after_mark && other_info.after_mark;
    }
    bound_since_mark_ = bound_since_mark_ || other.bound_since_mark_;
  }

 private:
  using Entry = std::pair<Operand, ValueInfo>;
  static constexpr std::size_t kMaxEntries = 32;

  std::vector<Entry> entries_;
  bool marked_ = false;
  bool bound_since_mark_ = false;
};

}  // namespace resolvent
