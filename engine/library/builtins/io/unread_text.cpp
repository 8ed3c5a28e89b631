#include "engine/library/builtins/io/unread_text.hpp"

namespace resolvent {

UnreadText::UnreadText(const Request& request, const Stream& stream, Content content)
    : request_(request),
      stream_(stream),
      encoding_(content == Content::Bytes ? TextEncoding::Octet : stream.settings.encoding),
      drops_returns_(content != Content::Bytes && stream.settings.newline != NewlineMode::Posix),
      is_decoded_(encoding_ != TextEncoding::Utf8 || drops_returns_ ||
                  (stream.source && !stream.source->is_utf8) ||
                  starts_inside_character(stream.unread())),
      decoded_(request.heap()),
      decoded_end_(stream.position.offset) {
  if (is_decoded_) decode_more();
}

std::optional<char32_t> UnreadText::decode_next(std::size_t& offset) const {
  for (;;) {
    const std::optional<char32_t> code = decode_character(encoding_, stream_.text(), offset);
    if (code != U'\r' || !drops_returns_) return code;
    request_.heap().spend(1);
  }
}

// Doubles the view, so a reader that rescans it after each call still takes linear time.
bool UnreadText::decode_more() {
  if (!is_partial()) return false;
  const std::size_t old_size = decoded_.view().size();
  while (decoded_.view().size() <= 2 * old_size) {
    const std::optional<char32_t> code = decode_next(decoded_end_);
    if (!code) break;
    decoded_.append(*code);
  }
  if (decoded_.view().size() > old_size) return true;
  if (is_partial()) throw make_malformed_text_error(request_.heap(), encoding_, decoded_end_);
  return false;
}

bool UnreadText::extend() {
  while (!decode_more()) {
    if (!await_input(request_, stream_)) return false;
    if (!is_decoded_) break;
  }
  return true;
}

StreamPosition UnreadText::get_position_after(std::size_t byte_count) const {
  const std::string_view text = get_view().substr(0, byte_count);
  request_.heap().spend(byte_count);
  StreamPosition position = stream_.position;
  position.advance(text);
  if (is_decoded_) {
    position.offset = stream_.position.offset;
    for (std::size_t remaining = count_codes(text); remaining > 0; --remaining)
      decode_next(position.offset);
  }
  // A CR followed by an LF does not count as a separate line break.
  if (std::size_t next = position.offset; text.ends_with('\r') && decode_next(next) == U'\n') {
    --position.line;
  }
  return position;
}

void UnreadText::consume(std::size_t byte_count, bool past_end) const {
  StreamPosition position = get_position_after(byte_count);
  // Only dropped characters can be left.
  if (past_end) position.offset = stream_.text().size();
  request_.emit(effect::MoveChannel{stream_.id, position, past_end});
}

}  // namespace resolvent
