// Helpers for the I/O built-ins: stream arguments and option lists. They borrow a Request, and are
// used only on its thread, within one call of a primitive.
#pragma once

#include "engine/library/builtins/text/text.hpp"

namespace resolvent {

enum class Content : std::uint8_t { Text, Bytes, Any };

// '$stream'(Id).
Cell stream_term(Heap& heap, StreamId id);
// Returns nullopt unless `term` is '$stream'(Id). The stream may be closed.
std::optional<StreamId> get_stream_id(const Heap& heap, Cell term);
// '$stream_position'(Characters, Line, Column, Bytes).
Cell make_position_term(Heap& heap, const StreamPosition& position);
std::string_view mode_name(StreamMode mode);
// Whether the output of `stream` is returned as text, and so must be UTF-8.
inline bool is_captured_output(const Stream& stream) {
  return stream.id == kUserOutput || stream.id == kUserError ||
         (!stream.file_name && stream.settings.mode == StreamMode::Write);
}
inline bool starts_inside_character(std::string_view utf8) {
  return !utf8.empty() && (utf8[0] & 0xC0) == 0x80;
}

// These throw the ISO errors. The returned reference is valid until the stream is closed.
const Stream& get_current_stream(const Request& request, Direction direction);
// `term` is a stream or an alias.
const Stream& read_stream(const Request& request, Cell term);
// As above, or the current stream if `term` is kNoCell. The stream must match `direction` and
// `content`.
const Stream& read_stream(const Request& request, Cell term, Direction direction, Content content);

// The arguments of a built-in that takes a stream first, or else uses the current one.
class StreamArguments {
 public:
  // `base_arity` does not count the stream.
  StreamArguments(const Request& request, std::size_t base_arity)
      : request_(request), first_(request.arity() - base_arity) {}

  Cell operator[](std::size_t position) const { return request_[first_ + position]; }
  Outcome unify(std::size_t position, Cell term) const {
    return request_.unify(first_ + position, term);
  }
  const Stream& get_output(Content content = Content::Text) const {
    return read_stream(request_, get_stream_argument(), Direction::Output, content);
  }
  // Throws a permission error if the stream is past its end and its eof_action is `error`.
  const Stream& get_input(Content content = Content::Text) const;

 private:
  Cell get_stream_argument() const { return first_ == 0 ? kNoCell : request_[0]; }

  const Request& request_;
  std::size_t first_;
};

// Declares `name` with `base_arity` arguments, and with an additional leading stream argument.
// `summary` describes the first form.
void declare_with_stream(Library& library, const std::string& name, std::size_t base_arity,
                         const std::string& summary, const Library::Run& run, Purity purity,
                         bool lazy = false);

// If `stream` is user_input, requests more input and returns whether any arrived. Invalidates views
// of the stream's text.
bool await_input(const Request& request, const Stream& stream);

// Calls `produce(text, max_bytes)`, and writes `text` to `stream`, even if `produce` throws a
// PrologError or exceeds the output limit.
template <typename Produce>
void write_produced(const Request& request, const Stream& stream, Produce produce) {
  std::string text;
  try {
    produce(text, request.channels().room(stream));
  } catch (const PrologError&) {
    request.emit(effect::WriteChannel{stream.id, text});
    throw;
  } catch (const LimitReached& reached) {
    if (reached.limit == Limit::Output) request.emit(effect::WriteChannel{stream.id, text});
    throw;
  }
  request.emit(effect::WriteChannel{stream.id, text});
}

// Throws if `bytes` exceeds the maximum length of a file name.
void check_path_length(Heap& heap, std::size_t bytes);
// Throws unless the bytes are UTF-8.
void check_encoding(Heap& heap, std::string_view bytes);
// Throws unless the term names an encoding.
TextEncoding read_encoding(Heap& heap, Cell term);
// The value of the flag `encoding`.
TextEncoding get_default_encoding(const Request& request);

PrologError make_malformed_text_error(Heap& heap, TextEncoding encoding, std::size_t offset);
// For a write of a character that the stream's encoding lacks.
PrologError make_unrepresentable_error(Heap& heap, const Stream& stream);
// domain_error(Domain, Culprit), for a value that SWI-Prolog accepts. `reason` explains why it is
// not supported.
PrologError make_unsupported_error(Heap& heap, std::string_view domain, Cell culprit,
                                   std::string_view reason);

// One element of an option list, as Name(Value).
class Option {
 public:
  Option(const Request& request, std::string_view domain, Cell term);

  bool has_name(std::string_view name) const { return name == name_; }
  Cell get_value() const { return value_; }
  // These throw if the value has another type.
  bool get_boolean() const;
  std::size_t get_natural() const;
  std::string_view get_atom_text() const;
  // Returns the index in `names` of the value, which must be one of those atoms.
  std::size_t get_choice_index(std::span<const std::string_view> names) const;
  std::size_t get_choice_index(std::initializer_list<std::string_view> names) const {
    return get_choice_index(std::span(names));
  }

  // Throws the ISO domain error under `iso`, and otherwise `non_iso_error`.
  [[noreturn]] void throw_invalid_value(PrologError non_iso_error) const;
  // Throws a domain error for an option that is not supported.
  [[noreturn]] void throw_unsupported(std::string_view reason) const;
  // Throws a domain error under `iso`. Otherwise ignores the option, as SWI-Prolog does with
  // options that it does not recognise.
  void handle_unknown() const;

 private:
  Heap& heap_;
  bool iso_;
  std::string_view domain_;
  Cell term_;
  std::string_view name_;
  Cell value_ = "true"_atom;
};

// `domain` names the option type in errors, such as write_option.
template <typename Visit>
void for_each_option(const Request& request, Cell list, std::string_view domain, Visit visit) {
  if (list == kNil) return;
  for (const Cell item : read_list(request.heap(), list)) visit(Option(request, domain, item));
}

}  // namespace resolvent
