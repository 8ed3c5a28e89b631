// The heap representation of a constrained variable.
#pragma once

#include "engine/library/clpfd/hole_tree.hpp"

namespace resolvent::fd {

// The changes that wake a propagator. Each event includes the preceding ones.
enum class Event : std::uint8_t { Value, Bounds, Domain };

// A view of v(Low, High, Members, OnValue, OnBounds, OnDomain). The last three list propagators.
// Members encodes which values from Low to High are in the domain; it is undefined for others:
//   []                   all of them
//   b(Base, Word, ...)   a bit for each value from Base, changed in place
//   t(Root, Log)         a HoleTree, for a domain too wide for bits. Log lists the holes added
//                        since it was built, as l(Low, High, Earlier), and ends in l([])
//   r(Low, High, ...)    ranges, in a snapshot of format 1; replaced by a HoleTree when first read
class Variable {
 public:
  Variable(Heap& heap, Cell state) : heap_(heap), args_index_(Heap::args_of(state)) {}
  // Returns a state whose domain is all integers.
  static Cell make_state(Heap& heap);

  Range range() const {
    return {{heap_, heap_[args_index_ + kLow]}, {heap_, heap_[args_index_ + kHigh]}};
  }
  bool may_have_holes() const { return members() != kNil; }
  bool contains(Bound value) const {
    return range().contains(value) && (!may_have_holes() || next_member(value) == value);
  }
  // These return the nearest member in their direction. `from` must be within range().
  Bound next_member(Bound from) const;
  Bound previous_member(Bound from) const;
  Bound size() const;
  Domain domain() const;
  // Returns true if window() can be used: the domain is narrow and has no HoleTree.
  bool has_windows() const;
  // Bit i of the result is set if `first + i` is a member, for each i below kWindow.
  std::uint64_t window(std::int64_t first) const;
  static constexpr std::int64_t kWindow = 60;

  // Identifies the current holes of a variable with a HoleTree; [] for any other variable.
  Cell get_hole_log() const;
  // The holes added since get_hole_log() returned `earlier_log`. No value if they are unknown,
  // because the tree has been replaced or is another variable's.
  std::optional<Domain> find_holes_since(Cell earlier_log) const;

  // Both ends of `range` must be members.
  void set_range(Range range) const;
  // Removes `value`, which must be strictly within range(). Returns false if it was not a member.
  bool remove_value(Bound value) const;
  // Returns true if the HoleTree is so large that `count` calls of add_hole() cost less than
  // set_domain().
  bool has_many_holes(std::size_t count) const;
  // Like remove_value(), for all values of `hole`. The domain must not be a bitset.
  bool add_hole(Range hole) const;
  // `domain` must not be empty.
  void set_domain(const Domain& domain) const;

  Cell watchers(Event event) const { return heap_[get_watchers_index(event)]; }
  void add_watcher(Event event, Cell propagator) const {
    heap_.assign(get_watchers_index(event), heap_.make_pair(propagator, watchers(event)));
  }
  template <typename Visit>
  void for_each_watcher(Event event, Visit visit) const {
    std::size_t count = 0;
    for (Cell remaining = watchers(event); remaining != kNil;
         remaining = heap_[index_of(remaining) + 1], ++count) {
      visit(heap_[index_of(remaining)]);
    }
    heap_.spend(count);
  }

 private:
  enum Field : std::uint8_t { kLow, kHigh, kMembers, kWatchers };

  std::size_t get_watchers_index(Event event) const {
    return args_index_ + kWatchers + static_cast<std::size_t>(event);
  }
  Cell members() const { return heap_[args_index_ + kMembers]; }
  bool has_bits() const { return heap_.name_of(members()) == "b"_atom; }
  Cell make_members(const Domain& domain, Range hull) const;
  // The domain must not be a bitset.
  HoleTree get_holes() const;

  Heap& heap_;
  std::size_t args_index_;
};

inline constexpr std::array kEvents{Event::Value, Event::Bounds, Event::Domain};

}  // namespace resolvent::fd
