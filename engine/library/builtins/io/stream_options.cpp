#include "engine/library/builtins/io/stream_options.hpp"

#include <cmath>

#include "engine/library/builtins/arithmetic/operands.hpp"

namespace resolvent {
namespace {

// Returns false unless `option` is common to open/4 and set_stream/2.
bool read_shared_option(Heap& heap, const Option& option, StreamSettings& settings) {
  if (option.has_name("eof_action")) {
    settings.eof_action = static_cast<EofAction>(option.get_choice_index(kEofActionNames));
  } else if (option.has_name("reposition")) {
    settings.reposition = option.get_boolean();
  } else if (option.has_name("newline")) {
    settings.newline = static_cast<NewlineMode>(option.get_choice_index(kNewlineNames));
    if (settings.newline == NewlineMode::Detect && settings.mode != StreamMode::Read) {
      option.throw_unsupported("newline(detect) needs an input stream");
    }
  } else if (option.has_name("buffer")) {
    settings.buffering = static_cast<Buffering>(option.get_choice_index(kBufferingNames));
  } else if (option.has_name("close_on_abort")) {
    settings.close_on_abort = option.get_boolean();
  } else if (option.has_name("locale")) {
    if (option.get_atom_text() != "default")
      option.throw_invalid_value(existence_error(heap, "locale", option.get_value()));
  } else {
    return false;
  }
  return true;
}

// A session's files are always readable and writable.
void check_create_option(Heap& heap, const Option& option) {
  const Buffer<Cell> permissions = read_list(heap, option.get_value());
  const auto has_permission = [&](std::string_view name) {
    return std::ranges::contains(permissions, heap.atom(name));
  };
  if (has_permission("default") || has_permission("all") ||
      (has_permission("read") && has_permission("write")))
    return;
  option.throw_unsupported("a session's files are always readable and writable");
}

// Captured output is returned as text, so its encoding must be UTF-8.
void set_encoding(const Request& request, const Stream& stream, TextEncoding encoding,
                  StreamSettings& settings) {
  if (encoding != TextEncoding::Utf8 && is_captured_output(stream)) {
    Heap& heap = request.heap();
    throw iso_error(
        heap,
        heap.make("permission_error", {heap.atom("encoding"), heap.atom("stream"), request[0]}),
        "this stream's output is returned as text, so its encoding is always utf8");
  }
  settings.encoding = encoding;
  settings.binary = encoding == TextEncoding::Octet;
}

std::optional<std::size_t> read_timeout(Heap& heap, const Stream& stream, const Option& option) {
  constexpr double kMaxSeconds = 1e12;
  if (option.get_value() == heap.atom("infinite")) return std::nullopt;
  if (!heap.is_number(option.get_value()))
    option.throw_invalid_value(expected(heap, "float", option.get_value()));
  const double seconds = round_to_nearest_float(heap, option.get_value());
  if (!(seconds >= 0))
    option.throw_invalid_value(domain_error(heap, "not_less_than_zero", option.get_value()));
  if (seconds > kMaxSeconds) return std::nullopt;
  // Only user_input can block.
  if (stream.id == kUserInput) {
    option.throw_unsupported("a read from user_input cannot have a timeout");
  }
  return std::llround(seconds * 1000);
}

// Returns false unless `option` is specific to set_stream/2 and changes only `settings`.
bool read_property_option(const Request& request, const Stream& stream, const Option& option,
                          StreamSettings& settings) {
  Heap& heap = request.heap();
  if (option.has_name("type")) {
    const bool binary = option.get_choice_index({"text", "binary"}) == 1;
    if (binary != settings.binary) {
      set_encoding(request, stream, binary ? TextEncoding::Octet : TextEncoding::Utf8, settings);
    }
  } else if (option.has_name("encoding")) {
    set_encoding(request, stream, read_encoding(heap, option.get_value()), settings);
  } else if (option.has_name("representation_errors")) {
    settings.representation_errors =
        static_cast<RepresentationErrors>(option.get_choice_index(kRepresentationErrorNames));
  } else if (option.has_name("buffer_size")) {
    settings.buffer_size = option.get_natural();
    if (settings.buffer_size == 0) {
      option.throw_invalid_value(domain_error(heap, "not_less_than_one", option.get_value()));
    }
  } else if (option.has_name("close_on_exec")) {
    settings.close_on_exec = option.get_boolean();
  } else if (option.has_name("tty")) {
    settings.is_tty = option.get_boolean();
  } else if (option.has_name("write_errors")) {
    settings.ignores_write_errors = option.get_choice_index({"error", "ignore"}) == 1;
  } else if (option.has_name("timeout")) {
    settings.timeout_ms = read_timeout(heap, stream, option);
  } else if (option.has_name("record_position")) {
    // Tracking positions has no extra cost, so it is always enabled.
    option.get_boolean();
  } else {
    return false;
  }
  return true;
}

// set_stream(Stream, encoding(bom)) fails unless a byte-order mark comes next.
Outcome apply_byte_order_mark(const Request& request, const Stream& stream) {
  const std::optional<TextEncoding> encoding = detect_byte_order_mark(stream.unread());
  if (!encoding) return Outcome::No;
  StreamSettings settings = stream.settings;
  set_encoding(request, stream, *encoding, settings);
  settings.has_bom = true;
  StreamPosition position = stream.position;
  position.offset += get_byte_order_mark(*encoding).size();
  request.emit(effect::ConfigureChannel{stream.id, settings});
  request.emit(effect::MoveChannel{stream.id, position});
  return Outcome::Yes;
}

}  // namespace

OpenOptions read_open_options(const Request& request, StreamMode mode, Cell options) {
  Heap& heap = request.heap();
  OpenOptions result{
      .settings = {.mode = mode,
                   .eof_action = request.flags().iso() ? EofAction::Error : EofAction::EofCode}};
  StreamSettings& settings = result.settings;
  Cell encoding = kNoCell;
  for_each_option(request, options, "stream_option", [&](const Option& option) {
    if (option.has_name("alias")) {
      result.alias = heap.atom(option.get_atom_text());
    } else if (option.has_name("type")) {
      settings.binary = option.get_choice_index({"text", "binary"}) == 1;
    } else if (option.has_name("encoding")) {
      encoding = option.get_value();
    } else if (option.has_name("bom")) {
      result.bom = option.get_boolean();
    } else if (option.has_name("create")) {
      check_create_option(heap, option);
    } else if (option.has_name("lock")) {
      // Locks exclude other processes, which cannot access a session's files.
      option.get_choice_index({"none", "read", "shared", "write", "exclusive"});
    } else if (option.has_name("wait")) {
      option.get_boolean();
    } else if (!read_shared_option(heap, option, settings)) {
      option.handle_unknown();
    }
  });
  if (encoding != kNoCell) {
    settings.encoding = read_encoding(heap, encoding);
    if (settings.binary && settings.encoding != TextEncoding::Octet) {
      throw make_unsupported_error(heap, "encoding", encoding,
                                   "a binary stream's encoding is octet");
    }
  } else {
    settings.encoding = settings.binary ? TextEncoding::Octet : get_default_encoding(request);
  }
  // With an explicit encoding that has no byte-order mark, leading bytes are always read as text.
  if (settings.binary || (encoding != kNoCell && get_byte_order_mark(settings.encoding).empty())) {
    result.bom = false;
  }
  return result;
}

Outcome set_stream_property(Request& request) {
  Heap& heap = request.heap();
  const Stream& stream = read_stream(request, request[0]);
  const Option option(request, "stream_attribute", request[1]);
  StreamSettings settings = stream.settings;
  if (option.has_name("alias")) {
    request.emit(effect::NameChannel{stream.id, option.get_atom_text()});
  } else if (option.has_name("line_position")) {
    StreamPosition position = stream.position;
    position.column = option.get_natural();
    request.emit(effect::MoveChannel{stream.id, position, stream.past_end});
  } else if (option.has_name("encoding") && option.get_value() == heap.atom("bom")) {
    return apply_byte_order_mark(request, stream);
  } else if (option.has_name("file_name")) {
    option.throw_unsupported("a stream's file_name cannot be changed");
  } else if (read_property_option(request, stream, option, settings) ||
             read_shared_option(heap, option, settings)) {
    request.emit(effect::ConfigureChannel{stream.id, settings});
  } else {
    throw domain_error(heap, "stream_attribute", request[1]);
  }
  return Outcome::Yes;
}

}  // namespace resolvent
