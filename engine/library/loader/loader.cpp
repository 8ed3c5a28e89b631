// The primitives used by loader.pl.
#include <filesystem>

#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/builtins/io/source_decoding.hpp"
#include "engine/library/loader/text_loader.hpp"
#include "engine/machine/library.hpp"

namespace resolvent {
namespace {

Loading& get_load_context(const Request& request) { return request.get_extension<Loading>(); }

// `specification` is an atom, a string, or segments joined by (/)/2.
std::string read_path(Heap& heap, Cell specification) {
  std::string path;
  for (Cell remaining = specification;; remaining = heap.arg(remaining, 0)) {
    const bool has_more = heap.has_functor(remaining, functor("/"_atom, 2));
    const Cell segment = has_more ? heap.arg(remaining, 1) : remaining;
    if (is_var(segment)) throw instantiation_error(heap);
    if (!is_atom(segment) && !heap.is_string(segment)) {
      throw existence_error(heap, "source_sink", specification);
    }
    const std::string_view text =
        is_atom(segment) ? heap.atom_text(segment) : heap.box_text(segment);
    check_path_length(heap, path.size() + text.size());
    path.insert(0, text);
    if (!has_more) return path;
    path.insert(0, "/");
  }
}

// Searches relative to the current source, then relative to the root; first with ".pl", then
// without.
Loading::OpenSource find_file(const Request& request, Cell specification) {
  Heap& heap = request.heap();
  Loading& loading = get_load_context(request);
  const auto& request_files = request.layer().settings().files;
  const std::filesystem::path requested_path = read_path(heap, specification);
  const std::filesystem::path current_source =
      loading.depth() == 0 ? "" : heap.atom_text(loading.unit().place.source);
  for (const auto& path : {(current_source.parent_path() / requested_path).lexically_normal(),
                           requested_path.lexically_normal(), requested_path}) {
    for (const std::string& name : {path.string() + ".pl", path.string()}) {
      if (const auto file = request.channels().file(name)) return {heap.atom(name), file};
      if (request_files && request_files->contains(name))
        return {heap.atom(name), request_files->at(name)};
    }
  }
  throw existence_error(heap, "source_sink", specification);
}

// Decodes a file written by the session or by its program's load; a request's files are already
// text. `encoding` is a name, or [] for the default.
void decode_written_file(const Request& request, Loading::OpenSource& text, Cell encoding) {
  Heap& heap = request.heap();
  if (encoding != kNil) text.encoding = heap.atom_text(encoding);
  if (text.file->is_utf8 && text.file != request.channels().file(heap.atom_text(text.name))) return;
  if (const std::optional<TextEncoding> marked = detect_byte_order_mark(text.file->text)) {
    text.encoding = get_encoding_name(*marked);
  }
  text.file = decode_source(
      request, text.file->text,
      encoding == kNil ? get_default_encoding(request) : read_encoding(heap, encoding));
}

// The outermost load starts a transaction.
Outcome open_unit(Request& request, std::size_t depth_position, Loading::OpenSource text) {
  Loading& loading = get_load_context(request);
  const std::size_t depth = loading.depth();
  if (depth == 0) request.emit(effect::Transaction::Begin);
  loading.open(text.name, std::move(text.file));
  loading.unit().texts.back().encoding = std::move(text.encoding);
  return request.unify(depth_position, small_int(static_cast<std::int64_t>(depth)));
}

// '$open_file'(+File, +When, +Encoding, -Depth) fails if there is nothing to load.
Outcome open_file(Request& request) {
  Loading::OpenSource text = find_file(request, request[0]);
  const Cell name = text.name;
  const bool loaded = request.layer().settings().store(Store::Loaded).find(name) != nullptr;
  if (get_load_context(request).is_reading(name)) return Outcome::No;
  if (loaded && request[1] == request.heap().atom("once")) return Outcome::No;
  decode_written_file(request, text, request[2]);
  const Outcome opened = open_unit(request, 3, std::move(text));
  request.emit(effect::SetData{Store::Loaded, name, "true"_atom});
  return opened;
}

Outcome open_theory(Request& request) {
  Heap& heap = request.heap();
  const Cell text = request[0];
  if (!is_atom(text) && !heap.is_string(text)) throw expected(heap, "text", text);
  auto file = make_source(heap.account(),
                          std::string(is_atom(text) ? heap.atom_text(text) : heap.box_text(text)));
  const Outcome opened = open_unit(request, 1, {heap.atom("theory"), std::move(file)});
  request.emit(effect::ResetClauses{effect::Storage::Static});
  request.emit(effect::ResetClauses{effect::Storage::Dynamic});
  return opened;
}

Outcome abandon_load(Request& request) {
  const std::size_t depth = request.natural(0);
  if (depth == 0) {
    get_load_context(request).clear_diagnostics();
    request.emit(effect::Transaction::RollBack);
  }
  get_load_context(request).close_to(depth);
  return Outcome::Yes;
}

// The outermost load raises the first error. A nested load leaves its errors for the outermost.
Outcome finish_load(Request& request) {
  Heap& heap = request.heap();
  Loading& loading = get_load_context(request);
  if (request.natural(0) != 0) return Outcome::Yes;
  if (loading.faults().empty()) {
    request.emit(effect::Transaction::Commit);
    return Outcome::Yes;
  }
  const Fault& diagnostic = loading.faults().front();
  const auto make_integer = [](std::size_t value) {
    return small_int(static_cast<std::int64_t>(value));
  };
  const Cell source = heap.atom(diagnostic.source);
  const Cell location = heap.make("file", {source, make_integer(diagnostic.line),
                                           make_integer(diagnostic.column), make_integer(0)});
  const Cell ball =
      loading.has_syntax_fault()
          ? heap.make("error"_atom,
                      {heap.make("syntax_error", {heap.atom(diagnostic.message)}), location})
          : iso_error(heap,
                      heap.make("permission_error",
                                {heap.atom("load"), heap.atom("source_sink"), source}),
                      diagnostic.to_string())
                .ball;
  abandon_load(request);
  return request.raise(ball);
}

Outcome next_task(Request& request) {
  Loading& loading = get_load_context(request);
  const std::size_t depth = request.natural(0);
  loading.close_to(depth + 1);
  const Cell task = TextLoader(request).next_task();
  if (task == kNoCell) return Request::yield();
  if (task != kNil) return Request::more(request.unify(1, task));
  loading.close_to(depth);
  return Outcome::No;
}

void include(Request& request) {
  Loading::OpenSource text = find_file(request, request[0]);
  Loading& loading = get_load_context(request);
  if (loading.is_reading(text.name)) {
    throw permission_error(request.heap(), "include", "source_sink", text.name);
  }
  std::vector<Loading::OpenSource>& texts = loading.unit().texts;
  const bool inherits_encoding = !texts.empty() && !texts.back().encoding.empty();
  decode_written_file(request, text,
                      inherits_encoding ? request.heap().atom(texts.back().encoding) : kNil);
  texts.push_back(std::move(text));
}

// The text itself has already been decoded; this is for the files that it includes.
void set_source_encoding(Request& request) {
  const std::string_view name = request.heap().atom_text(request.atom(0));
  std::vector<Loading::OpenSource>& texts = get_load_context(request).unit().texts;
  if (!texts.empty()) texts.back().encoding = name;
}

void export_predicates(Request& request) {
  const Buffer<Cell> functors = read_indicators(request.heap(), request[0]);
  get_load_context(request).charge(functors.size() * 2 * kCellBytes);
  get_load_context(request).unit().exports.emplace(functors.begin(), functors.end());
}

Loading::Initialization make_initialization(const Request& request) {
  get_load_context(request).charge(sizeof(Loading::Initialization));
  return {Record(request.heap(), request.callable(0)), get_load_context(request).unit().place};
}

void set_style_check(Request& request) {
  Loading::Unit& unit = get_load_context(request).unit();
  const bool is_enabled = request[1] == "true"_atom;
  if (request[0] == request.heap().atom("singleton")) unit.warns_of_singletons = is_enabled;
  if (request[0] == request.heap().atom("discontiguous")) unit.warns_of_discontiguous = is_enabled;
}

Outcome get_source_location(Request& request) {
  if (get_load_context(request).depth() == 0) return Outcome::No;
  const Loading::Place& location = get_load_context(request).unit().place;
  if (request.unify(0, location.source) == Outcome::No) return Outcome::No;
  return request.unify(1, small_int(static_cast<std::int64_t>(location.line)));
}

Outcome is_loaded_library(Request& request) {
  const auto& libraries = request.layer().settings().libraries;
  return answer(libraries && is_atom(request[0]) &&
                std::ranges::any_of(*libraries, [&](const LoadedLibrary& loaded) {
                  return loaded.library->alias() == request.heap().atom_text(request[0]);
                }));
}

}  // namespace

void add_loader(Library& library) {
  library.topic("Loading", Protection::Internal);
  const auto add_semidet = [&](Signature signature, Library::Run run) {
    library.deterministic(std::move(signature), "", std::move(run), Purity::Changes);
  };
  const auto add_det = [&](Signature signature, void (*run)(Request&)) {
    add_semidet(std::move(signature), [run](Request& request) {
      run(request);
      return Outcome::Yes;
    });
  };
  library.lazy({"$next_task", 2}, "", 0, next_task, Purity::Changes);
  add_semidet({"$open_file", 4}, open_file);
  add_semidet({"$open_theory", 2}, open_theory);
  add_semidet({"$abandon_load", 1}, abandon_load);
  add_semidet({"$finish_load", 1}, finish_load);
  add_semidet({"$is_loaded_library", 1}, is_loaded_library);
  add_semidet({"$is_loading", 0},
              [](Request& request) { return answer(get_load_context(request).depth() != 0); });
  add_det({"$include", 1}, include);
  add_det({"$set_source_encoding", 1}, set_source_encoding);
  add_det({"$find_source", 1}, [](Request& request) { find_file(request, request[0]); });
  add_det({"$check_encoding_name", 1},
          [](Request& request) { read_encoding(request.heap(), request[0]); });
  add_det({"$export", 1}, export_predicates);
  add_det({"$name_module", 1}, [](Request& request) {
    if (is_atom(request[0]))
      get_load_context(request).unit().module = request.heap().atom_text(request[0]);
  });
  add_det({"$style_check", 2}, set_style_check);
  add_det({"$code_ran", 0}, [](Request& request) { get_load_context(request).mark_code_ran(); });
  add_det({"$initialization", 1}, [](Request& request) {
    get_load_context(request).unit().initializations.push_back(make_initialization(request));
  });
  add_det({"$main_goal", 1}, [](Request& request) {
    get_load_context(request).outermost_unit().main = make_initialization(request);
  });
  add_det({"$load_clause", 1},
          [](Request& request) { TextLoader(request).add_clause(request[0]); });
  add_det({"$take_branch", 1},
          [](Request& request) { TextLoader(request).select_branch(request[0] == "true"_atom); });
  add_det({"$load_raised", 1},
          [](Request& request) { TextLoader(request).report_exception(request[0]); });
  add_det({"$load_failed", 1},
          [](Request& request) { TextLoader(request).report_failure(request[0]); });

  library.topic("Loading", Protection::System);
  library.clauses(embedded_prolog("loader/loader.pl"));
  library.clauses(embedded_prolog("modules/modules.pl"));
  library.clauses(embedded_prolog("loader/expansion.pl"));
  library.deterministic({"source_location", 2}, "-File, -Line: Of the term being loaded.",
                        get_source_location, Purity::Changes);
}

}  // namespace resolvent
