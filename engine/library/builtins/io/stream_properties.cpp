// Stream properties and positions.
#include <algorithm>
#include <utility>

#include "engine/library/builtins/io/stream_options.hpp"

namespace resolvent {
namespace {

std::string_view get_end_of_stream_state(const Stream& stream) {
  if (stream.past_end) return "past";
  return stream.unread().empty() ? "at" : "not";
}

NewlineMode get_detected_newline(const Stream& stream) {
  if (stream.settings.newline != NewlineMode::Detect) return stream.settings.newline;
  const bool has_read_return = stream.text().substr(0, stream.position.offset).contains('\r');
  return has_read_return ? NewlineMode::Dos : NewlineMode::Posix;
}

// Appends the non-ISO properties of `stream` to `properties`.
void add_extended_properties(Heap& heap, const Stream& stream, std::vector<Cell>& properties) {
  const auto add_term = [&](std::string_view name, Cell value) {
    properties.push_back(heap.make(name, {value}));
  };
  const auto add_atom = [&](std::string_view name, std::string_view value) {
    add_term(name, heap.atom(value));
  };
  const auto add_boolean = [&](std::string_view name, bool value) {
    add_term(name, value ? "true"_atom : "false"_atom);
  };
  const StreamSettings& settings = stream.settings;
  add_atom("encoding", get_encoding_name(settings.encoding));
  if (settings.has_bom) add_boolean("bom", true);
  add_atom("newline", kNewlineNames.at(std::to_underlying(get_detected_newline(stream))));
  add_atom("representation_errors",
           kRepresentationErrorNames.at(std::to_underlying(settings.representation_errors)));
  add_atom("buffer", kBufferingNames.at(std::to_underlying(settings.buffering)));
  if (settings.buffering != Buffering::None) {
    add_term("buffer_size", heap.make_integer(static_cast<std::int64_t>(settings.buffer_size)));
  }
  add_boolean("close_on_abort", settings.close_on_abort);
  add_boolean("close_on_exec", settings.close_on_exec);
  add_boolean("error", false);
  add_atom("locale", "default");
  if (settings.is_tty) add_boolean("tty", true);
  add_atom("write_errors", settings.ignores_write_errors ? "ignore" : "error");
  add_term("timeout", settings.timeout_ms
                          ? heap.make_float(static_cast<double>(*settings.timeout_ms) / 1000)
                          : heap.atom("infinite"));
}

std::vector<Cell> collect_stream_properties(const Request& request, const Stream& stream) {
  Heap& heap = request.heap();
  std::vector<Cell> properties;
  const auto add = [&](std::string_view name, std::string_view value) {
    properties.push_back(heap.make(name, {heap.atom(value)}));
  };
  const bool is_input = stream.direction() == Direction::Input;
  if (stream.file_name) add("file_name", *stream.file_name);
  add("mode", mode_name(stream.settings.mode));
  properties.push_back(heap.atom(is_input ? "input" : "output"));
  for (const std::string_view alias : request.channels().aliases_of(stream.id)) add("alias", alias);
  properties.push_back(heap.make("position", {make_position_term(heap, stream.position)}));
  if (is_input) add("end_of_stream", get_end_of_stream_state(stream));
  add("eof_action", kEofActionNames.at(std::to_underlying(stream.settings.eof_action)));
  add("reposition", stream.settings.reposition ? "true" : "false");
  add("type", stream.settings.binary ? "binary" : "text");
  if (!request.flags().iso()) add_extended_properties(heap, stream, properties);
  return properties;
}

// No stream has file_no or nlink, since none has a descriptor.
bool is_stream_property(const Request& request, Cell term) {
  constexpr auto kIsoProperties =
      std::to_array<std::string_view>({"file_name", "mode", "alias", "position", "end_of_stream",
                                       "eof_action", "reposition", "type"});
  constexpr auto kExtendedProperties = std::to_array<std::string_view>(
      {"encoding", "tty", "buffer", "buffer_size", "bom", "newline", "file_no", "locale", "timeout",
       "error", "close_on_abort", "close_on_exec", "representation_errors", "write_errors",
       "nlink"});
  if (!is_callable(term)) return is_var(term);
  const Heap& heap = request.heap();
  const std::string_view name = heap.atom_text(heap.name_of(term));
  if (is_atom(term)) return name == "input" || name == "output";
  return heap.arity_of(term) == 1 &&
         (std::ranges::contains(kIsoProperties, name) ||
          (!request.flags().iso() && std::ranges::contains(kExtendedProperties, name)));
}

Outcome stream_property(Request& request) {
  Heap& heap = request.heap();
  const Cell stream_argument = request[0];
  if (!is_var(stream_argument) && !get_stream_id(heap, stream_argument) &&
      (request.flags().iso() || !is_atom(stream_argument))) {
    throw domain_error(heap, "stream", stream_argument);
  }
  if (!is_stream_property(request, request[1])) {
    throw domain_error(heap, "stream_property", request[1]);
  }
  std::vector<Cell> rows;
  for (const Stream* stream : is_var(stream_argument)
                                  ? request.channels().streams()
                                  : std::vector{&read_stream(request, stream_argument)}) {
    for (const Cell property : collect_stream_properties(request, *stream)) {
      heap.spend(16);
      if (!can_unify(heap, property, request[1])) continue;
      rows.push_back(heap.make_pair(
          is_var(stream_argument) ? stream_term(heap, stream->id) : stream_argument, property));
    }
  }
  return request.each(heap.make_pair(stream_argument, request[1]), heap.make_list(rows));
}

bool is_valid_offset(const Stream& stream, std::size_t offset) {
  if (stream.direction() == Direction::Output) return true;
  const std::string_view text = stream.text();
  return offset <= text.size() &&
         (stream.settings.binary || stream.settings.encoding != TextEncoding::Utf8 ||
          !starts_inside_character(text.substr(offset)));
}

Outcome set_stream_position(Request& request) {
  Heap& heap = request.heap();
  const Cell term = request.bound(1);
  const Stream& stream = read_stream(request, request[0]);
  const auto read_position_field = [&](std::size_t position) -> std::size_t {
    if (heap.has_functor(term, functor(heap.atom("$stream_position"), 4))) {
      const Cell number = heap.arg(term, position);
      if (is_small_int(number) && small_int_value(number) >= 0) return small_int_value(number);
    }
    throw domain_error(heap, "stream_position", term);
  };
  const StreamPosition position{read_position_field(0), read_position_field(1),
                                read_position_field(2), read_position_field(3)};
  if (!stream.settings.reposition) throw permission_error(heap, "reposition", "stream", request[0]);
  if (!is_valid_offset(stream, position.offset)) throw domain_error(heap, "stream_position", term);
  request.emit(effect::MoveChannel{stream.id, position});
  return Outcome::Yes;
}

Outcome at_end_of_stream(Request& request) {
  const Cell stream_argument = request.arity() == 0 ? kNoCell : request[0];
  const Stream& stream = read_stream(request, stream_argument, Direction::Input, Content::Any);
  return answer(stream.unread().empty() && !await_input(request, stream));
}

template <std::size_t StreamPosition::* kField>
Outcome unify_position_field(Request& request) {
  const StreamPosition& position = read_stream(request, request[0]).position;
  return request.unify(1, small_int(static_cast<std::int64_t>(position.*kField)));
}

}  // namespace

void add_stream_properties(Library& library) {
  library.topic("Streams", Protection::Iso);
  library.lazy({"stream_property", 2},
               "?Stream, ?Property: Such as alias(A), mode(M) or position(P).", 0, stream_property);
  library.deterministic({"set_stream_position", 2},
                        "+Stream, +Position: Goes back to a position from stream_property/2.",
                        set_stream_position, Purity::Changes);
  declare_with_stream(library, "at_end_of_stream", 0, "The current input has nothing more to read.",
                      at_end_of_stream, Purity::Pure);

  library.topic("Streams", Protection::System);
  library.deterministic({"line_count", 2}, "+Stream, -Line: Counted from 1.",
                        unify_position_field<&StreamPosition::line>);
  library.deterministic({"line_position", 2}, "+Stream, -Column: Counted from 0.",
                        unify_position_field<&StreamPosition::column>);
  library.deterministic({"character_count", 2}, "+Stream, -Count: Read or written so far.",
                        unify_position_field<&StreamPosition::characters>);
  library.deterministic({"byte_count", 2}, "+Stream, -Count: Read or written so far.",
                        unify_position_field<&StreamPosition::offset>);
}

}  // namespace resolvent
