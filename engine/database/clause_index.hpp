// A hash index of a clause table's rows, on some of their arguments.
#pragma once

#include "engine/term/deadline_checker.hpp"
#include "engine/term/memory.hpp"
#include "engine/term/word_hash.hpp"

namespace resolvent {

// A clause's index in its table, in insertion order.
using Row = std::uint32_t;
inline constexpr Row kNoRow = (Row{1} << 29) - 1;

// A bit mask of the arguments of an index. Only the first kIndexableArguments can be indexed.
using ArgumentSet = std::uint32_t;
inline constexpr std::size_t kIndexableArguments = 24;
// With this bit, a compound is keyed by its first few subterms, and not by its functor alone.
inline constexpr ArgumentSet kDeepKeys = ArgumentSet{1} << kIndexableArguments;

enum class Position : std::uint8_t { First, Last };

// Rows in clause order, linked through an array that the owner keeps.
struct Chain {
  Row first = kNoRow;
  Row last = kNoRow;

  // `next(row)` is a reference to that row's link.
  template <typename Links>
  void insert(Row row, Position position, Links next) {
    next(row) = position == Position::First ? first : kNoRow;
    if (first != kNoRow && position == Position::Last) next(last) = row;
    if (first == kNoRow || position == Position::Last) last = row;
    if (first == kNoRow || position == Position::First) first = row;
  }
};

// The hash of a row's indexed arguments, or kUnkeyed if one of them is a variable.
using KeyHash = std::uint32_t;
inline constexpr KeyHash kUnkeyed = 0;

// Rows whose keys collide share a chain, which only costs a few failed matches. The key itself
// selects the slot, which distributes consecutive numbers evenly. If keys cluster, by chance or by
// attack, the index switches to a keyed hash.
class ClauseIndex {
 public:
  ClauseIndex(ArgumentSet arguments, MemoryAccount& account)
      : arguments_(arguments), slots_(account), next_(account) {}

  ArgumentSet arguments() const { return arguments_; }
  // The approximate number of rows that a lookup yields.
  std::size_t rows_per_key() const {
    return unkeyed_row_count_ + keyed_row_count_ / std::max<std::size_t>(key_count_, 1);
  }

  bool is_selective(std::size_t rows) const {
    return unkeyed_row_count_ * key_count_ + keyed_row_count_ < (rows + 1) * key_count_;
  }

  // The maximum number of slots that a lookup skips.
  std::size_t longest_probe() const { return longest_probe_; }

  Row first(KeyHash key) const {
    if (slots_.empty()) return kNoRow;
    for (std::size_t index = get_bucket_index(key, is_scattered_), remaining = longest_probe_;;
         ++index) {
      const Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.key == key || slot.is_empty()) return slot.chain.first;
      if (remaining-- == 0) return kNoRow;
    }
  }
  Row first_unkeyed() const { return unkeyed_.first; }
  Row next(Row row) const { return next_[row]; }

  // After this call, adding one row whose index is below `rows` cannot fail.
  void reserve(std::size_t rows, Pace& pace);
  void add(Row row, KeyHash key, Position position);
  Chain& chain(KeyHash key) { return key == kUnkeyed ? unkeyed_ : find_slot(key).chain; }

 private:
  struct Slot {
    KeyHash key = kUnkeyed;
    Chain chain;

    bool is_empty() const { return key == kUnkeyed; }
  };

  static std::size_t get_bucket_index(KeyHash key, bool scattered) {
    return scattered ? keyed_hash(key) >> 32 : key;
  }
  // Returns the slot of `key`, or the empty slot in which it would be inserted.
  Slot& find_slot(KeyHash key);
  void rehash(std::size_t slot_count, bool scattered, Pace& pace);

  ArgumentSet arguments_;
  Buffer<Slot> slots_;
  Buffer<Row> next_;
  Chain unkeyed_;
  bool is_scattered_ = false;
  std::size_t longest_probe_ = 0;
  std::size_t key_count_ = 0;
  std::size_t keyed_row_count_ = 0;
  std::size_t unkeyed_row_count_ = 0;
};

}  // namespace resolvent
