// A bit set whose memory is charged to an account. Not thread-safe.
#pragma once

#include "engine/term/memory.hpp"

namespace resolvent {

class Bitmap {
 public:
  static constexpr std::size_t kWordBits = 64;

  // Allocates the indexes below `size`.
  explicit Bitmap(MemoryAccount& account, std::size_t size = 0) : words_(account) { extend(size); }

  void extend(std::size_t size) {
    const std::size_t words = (size + kWordBits - 1) / kWordBits;
    if (words <= words_.size()) return;
    const std::size_t added = words - words_.size();
    std::fill_n(words_.extend(added), added, 0);
  }
  bool test(std::size_t index) const { return (words_[index / kWordBits] & bit(index)) != 0; }
  // Returns the previous value of the bit.
  bool test_and_set(std::size_t index) {
    std::uint64_t& word = words_[index / kWordBits];
    return (std::exchange(word, word | bit(index)) & bit(index)) != 0;
  }
  void reset(std::size_t index) { words_[index / kWordBits] &= ~bit(index); }
  std::span<const std::uint64_t> words() const { return words_; }

  static std::uint64_t bit(std::size_t index) { return std::uint64_t{1} << (index % kWordBits); }

 private:
  Buffer<std::uint64_t> words_;
};

}  // namespace resolvent
