// A blocking interface to a session, which runs on the caller's thread.
#pragma once

#include <iterator>
#include <stdexcept>

#include "engine/solver/session.hpp"

namespace resolvent {

// A query or a load that ended early; what() is the halt's message.
class QueryHalted : public std::runtime_error {
 public:
  explicit QueryHalted(const Halt& halt) : std::runtime_error(halt.message), code_(halt.code) {}

  Halt::Code code() const { return code_; }

 private:
  Halt::Code code_;
};

// Runs `query` through pauses and sleeps, and returns the next Progress of any other kind.
Progress run_blocking(Query& query, const Slice& slice = {});

// Loads `source` atomically. Throws Refusal, QueryHalted or LimitReached.
void load(Session& session, Source source, const Slice& slice = {});

// A query's solutions as a lazy input range. Advancing throws QueryHalted. A provided predicate
// raises an existence error, because no caller can reply to it.
class Solutions {
 public:
  class Iterator {
   public:
    using value_type = Solution;
    using difference_type = std::ptrdiff_t;

    explicit Iterator(Solutions& range) : range_(&range) {}

    // Valid until the next increment.
    const Solution& operator*() const { return range_->query_.solution(); }
    const Solution* operator->() const { return &**this; }
    Iterator& operator++() {
      range_->is_fetched_ = false;
      range_->fetch();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !range_->has_solution_; }

   private:
    Solutions* range_;
  };

  explicit Solutions(Query query, const Slice& slice = {})
      : query_(std::move(query)), slice_(slice) {}

  Iterator begin() {
    fetch();
    return Iterator(*this);
  }
  static std::default_sentinel_t end() { return {}; }
  // For access to the query's heap, halt and warnings.
  Query& query() { return query_; }

 private:
  void fetch();

  Query query_;
  Slice slice_;
  bool is_fetched_ = false;
  bool has_solution_ = false;
};

}  // namespace resolvent
