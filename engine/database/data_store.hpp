// A key-value store of terms: global variables, counters, user flags and a program's own data.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "engine/term/record.hpp"

namespace resolvent {

class Decoder;
class Encoder;

// Copy-on-write: a copy is O(1), and shares the entries until either store is written. Keys are
// immediate cells. Only one thread may use a store while it is being written.
class DataStore {
 public:
  struct Entry {
    // The value, if it is an immediate cell; otherwise `record` holds the value.
    Cell immediate = kNoCell;
    std::shared_ptr<const Record> record;
    // Differs after every write to the key.
    std::int64_t stamp = 0;

    Cell load(Heap& heap) const { return record ? record->load(heap) : immediate; }
    bool operator==(const Entry&) const = default;
  };

  // Null if absent. Valid until the next change.
  const Entry* find(Cell key) const;
  // False for a store that has never been written.
  bool is_written() const { return table_ != nullptr; }
  // Grows with every write.
  std::int64_t get_write_count() const;
  // The order is unspecified, but is the same for equal stores.
  Buffer<Cell> keys(MemoryAccount& account) const;
  // The keys whose entries differ from those of `base`, and then the keys that only `base` has.
  Buffer<Cell> get_changed_keys(const DataStore& base, MemoryAccount& account) const;
  // Copies the value, and charges the heap's account. kNoCell removes the key.
  void set(Heap& heap, Cell key, Cell value);
  void for_each_symbol(const std::function<void(Cell)>& visit) const;
  // Whether one is a copy of the other, and neither has been written since.
  bool operator==(const DataStore& other) const { return table_ == other.table_; }

  // save() writes the differences from `base`; restore() applies them to a copy of that base.
  void save(Encoder& out, const DataStore& base, MemoryAccount& account) const;
  void restore(Decoder& in, MemoryAccount& account);

  // From the first mark_saved() on, the store records which keys are written after the latest such
  // call. A store that is not tracked always has changes.
  void mark_saved() {
    if (has_changes()) clear_written_keys(SaveState::Saved);
  }
  void stop_change_tracking() { clear_written_keys(SaveState::Untracked); }
  bool has_changes() const { return save_state_ != SaveState::Saved; }
  // Both require has_changes() in the saved store. `base` is as for save().
  void save_changes(Encoder& out, const DataStore& base, MemoryAccount& account) const;
  void restore_changes(Decoder& in, const DataStore& base, MemoryAccount& account);

 private:
  struct Table;
  enum class SaveState : std::uint8_t { Untracked, Saved, Written };

  void record_write(Cell key);
  void clear_written_keys(SaveState state);
  void save_entries(Encoder& out, std::span<const Cell> keys) const;
  void restore_entries(Decoder& in, MemoryAccount& account);
  void make_writable(MemoryAccount& account);
  void put(Cell key, Entry entry);

  std::shared_ptr<Table> table_;
  SaveState save_state_ = SaveState::Untracked;
};

}  // namespace resolvent
