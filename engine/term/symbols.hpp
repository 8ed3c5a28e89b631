// The atom table, in layers.
#pragma once

#include <array>
#include <mutex>
#include <string_view>
#include <vector>

#include "engine/term/cell.hpp"
#include "engine/term/deadline_checker.hpp"
#include "engine/term/memory.hpp"

namespace resolvent {

// One layer of atoms. Its ids follow those of its parent, which must outlive it. A layer that has a
// child is immutable and is read without a lock. Texts never move. Not thread-safe, except after
// set_shared(true).
class Symbols {
 public:
  // The root layer, which starts with the predefined atoms.
  explicit Symbols(MemoryAccount& account);
  Symbols(const Symbols& parent, MemoryAccount& account);
  Symbols(const Symbols&) = delete;
  Symbols& operator=(const Symbols&) = delete;
  ~Symbols();

  // `text` is valid UTF-8. Checks the deadline of `pace` for a long text or a large rehash.
  Cell intern(std::string_view text, Pace& pace);
  Cell intern(std::string_view text) {
    Pace no_deadline;
    return intern(text, no_deadline);
  }
  // Returns kNoCell if no layer contains `text`.
  Cell find(std::string_view text) const;

  // These take an atom or a functor.
  std::string_view text(Cell symbol) const {
    const Entry& found = get_entry(atom_id(symbol));
    return {found.text, found.bytes};
  }
  // In characters; equal to the size of the text when that is ASCII.
  std::size_t length(Cell symbol) const { return get_entry(atom_id(symbol)).codes; }

  // This layer's own ids are [first_id, end_id).
  std::uint32_t first_id() const { return first_id_; }
  std::uint32_t end_id() const { return first_id_ + entry_count_; }
  bool is_free(std::uint32_t id) const { return get_entry(id).text == nullptr; }
  std::size_t live_count() const { return entry_count_ - free_positions_.size(); }

  // While `shared` is true, several threads may intern and read. Call only with exclusive access.
  void set_shared(bool shared) { shared_ = shared; }
  // Frees this layer's atoms whose flag in `in_use`, indexed from first_id(), is false. Their ids
  // are reused. If it throws LimitReached, it has freed no atom.
  void sweep(const std::vector<bool>& in_use, Pace& pace);
  // While this count is unchanged, each id keeps its text.
  std::uint32_t get_sweep_count() const { return sweep_count_; }

 private:
  struct Entry {
    char* text;  // null when the id is free
    std::uint32_t bytes;
    std::uint32_t codes;
  };
  struct Slot {
    std::uint32_t hash;
    std::uint32_t position;  // in this layer, plus one; zero when empty

    bool is_empty() const { return position == 0; }
  };

  // Segment s holds kFirstSegmentSize << s entries. Entries never move, so readers need no lock.
  static constexpr std::uint32_t kFirstSegmentSize = 8;
  static constexpr std::size_t kMaxSegmentCount = 28;
  static int get_segment_index(std::uint32_t position) {
    return std::countl_zero(kFirstSegmentSize) - std::countl_zero(position + kFirstSegmentSize);
  }

  Entry& get_local_entry(std::uint32_t position) const {
    const int segment = get_segment_index(position);
    [[assume(segment >= 0)]];
    return segments_[segment][position + kFirstSegmentSize - (kFirstSegmentSize << segment)];
  }
  const Entry& get_entry(std::uint32_t id) const {
    const Symbols* layer = this;
    while (id < layer->first_id_) layer = layer->parent_;
    return layer->get_local_entry(id - layer->first_id_);
  }

  std::unique_lock<std::mutex> lock_if_shared() const;
  Cell find_hashed(std::string_view text, std::uint32_t hash) const;
  Cell add(std::string_view text, std::uint32_t hash, Pace& pace);
  void reserve_entry();

  const Symbols* parent_ = nullptr;
  std::uint32_t first_id_ = 0;
  std::uint32_t entry_count_ = 0;
  std::array<Entry*, kMaxSegmentCount> segments_{};
  Buffer<Slot> slots_;
  Buffer<std::uint32_t> free_positions_;
  Charge charge_;
  std::uint32_t sweep_count_ = 0;
  bool shared_ = false;
  // While `shared_` is true, guards `slots_`, `free_positions_`, `entry_count_` and `charge_`.
  mutable std::mutex mutex_;
};

}  // namespace resolvent
