// A session's events: those waiting to be sent, and the latest that were sent.
#pragma once

#include <list>

#include "server/persistence/record_codec.hpp"

namespace resolvent::server {

// Numbers events and stores them as consecutive WebSocket text frames, so that any number of them
// go out in one write. An event is held until it is released. Not thread-safe.
class EventLog {
 public:
  // Retains `history_bytes` of events that were taken, or less if `budget` is low.
  EventLog(MemoryAccount& budget, std::size_t history_bytes)
      : charge_(budget), history_bytes_(history_bytes) {}

  // Appends the lines of a protocol::EventWriter, as events of request `id`.
  void append(std::string_view id, std::string_view lines);
  void release_held() { released_ = get_end(); }
  void discard_held();
  // Appends the released frames that have not been taken.
  void take_frames(std::string& frames);

  // The sequence number of the latest event.
  std::uint64_t get_sequence() const { return sequence_; }
  bool has_held_events() const { return released_.sequence < sequence_; }
  bool is_drained() const { return taken_offset_ == get_end().offset; }
  // Whether queries should wait for the client to read.
  bool is_full() const;
  bool can_rewind(std::uint64_t sequence) const {
    return get_start().sequence <= sequence && sequence <= released_.sequence;
  }
  // take_frames() continues with the event after `sequence`. Requires can_rewind().
  void rewind(std::uint64_t sequence);
  // Drops all events; the next one follows `sequence`.
  void reset(std::uint64_t sequence);

  void encode(RecordWriter& writer);
  // Only the events since the last on_saved(), as far as they are still retained.
  void encode_unsaved(ByteWriter& writer);
  // The store has what was last encoded.
  void on_saved() { saved_ = encoded_; }
  // These two throw BadSnapshot. The first replaces all events.
  void decode(RecordReader& reader);
  void decode_unsaved(ByteReader& reader);

 private:
  // A position between two events.
  struct Position {
    // Of the event before it.
    std::uint64_t sequence = 0;
    std::uint64_t offset = 0;
  };
  // Frames that no longer change, and so become a part in the store.
  struct Chunk {
    Position start;
    std::shared_ptr<const std::string> frames;
  };

  Position get_end() const { return {sequence_, tail_start_.offset + tail_.size()}; }
  Position get_start() const { return chunks_.empty() ? tail_start_ : chunks_.front().start; }
  void copy_frames(std::uint64_t begin_offset, std::uint64_t end_offset, std::string& out) const;
  void seal_tail_if_full();
  void trim_history();

  Charge charge_;
  std::size_t history_bytes_;
  std::list<Chunk> chunks_;
  std::string tail_;
  Position tail_start_;
  std::uint64_t sequence_ = 0;
  std::uint64_t taken_offset_ = 0;
  Position released_;
  Position encoded_;
  Position saved_;
};

// RFC 6455, section 5.2: a final, unmasked text frame whose payload is `prefix` and `suffix`.
void append_text_frame(std::string& out, std::string_view prefix, std::string_view suffix = {});

}  // namespace resolvent::server
