// Iterates over a query's states on the caller's thread.
#pragma once

#include <iterator>

#include "engine/solver/query/inspection.hpp"

namespace resolvent {

// An input range, from Init to the last End or to Halt. Between two steps query() may be inspected;
// it has a solution() if at_solution() is true, and a halt() at Halt. The query must have
// QueryOptions::trace. A provided predicate raises an existence error, as it does in Solutions.
class Transitions {
 public:
  class Iterator {
   public:
    using value_type = Transition;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Transitions& range) : range_(&range) {}

    // Valid until the next increment.
    const Transition& operator*() const { return range_->current_; }
    const Transition* operator->() const { return &**this; }
    Iterator& operator++() {
      range_->fetch();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return range_->is_finished_; }

   private:
    Transitions* range_;
  };

  explicit Transitions(Query query, const Slice& slice = {})
      : query_(std::move(query)), slice_(slice) {}

  Iterator begin() {
    if (progress_ == Progress::Paused) fetch();
    return Iterator(*this);
  }
  static std::default_sentinel_t end() { return {}; }
  Query& query() { return query_; }
  bool at_solution() const { return progress_ == Progress::Solution; }

 private:
  void fetch();

  Query query_;
  Slice slice_;
  Transition current_;
  Progress progress_ = Progress::Paused;
  bool is_finished_ = false;
};

}  // namespace resolvent
