#include "server/sessions/event_log.hpp"

#include <format>

#include "protocol/reply.hpp"

namespace resolvent::server {
namespace {

constexpr std::size_t kMaxUnreadBytes = 262'144;
constexpr std::size_t kChunkBytes = 8192;
// The values of a frame's length field that announce an extended length.
constexpr std::size_t kTwoByteLength = 126;
constexpr std::size_t kEightByteLength = 127;

// The size of the first frame in `frames`, including its header.
std::size_t get_frame_size(std::string_view frames) {
  const auto get_byte = [&](std::size_t index) {
    return static_cast<unsigned char>(frames.at(index));
  };
  if (get_byte(1) < kTwoByteLength) return 2 + get_byte(1);
  const std::size_t header_size = get_byte(1) == kTwoByteLength ? 4 : 10;
  std::size_t size = 0;
  for (std::size_t index = 2; index < header_size; ++index) size = size << 8 | get_byte(index);
  return header_size + size;
}

}  // namespace

void append_text_frame(std::string& out, std::string_view prefix, std::string_view suffix) {
  const std::size_t size = prefix.size() + suffix.size();
  out += '\x81';
  if (size < kTwoByteLength) {
    out += static_cast<char>(size);
  } else {
    const bool is_short = size <= UINT16_MAX;
    out += static_cast<char>(is_short ? kTwoByteLength : kEightByteLength);
    for (int shift = is_short ? 8 : 56; shift >= 0; shift -= 8) {
      out += static_cast<char>(size >> shift);
    }
  }
  out.append(prefix).append(suffix);
}

void EventLog::append(std::string_view id, std::string_view lines) {
  std::string prefix;
  while (!lines.empty()) {
    const std::size_t line_size = lines.find('\n');
    prefix.clear();
    protocol::append_event_head(prefix, id, ++sequence_);
    append_text_frame(tail_, prefix, lines.substr(0, line_size));
    lines.remove_prefix(line_size + 1);
    seal_tail_if_full();
  }
}

void EventLog::seal_tail_if_full() {
  if (tail_.size() < kChunkBytes) return;
  chunks_.push_back({tail_start_, std::make_shared<const std::string>(tail_)});
  tail_start_ = get_end();
  tail_.clear();
  if (tail_.capacity() > 4 * kChunkBytes) tail_.shrink_to_fit();
}

void EventLog::discard_held() {
  for (; tail_start_.offset > released_.offset; chunks_.pop_back()) {
    tail_start_ = chunks_.back().start;
    tail_ = *chunks_.back().frames;
  }
  tail_.resize(released_.offset - tail_start_.offset);
  sequence_ = released_.sequence;
}

void EventLog::copy_frames(std::uint64_t begin_offset, std::uint64_t end_offset,
                           std::string& out) const {
  const auto copy_from = [&](std::string_view frames, const Position& start) {
    if (begin_offset == end_offset) return;
    frames = frames.substr(begin_offset - start.offset, end_offset - begin_offset);
    out += frames;
    begin_offset += frames.size();
  };
  if (begin_offset < tail_start_.offset) {
    auto chunk = std::prev(chunks_.end());
    while (chunk->start.offset > begin_offset) --chunk;
    for (; chunk != chunks_.end(); ++chunk) copy_from(*chunk->frames, chunk->start);
  }
  copy_from(tail_, tail_start_);
}

void EventLog::take_frames(std::string& frames) {
  if (taken_offset_ == released_.offset) return;
  copy_frames(std::exchange(taken_offset_, released_.offset), released_.offset, frames);
  trim_history();
}

void EventLog::trim_history() {
  const auto trim_to = [&](std::size_t history_bytes) {
    while (!chunks_.empty() &&
           get_start().offset + chunks_.front().frames->size() + history_bytes <= taken_offset_) {
      chunks_.pop_front();
    }
  };
  trim_to(history_bytes_);
  try {
    const MemoryAccount& budget = charge_.account();
    if (budget.available() < budget.limit() / 4) trim_to(kChunkBytes);
    charge_.set(tail_start_.offset - get_start().offset);
  } catch (const LimitReached&) {
    trim_to(0);
    charge_.set(0);
  }
}

bool EventLog::is_full() const { return get_end().offset - taken_offset_ >= kMaxUnreadBytes; }

void EventLog::rewind(std::uint64_t sequence) {
  Position position = tail_start_;
  std::string_view frames = tail_;
  for (auto chunk = chunks_.rbegin(); position.sequence > sequence; ++chunk) {
    position = chunk->start;
    frames = *chunk->frames;
  }
  taken_offset_ = position.offset;
  for (; position.sequence < sequence; ++position.sequence) {
    taken_offset_ += get_frame_size(frames.substr(taken_offset_ - position.offset));
  }
}

void EventLog::reset(std::uint64_t sequence) {
  chunks_.clear();
  tail_.clear();
  sequence_ = sequence;
  taken_offset_ = 0;
  tail_start_ = released_ = encoded_ = saved_ = {sequence, 0};
}

void EventLog::encode(RecordWriter& writer) {
  writer.write_list(chunks_, [&](const Chunk& chunk) {
    writer.write_varint(chunk.start.sequence);
    // After a restore the chunks can end elsewhere, so the name includes the size.
    const std::string name =
        std::format("events/{}+{}", chunk.start.sequence, chunk.frames->size());
    writer.write_part({writer.get_private_name(name), chunk.frames});
  });
  writer.write_varint(tail_start_.sequence);
  writer.write_string(tail_);
  writer.write_varint(sequence_);
  encoded_ = get_end();
}

void EventLog::encode_unsaved(ByteWriter& writer) {
  const Position start = saved_.offset < get_start().offset ? get_start() : saved_;
  encoded_ = get_end();
  std::string frames;
  copy_frames(start.offset, encoded_.offset, frames);
  writer.write_varint(start.sequence);
  writer.write_string(frames);
}

void EventLog::decode(RecordReader& reader) {
  reset(0);
  reader.read_list([&] {
    chunks_.push_back({{reader.read_varint(), tail_start_.offset}, reader.read_part().bytes});
    tail_start_.offset += chunks_.back().frames->size();
  });
  tail_start_.sequence = reader.read_varint();
  tail_ = reader.read_string();
  sequence_ = reader.read_varint();
  released_ = saved_ = get_end();
}

void EventLog::decode_unsaved(ByteReader& reader) {
  if (const std::uint64_t sequence = reader.read_varint(); sequence != sequence_) reset(sequence);
  for (std::string_view frames = reader.read_string(); !frames.empty(); ++sequence_) {
    seal_tail_if_full();
    const std::string_view frame = frames.substr(0, get_frame_size(frames));
    tail_ += frame;
    frames.remove_prefix(frame.size());
  }
  released_ = saved_ = get_end();
}

}  // namespace resolvent::server
