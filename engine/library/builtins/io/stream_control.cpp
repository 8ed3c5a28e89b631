// Opening, closing and selecting streams, and the session's files.
#include "engine/library/builtins/database/prolog_flags.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/builtins/io/stream_options.hpp"
#include "engine/library/tabling/state_dependency.hpp"
#include "engine/machine/machine.hpp"

namespace resolvent {
namespace {

std::string read_file_name(const Request& request, Cell term) {
  Heap& heap = request.heap();
  if (request.flags().iso() && !is_var(term) && !is_atom(term)) {
    throw domain_error(heap, "source_sink", term);
  }
  std::string_view name = read_any_text(heap, term).view();
  check_path_length(heap, name.size());
  while (name.starts_with("./")) name.remove_prefix(2);
  return std::string(name);
}

// Returns the file `name` that the session wrote, or else the one supplied with a request, or null.
std::shared_ptr<const SourceFile> find_file(const Request& request, const std::string& name) {
  request.machine().note_read(kFilesDependency);
  if (auto written = request.channels().file(name)) return written;
  const auto& request_files = request.layer().settings().files;
  return request_files && request_files->contains(name) ? request_files->at(name) : nullptr;
}

PrologError make_missing_file_error(Heap& heap, std::string_view kind, Cell name) {
  return iso_error(heap, heap.make("existence_error", {heap.atom(kind), name}),
                   "a session has only the request's files, and those that it writes");
}

StreamMode read_mode(const Request& request, std::size_t position) {
  using enum StreamMode;
  const Cell name = request.atom(position);
  for (const StreamMode mode : {Read, Write, Append, Update}) {
    if (request.heap().atom_text(name) == mode_name(mode)) return mode;
  }
  throw domain_error(request.heap(), "io_mode", name);
}

Outcome open_channel(const Request& request, std::size_t position,
                     const effect::OpenChannel& open) {
  const Cell stream = stream_term(request.heap(), request.channels().next_id());
  request.emit(open);
  return request.unify(position, stream);
}

Outcome open(Request& request) {
  Heap& heap = request.heap();
  request.bound(0);
  const StreamMode mode = read_mode(request, 1);
  const Cell result = request[2];
  // Unless `iso` is set, an atom as the Stream argument is an alias for the new stream.
  if (!is_var(result) && (!is_atom(result) || request.flags().iso())) {
    throw uninstantiation_error(heap, result);
  }
  auto [settings, alias, bom] =
      read_open_options(request, mode, request.arity() == 4 ? request[3] : kNil);
  if (alias == kNoCell && is_atom(result)) alias = result;
  const std::string name = read_file_name(request, request[0]);
  if (alias != kNoCell && request.channels().find_alias(heap.atom_text(alias)) != nullptr) {
    throw permission_error(heap, "open", "source_sink", heap.make("alias", {alias}));
  }
  std::shared_ptr<const SourceFile> source = find_file(request, name);
  if (mode != StreamMode::Read) {
    settings.has_bom = bom.value_or(false) && !get_byte_order_mark(settings.encoding).empty();
  } else if (!source) {
    if (find_stored_flag(request.layer().settings(), heap, "fileerrors") == "false"_atom) {
      return Outcome::No;
    }
    throw make_missing_file_error(heap, "source_sink", request[0]);
  } else if (const auto bom_encoding = detect_byte_order_mark(source->text);
             bom_encoding && bom != false) {
    settings.encoding = *bom_encoding;
    settings.has_bom = true;
  }
  const StreamId id = request.channels().next_id();
  request.emit(effect::OpenChannel{settings, name, std::move(source)});
  if (alias != kNoCell) request.emit(effect::NameChannel{id, heap.atom_text(alias)});
  return is_var(result) ? request.unify(2, stream_term(heap, id)) : Outcome::Yes;
}

Outcome open_string(Request& request) {
  const std::string_view text = read_any_text(request.heap(), request[0]).view();
  return open_channel(request, 1,
                      {.source = make_source(request.layer().account(), std::string(text))});
}

Outcome open_text_sink(Request& request) {
  return open_channel(request, 0, {.settings = {.mode = StreamMode::Write, .reposition = false}});
}

Outcome open_null_stream(Request& request) {
  return open_channel(request, 0, {.settings = {.mode = StreamMode::Append, .reposition = false}});
}

Outcome unify_written_text(Request& request) {
  const Stream& stream = read_stream(request, request[0]);
  if (!stream.written->is_utf8) check_encoding(request.heap(), stream.written->text);
  return request.unify(1, request.heap().make_string(stream.written->text));
}

Outcome close(Request& request) {
  request.bound(0);
  for_each_option(request, request.arity() == 2 ? request[1] : kNil, "close_option",
                  [](const Option& option) {
                    if (option.has_name("force")) {
                      option.get_boolean();
                    } else {
                      option.handle_unknown();
                    }
                  });
  request.emit(effect::CloseChannel{read_stream(request, request[0]).id});
  return Outcome::Yes;
}

template <Direction kDirection>
Outcome unify_current_stream(Request& request) {
  Heap& heap = request.heap();
  const StreamId id = get_current_stream(request, kDirection).id;
  const Cell argument = request[0];
  if (is_var(argument)) return request.unify(0, stream_term(heap, id));
  if (request.flags().iso() && !get_stream_id(heap, argument))
    throw domain_error(heap, "stream", argument);
  return answer(read_stream(request, argument).id == id);
}

template <Direction kDirection>
Outcome select_stream(Request& request) {
  const Stream& stream = read_stream(request, request[0], kDirection, Content::Any);
  request.emit(effect::SelectChannel{stream.id, kDirection});
  return Outcome::Yes;
}

Outcome is_stream(Request& request) {
  const Cell term = request[0];
  if (is_atom(term)) {
    return answer(request.channels().find_alias(request.heap().atom_text(term)) != nullptr);
  }
  const auto id = get_stream_id(request.heap(), term);
  return answer(id && request.channels().find(*id) != nullptr);
}

Outcome flush_output(Request& request) {
  StreamArguments(request, 0).get_output(Content::Any);
  return Outcome::Yes;
}

Outcome exists_file(Request& request) {
  return answer(find_file(request, read_file_name(request, request[0])) != nullptr);
}

Outcome size_file(Request& request) {
  const auto file = find_file(request, read_file_name(request, request[0]));
  if (!file) throw make_missing_file_error(request.heap(), "file", request[0]);
  return request.unify(1, small_int(static_cast<std::int64_t>(file->text.size())));
}

Outcome delete_file(Request& request) {
  const std::string name = read_file_name(request, request[0]);
  if (!request.channels().file(name)) {
    throw find_file(request, name) ? permission_error(request.heap(), "delete", "file", request[0])
                                   : make_missing_file_error(request.heap(), "file", request[0]);
  }
  request.emit(effect::DeleteFile{name});
  return Outcome::Yes;
}

}  // namespace

void add_streams(Library& library) {
  constexpr Purity kChanges = Purity::Changes;
  library.topic("Streams", Protection::Iso);
  library.deterministic({"open", 3}, "+File, +Mode, -Stream: Opens a file of the session.", open,
                        kChanges);
  library.deterministic({"open", 4},
                        "+File, +Mode, -Stream, +Options: With alias, type, encoding, bom, "
                        "newline, eof_action or reposition.",
                        open, kChanges);
  library.deterministic({"close", 1}, "+Stream: Closes it, unless it is a standard one.", close,
                        kChanges);
  library.deterministic({"close", 2}, "+Stream, +Options: The same; force(true) changes nothing.",
                        close, kChanges);
  library.deterministic({"current_input", 1}, "?Stream: What the query reads by default.",
                        unify_current_stream<Direction::Input>);
  library.deterministic({"current_output", 1}, "?Stream: What the query writes by default.",
                        unify_current_stream<Direction::Output>);
  library.deterministic({"set_input", 1}, "+Stream: Makes it the query's current input.",
                        select_stream<Direction::Input>, kChanges);
  library.deterministic({"set_output", 1}, "+Stream: Makes it the query's current output.",
                        select_stream<Direction::Output>, kChanges);
  declare_with_stream(library, "flush_output", 0, "Does nothing: no stream is buffered.",
                      flush_output, Purity::Pure);

  library.topic("Streams", Protection::Internal);
  library.deterministic({"$open_text_sink", 1}, "", open_text_sink, kChanges);
  library.deterministic({"$written_text", 2}, "", unify_written_text);

  library.topic("Streams", Protection::System);
  library.deterministic({"open_string", 2}, "+Text, -Stream: A stream that reads the text.",
                        open_string, kChanges);
  library.deterministic(
      {"set_stream", 2},
      "+Stream, +Property: Sets a property such as alias, type, encoding or newline.",
      set_stream_property, kChanges);
  library.deterministic(
      {"open_null_stream", 1},
      "-Stream: An output stream that nothing reads; its text counts as memory until it is closed.",
      open_null_stream, kChanges);
  library.deterministic({"is_stream", 1}, "@Term: It is an open stream or an alias.", is_stream);
  library.deterministic({"exists_file", 1}, "+File: The session has it.", exists_file);
  library.deterministic({"size_file", 2}, "+File, -Bytes: Its size.", size_file);
  library.deterministic({"delete_file", 1}, "+File: Deletes a file that the session wrote.",
                        delete_file, kChanges);
  library.clauses(embedded_prolog("builtins/io/streams.pl"));
  library.topic("Streams", Protection::Library);
  library.clauses(embedded_prolog("builtins/io/edinburgh.pl"));
  library.clauses(embedded_prolog("builtins/io/file_names.pl"));
}

}  // namespace resolvent
