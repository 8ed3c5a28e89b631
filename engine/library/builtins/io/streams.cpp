#include "engine/library/builtins/io/streams.hpp"

#include "engine/library/builtins/database/prolog_flags.hpp"

namespace resolvent {
namespace {

// Whether the flag stream_type_check lets a stream of the other type be used for `content`.
bool allows_type_mismatch(const Request& request, const Stream& stream, Content content) {
  if (is_captured_output(stream)) return false;
  const Cell check =
      find_stored_flag(request.layer().settings(), request.heap(), "stream_type_check");
  if (check == "false"_atom) return true;
  if (check == "true"_atom || request.flags().iso()) return false;
  const TextEncoding encoding = stream.settings.encoding;
  return content == Content::Text || encoding == TextEncoding::Octet ||
         encoding == TextEncoding::Latin1;
}

}  // namespace

Cell stream_term(Heap& heap, StreamId id) {
  return heap.make("$stream"_atom, {small_int(static_cast<std::int64_t>(id))});
}

std::optional<StreamId> get_stream_id(const Heap& heap, Cell term) {
  if (!heap.has_functor(term, functor("$stream"_atom, 1))) return std::nullopt;
  if (!is_small_int(heap.arg(term, 0))) return std::nullopt;
  return small_int_value(heap.arg(term, 0));
}

Cell make_position_term(Heap& heap, const StreamPosition& position) {
  const auto make_count = [](std::size_t value) {
    return small_int(static_cast<std::int64_t>(value));
  };
  return heap.make("$stream_position", {make_count(position.characters), make_count(position.line),
                                        make_count(position.column), make_count(position.offset)});
}

std::string_view mode_name(StreamMode mode) {
  return std::array{"read", "write", "append", "update"}.at(static_cast<std::size_t>(mode));
}

const Stream& get_current_stream(const Request& request, Direction direction) {
  const Channels& channels = request.channels();
  const Stream* selected = channels.find(request.host().selected_streams()[direction]);
  return selected != nullptr ? *selected : *channels.find(StreamSelection{}[direction]);
}

const Stream& read_stream(const Request& request, Cell term) {
  Heap& heap = request.heap();
  const Stream* stream = nullptr;
  if (is_atom(term)) {
    const std::string_view alias = heap.atom_text(term);
    if (alias == "current_input") return get_current_stream(request, Direction::Input);
    if (alias == "current_output") return get_current_stream(request, Direction::Output);
    stream = request.channels().find_alias(alias);
  } else if (const auto id = get_stream_id(heap, term)) {
    stream = request.channels().find(*id);
  } else {
    throw is_var(term) ? instantiation_error(heap) : domain_error(heap, "stream_or_alias", term);
  }
  if (stream == nullptr) throw existence_error(heap, "stream", term);
  return *stream;
}

const Stream& read_stream(const Request& request, Cell term, Direction direction, Content content) {
  const bool is_input = direction == Direction::Input;
  if (term == "user"_atom) term = is_input ? "user_input"_atom : "user_output"_atom;
  const Stream& stream =
      term == kNoCell ? get_current_stream(request, direction) : read_stream(request, term);
  const auto make_permission_error = [&](std::string_view kind) {
    Heap& heap = request.heap();
    return permission_error(heap, is_input ? "input" : "output", kind,
                            term == kNoCell ? stream_term(heap, stream.id) : term);
  };
  if (stream.direction() != direction) throw make_permission_error("stream");
  if (content != Content::Any && stream.settings.binary != (content == Content::Bytes) &&
      !allows_type_mismatch(request, stream, content)) {
    throw make_permission_error(stream.settings.binary ? "binary_stream" : "text_stream");
  }
  return stream;
}

const Stream& StreamArguments::get_input(Content content) const {
  const Stream& stream = read_stream(request_, get_stream_argument(), Direction::Input, content);
  if (stream.past_end && stream.settings.eof_action == EofAction::Error) {
    Heap& heap = request_.heap();
    throw permission_error(heap, "input", "past_end_of_stream",
                           first_ == 0 ? stream_term(heap, stream.id) : get_stream_argument());
  }
  if (stream.unread().empty()) await_input(request_, stream);
  return stream;
}

bool await_input(const Request& request, const Stream& stream) {
  if (stream.id != kUserInput) return false;
  const std::size_t old_size = stream.text().size();
  request.host().await_input(request.heap());
  return stream.text().size() > old_size;
}

void declare_with_stream(Library& library, const std::string& name, std::size_t base_arity,
                         const std::string& summary, const Library::Run& run, Purity purity,
                         bool lazy) {
  const auto declare = [&](std::size_t arity, const std::string& text) {
    if (lazy) {
      library.lazy({name, arity}, text, 0, run, purity);
    } else {
      library.deterministic({name, arity}, text, run, purity);
    }
  };
  declare(base_arity, summary);
  const std::string arguments = base_arity == 0 ? "" : ", " + summary.substr(0, summary.find(':'));
  declare(base_arity + 1, "+Stream" + arguments + ": The same, on that stream.");
}

void check_path_length(Heap& heap, std::size_t bytes) {
  constexpr std::size_t kMaxPathBytes = 4096;
  if (bytes > kMaxPathBytes) throw representation_error(heap, "max_path_length");
}

void check_encoding(Heap& heap, std::string_view bytes) {
  heap.spend(bytes.size() / kCellBytes);
  const std::size_t offset = find_invalid_utf8(bytes);
  if (offset != std::string_view::npos) {
    throw make_malformed_text_error(heap, TextEncoding::Utf8, offset);
  }
}

TextEncoding read_encoding(Heap& heap, Cell term) {
  const std::optional<TextEncoding> encoding = find_encoding(heap.atom_text(read_atom(heap, term)));
  if (!encoding) throw domain_error(heap, "encoding", term);
  return *encoding;
}

TextEncoding get_default_encoding(const Request& request) {
  const Cell name = find_stored_flag(request.layer().settings(), request.heap(), "encoding");
  return name == kNoCell ? TextEncoding::Utf8 : read_encoding(request.heap(), name);
}

PrologError make_malformed_text_error(Heap& heap, TextEncoding encoding, std::size_t offset) {
  return iso_error(heap, heap.make("representation_error", {heap.atom("character")}),
                   "the bytes at offset " + std::to_string(offset) + " are not valid in encoding " +
                       std::string(get_encoding_name(encoding)) +
                       ": give the stream another encoding, or type(binary)");
}

PrologError make_unrepresentable_error(Heap& heap, const Stream& stream) {
  return iso_error(heap, heap.make("io_error", {heap.atom("write"), stream_term(heap, stream.id)}),
                   "encoding " + std::string(get_encoding_name(stream.settings.encoding)) +
                       " cannot represent a character of the text");
}

PrologError make_unsupported_error(Heap& heap, std::string_view domain, Cell culprit,
                                   std::string_view reason) {
  return iso_error(heap, heap.make("domain_error", {heap.atom(domain), culprit}), reason);
}

// Unless `iso` is set, Name=Value is also an option, and Name alone means Name(true).
Option::Option(const Request& request, std::string_view domain, Cell term)
    : heap_(request.heap()), iso_(request.flags().iso()), domain_(domain), term_(term) {
  if (is_var(term)) throw instantiation_error(heap_);
  Cell name = term;
  if (is_compound(term) && heap_.arity_of(term) == 1) {
    name = heap_.name_of(term);
    value_ = heap_.arg(term, 0);
  } else if (!iso_ && heap_.has_functor(term, functor("="_atom, 2))) {
    name = heap_.arg(term, 0);
    value_ = heap_.arg(term, 1);
  } else if (iso_) {
    throw domain_error(heap_, domain, term);
  }
  if (!is_atom(name)) throw domain_error(heap_, domain, term);
  name_ = heap_.atom_text(name);
}

void Option::throw_invalid_value(PrologError non_iso_error) const {
  throw iso_ && !is_var(value_) ? domain_error(heap_, domain_, term_) : non_iso_error;
}

void Option::throw_unsupported(std::string_view reason) const {
  throw make_unsupported_error(heap_, domain_, term_, reason);
}

void Option::handle_unknown() const {
  if (iso_) throw domain_error(heap_, domain_, term_);
}

bool Option::get_boolean() const {
  if (value_ == "true"_atom || (value_ == "on"_atom && !iso_)) return true;
  if (value_ == "false"_atom || (value_ == "off"_atom && !iso_)) return false;
  throw_invalid_value(expected(heap_, "bool", value_));
}

std::size_t Option::get_natural() const {
  if (!is_small_int(value_)) throw_invalid_value(expected(heap_, "integer", value_));
  if (small_int_value(value_) < 0)
    throw_invalid_value(domain_error(heap_, "not_less_than_zero", value_));
  return small_int_value(value_);
}

std::string_view Option::get_atom_text() const {
  if (!is_atom(value_)) throw_invalid_value(expected(heap_, "atom", value_));
  return heap_.atom_text(value_);
}

std::size_t Option::get_choice_index(std::span<const std::string_view> names) const {
  const auto found = std::ranges::find(names, get_atom_text());
  if (found == names.end()) throw_invalid_value(domain_error(heap_, name_, value_));
  return found - names.begin();
}

}  // namespace resolvent
