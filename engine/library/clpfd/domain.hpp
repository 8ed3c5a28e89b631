// Sets of integers in their C++ representation. variable.hpp describes the heap representation.
#pragma once

#include "engine/library/clpfd/accounted_vector.hpp"
#include "engine/library/clpfd/bound.hpp"

namespace resolvent::fd {

// A closed interval.
struct Range {
  Bound low;
  Bound high;

  static Range all(Heap& heap) { return {{heap, Bound::kInf}, {heap, Bound::kSup}}; }
  bool empty() const { return low > high; }
  bool is_finite() const { return low.is_finite() && high.is_finite(); }
  bool is_singleton() const { return low == high; }
  // Requires a non-empty range.
  Bound count_values() const { return high - low + 1; }
  bool contains(Bound value) const { return low <= value && value <= high; }
  Range operator-() const { return {-high, -low}; }
  Range operator&(Range other) const {
    return {std::max(low, other.low), std::min(high, other.high)};
  }
  bool operator==(const Range&) const = default;
};

// A sequence of ascending ranges that neither overlap nor are adjacent.
class Domain {
 public:
  explicit Domain(Heap& heap) : ranges_(heap) {}
  explicit Domain(Range range) : ranges_(range.low.heap()) { add(range); }
  // Parses Low..High, integers and \/. Throws PrologError.
  static Domain read(Heap& heap, Cell term);

  // Returns the term that read() accepts, or 1..0 for an empty domain.
  Cell term() const;
  bool empty() const { return ranges_.empty(); }
  std::size_t range_count() const { return ranges_.size(); }
  auto begin() const { return ranges_.begin(); }
  auto end() const { return ranges_.end(); }
  // Requires a non-empty domain.
  Range hull() const { return {ranges_.front().low, ranges_.back().high}; }
  bool operator==(const Domain& other) const { return std::ranges::equal(ranges_, other.ranges_); }

  // If `range` starts below an earlier range, call normalize() before any method except add().
  void add(Range range);
  void add(const Domain& other);
  void normalize();

  Domain operator&(const Domain& other) const;
  Domain complement() const;
  // Returns the domain with each value negated if `negate`, and then shifted by the finite
  // `offset`.
  Domain transform(bool negate, Bound offset) const;

 private:
  AccountedVector<Range, 8> ranges_;
  bool is_normalized_ = true;
};

// Counts the steps of a traversal of a user's term, and rejects a cyclic term after many steps.
class TraversalGuard {
 public:
  TraversalGuard(Heap& heap, Cell term, const char* domain_name)
      : heap_(heap), term_(term), domain_name_(domain_name) {}

  void step() {
    constexpr std::size_t kStepsBeforeCycleCheck = 4096;
    heap_.spend(4);
    if (++step_count_ == kStepsBeforeCycleCheck) check_acyclic();
  }

 private:
  void check_acyclic() const;

  Heap& heap_;
  Cell term_;
  const char* domain_name_;
  std::size_t step_count_ = 0;
};

}  // namespace resolvent::fd
