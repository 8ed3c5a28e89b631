// The unread text of an input stream, as UTF-8, whatever the stream's encoding.
#pragma once

#include "engine/library/builtins/io/streams.hpp"

namespace resolvent {

// Lives within one call of a primitive. A stream of valid UTF-8 is viewed in place. Any other is
// decoded on demand, so a read costs time in proportion to what it reads. Malformed bytes raise
// representation_error(character) once they are needed, and stay unread.
class UnreadText {
 public:
  // With Content::Bytes, each byte is one character.
  UnreadText(const Request& request, const Stream& stream, Content content = Content::Text);

  // A prefix of the unread text, which is empty only at the end of what has arrived. It is valid
  // until the next call of a method that is not const.
  std::string_view get_view() const { return is_decoded_ ? decoded_.view() : stream_.unread(); }
  // Whether bytes have arrived that get_view() does not cover.
  bool is_partial() const { return is_decoded_ && decoded_end_ < stream_.text().size(); }
  // These extend the view, and return false if there is no more text. extend() also waits for
  // user_input.
  bool decode_more();
  bool extend();

  // The stream's position after the first `byte_count` bytes of the view.
  StreamPosition get_position_after(std::size_t byte_count) const;
  // Advances the stream by `byte_count` bytes of the view, and records `past_end`. This object must
  // not be used afterwards.
  void consume(std::size_t byte_count, bool past_end = false) const;

 private:
  std::optional<char32_t> decode_next(std::size_t& offset) const;

  const Request& request_;
  const Stream& stream_;
  TextEncoding encoding_;
  bool drops_returns_;
  bool is_decoded_;
  TextBuilder decoded_;
  // The offset, in the stream's bytes, at which decoded_ ends.
  std::size_t decoded_end_;
};

}  // namespace resolvent
