// format/1,2,3, and the messages that are printed with it.
#include "engine/library/builtins/control/undefined_predicate.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/builtins/io/formatter.hpp"
#include "engine/term/deadline_guards.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

using Arguments = boost::container::small_vector<Cell, 8>;

// A term that is not a proper list is a single argument.
void read_arguments(Heap& heap, Cell term, Arguments& arguments) {
  const auto [length, end] = list_shape(heap, term);
  if (end != kNil) return arguments.push_back(term);
  if (length > arguments.capacity()) {
    heap.account().require(length * kCellBytes);
    afford_cells(heap, length);
    arguments.reserve(length);
  }
  for (; term != kNil; term = heap.tail(term)) arguments.push_back(heap.head(term));
}

// atom(A), string(S), codes(Codes), codes(Codes, Tail), and the same for chars.
std::optional<TextType> get_sink_type(const Heap& heap, Cell sink) {
  if (!is_struct(sink)) return std::nullopt;
  const std::size_t arity = heap.arity_of(sink);
  const Cell name = heap.name_of(sink);
  if (name == "atom"_atom && arity == 1) return TextType::Atom;
  if (name == "string"_atom && arity == 1) return TextType::String;
  if (name == "codes"_atom && arity <= 2) return TextType::Codes;
  if (name == "chars"_atom && arity <= 2) return TextType::Chars;
  return std::nullopt;
}

Outcome unify_sink(Heap& heap, Cell sink, TextType type, std::string_view text) {
  Cell result = make_text(heap, type, text);
  if (heap.arity_of(sink) == 2) result = heap.make_list(read_list(heap, result), heap.arg(sink, 1));
  return answer(unify(heap, heap.arg(sink, 0), result));
}

// Runs the pending goal, then calls format/3 again with the goal's output as that argument.
Outcome capture_pending_argument(Request& request, Cell sink, Cell format, Arguments& arguments,
                                 const Formatter::PendingArgument& pending) {
  Heap& heap = request.heap();
  const Cell text = heap.new_var();
  arguments[pending.position] = Formatter::make_captured_text(heap, text);
  const Cell list = heap.make_list({arguments.data(), arguments.size()});
  return request.call(
      make_internal_goal(heap, "$format_after", {pending.goal, text, sink, format, list}));
}

Outcome format(Request& request) {
  constexpr std::size_t kTypicalOutputBytes = 120;
  Heap& heap = request.heap();
  const std::size_t format_index = request.arity() == 3 ? 1 : 0;
  const Cell sink = format_index == 0 ? kNoCell : request[0];
  const std::optional<TextType> type = get_sink_type(heap, sink);
  if (!type && is_compound(sink) && !get_stream_id(heap, sink))
    throw type_error(heap, "output", sink);
  const Stream* stream =
      type ? nullptr : &read_stream(request, sink, Direction::Output, Content::Text);

  if (heap.is_number(request[format_index])) throw type_error(heap, "text", request[format_index]);
  const Text format_text = read_any_text(heap, request[format_index]);
  // A string would move as the heap grows.
  boost::container::small_vector<char, 2 * kTypicalOutputBytes> copy;
  std::string_view pattern = format_text.view();
  if (!is_atom(format_text.cell())) {
    if (pattern.size() > copy.capacity()) heap.account().require(pattern.size());
    copy.assign(pattern.begin(), pattern.end());
    pattern = {copy.data(), copy.size()};
  }
  Arguments arguments;
  read_arguments(heap, request.arity() == 1 ? kNil : request[format_index + 1], arguments);

  std::optional<Formatter::PendingArgument> pending;
  const auto produce = [&](std::string& text, std::size_t max_bytes) {
    text.reserve(kTypicalOutputBytes);
    ColumnText out(heap, text, stream == nullptr ? 0 : stream->position.column, max_bytes);
    pending = Formatter(request, {arguments.data(), arguments.size()}, stream, out).run(pattern);
    if (pending) text.clear();
  };
  if (type) {
    std::string text;
    produce(text, MemoryAccount::kUnlimited);
    if (!pending) return unify_sink(heap, sink, *type, text);
  } else {
    write_produced(request, *stream, produce);
  }
  if (!pending) return Outcome::Yes;
  return capture_pending_argument(request, type ? sink : stream_term(heap, stream->id),
                                  format_text.cell(), arguments, *pending);
}

Outcome is_text_sink(Request& request) {
  return answer(get_sink_type(request.heap(), request[0]).has_value());
}

Outcome unify_exception_text(Request& request) {
  Heap& heap = request.heap();
  return request.unify(1, heap.make_string(explain_exception(request.layer(), heap, request[0])));
}

}  // namespace

void add_format(Library& library) {
  library.topic("Formatted output", Protection::System);
  library.lazy({"format", 1}, "+Format: format/2 with no arguments.", 0, format, Purity::Writes);
  library.lazy(
      {"format", 2},
      "+Format, +Arguments: The directives are ~w ~q ~p ~k ~W ~a ~s ~c ~d ~D ~I ~r ~R ~e ~f "
      "~g ~i ~@ ~n ~N ~~, and ~t ~| ~+ for columns.",
      0, format, Purity::Writes);
  library.lazy({"format", 3},
               "+Output, +Format, +Arguments: To a stream, atom(A), string(S), codes(Codes) or "
               "chars(Chars).",
               0, format, Purity::Writes);

  library.topic("Formatted output", Protection::Internal);
  library.deterministic({"$is_text_sink", 1}, "", is_text_sink);
  library.deterministic({"$exception_text", 2}, "", unify_exception_text);

  library.topic("Messages", Protection::Library);
  library.clauses(embedded_prolog("builtins/io/messages.pl"));
}

}  // namespace resolvent
