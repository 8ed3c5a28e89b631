// What has changed in a session's streams and files since they were last saved.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <string>

namespace resolvent {

// The smallest byte range that contains every write to a text.
struct WrittenRange {
  std::size_t begin = std::numeric_limits<std::size_t>::max();
  std::size_t end = 0;

  bool is_empty() const { return begin >= end; }
  void add(std::size_t offset, std::size_t size) {
    begin = std::min(begin, offset);
    end = std::max(end, offset + size);
  }
};

// Owned and updated by Channels. A stream or file that was created and then removed has no entry.
struct ChannelChanges {
  struct StreamChange {
    bool is_source_replaced = false;
    WrittenRange written;
  };
  struct FileChange {
    bool was_saved = false;
    // Whether it has been created or deleted.
    bool is_replaced = false;
    WrittenRange written;
  };

  // By stream id. Writing to user_output or user_error adds no entry.
  std::map<std::uint64_t, StreamChange> streams;
  std::map<std::string, FileChange, std::less<>> files;
  bool has_alias_changes = false;

  // The values at the last save.
  std::uint64_t saved_next_id = 0;
  std::string saved_error_text;
  // Of user_output and user_error.
  std::array<std::size_t, 2> saved_output_offsets{};
  // The size of the pending output at the last save, and whether that output has been taken since.
  std::size_t saved_output_size = 0;
  bool is_saved_output_taken = false;
};

}  // namespace resolvent
