// Temporary storage for running a propagator or posting a constraint.
#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>

#include "engine/term/heap.hpp"

namespace resolvent::fd {

// A vector with inline storage for `kInline` items. Larger allocations are charged to the query.
template <typename T, std::size_t kInline = 16>
class AccountedVector : private boost::container::small_vector<T, kInline> {
  using Base = boost::container::small_vector<T, kInline>;

 public:
  explicit AccountedVector(Heap& heap) : heap_(&heap) {}
  AccountedVector(Heap& heap, std::size_t count, T value) : heap_(&heap) {
    if (count > kInline) grow(count);
    Base::assign(count, value);
  }

  using Base::back, Base::begin, Base::clear, Base::empty, Base::end, Base::front, Base::size;
  using Base::operator[];

  Heap& heap() const { return *heap_; }
  void push(T value) {
    if (size() == Base::capacity()) [[unlikely]] {
      grow(2 * size());
    }
    Base::push_back(value);
  }
  T pop() {
    const T last = back();
    Base::pop_back();
    return last;
  }
  void truncate(std::size_t count) { Base::erase(begin() + count, end()); }
  // If a limit interrupts the sort, the contents are unspecified.
  template <typename Compare = std::less<>>
  void sort(Compare compare = {}) {
    std::sort(begin(), end(), [&](const T& left, const T& right) {
      heap_->spend(1);
      return compare(left, right);
    });
  }

 private:
  [[gnu::noinline]] void grow(std::size_t count) {
    constexpr std::size_t kUnchargedBytes = 4096;
    heap_->spend(count);
    if (count * sizeof(T) > kUnchargedBytes) {
      if (!reservation_) reservation_ = std::make_unique<Charge>(heap_->account());
      reservation_->set(count * sizeof(T));
    }
    Base::reserve(count);
  }

  Heap* heap_;
  std::unique_ptr<Charge> reservation_;
};

}  // namespace resolvent::fd
