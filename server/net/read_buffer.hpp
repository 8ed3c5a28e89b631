// The bytes that a connection has read but not yet parsed. Not thread-safe.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace resolvent::server {

class ReadBuffer {
 public:
  std::string_view bytes() const { return {buffer_.data() + begin_, end_ - begin_}; }
  void consume(std::size_t size) { begin_ += size; }
  std::size_t capacity() const { return buffer_.size(); }

  // Returns the free space for the next read, which stays valid until commit(). If the last read
  // filled the buffer, it grows up to `preferred_size`, and further only if it is full of unparsed
  // bytes. Returns an empty span if it is full and has more than `max_unparsed_bytes`.
  std::span<char> prepare(std::size_t preferred_size, std::size_t max_unparsed_bytes) {
    constexpr std::size_t kInitialSize = 4096;
    const bool was_filled = end_ == buffer_.size();
    if (begin_ > 0) std::copy(buffer_.data() + begin_, buffer_.data() + end_, buffer_.data());
    end_ -= std::exchange(begin_, 0);
    if (was_filled && (end_ == buffer_.size() || buffer_.size() < preferred_size)) {
      if (end_ > max_unparsed_bytes) return {};
      buffer_.resize(std::max(kInitialSize, 2 * buffer_.size()));
    }
    return std::span(buffer_).subspan(end_);
  }
  void commit(std::size_t size) { end_ += size; }

 private:
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace resolvent::server
