// Built-ins for the reader's operator and character conversion tables.
#include "engine/library/builtins/text/text.hpp"

namespace resolvent {
namespace {

bool is_priority(Cell term) {
  return is_small_int(term) && small_int_value(term) >= 0 && small_int_value(term) <= kMaxPriority;
}

std::optional<OperatorType> parse_operator_type(const Heap& heap, Cell term) {
  return is_atom(term) ? operator_type_named(heap.atom_text(term)) : std::nullopt;
}

Cell strip_qualifier(const Heap& heap, Cell term) {
  return heap.has_functor(term, functor(":"_atom, 2)) ? heap.arg(term, 1) : term;
}

void check_definable(const Request& request, Cell name, Operator op) {
  Heap& heap = request.heap();
  if (name == ","_atom) throw permission_error(heap, "modify", "operator", name);
  const Fixity fixity = fixity_of(op.type);
  bool allowed = name != "|"_atom || (fixity == Fixity::Infix && (!op || op.priority > 1000));
  if (request.flags().iso()) {
    const OperatorUses& uses = request.operators().find(name);
    const bool has_conflict =
        (fixity == Fixity::Infix && uses.postfix()) || (fixity == Fixity::Postfix && uses.infix());
    allowed &= name != kNil && name != "{}"_atom && !(op && has_conflict);
  }
  if (!allowed) throw permission_error(heap, "create", "operator", name);
}

Outcome op(Request& request) {
  Heap& heap = request.heap();
  const Cell argument = strip_qualifier(heap, request.bound(2));
  const Cell priority = request.bound(0);
  request.bound(1);
  if (!heap.is_integer(priority)) throw type_error(heap, "integer", priority);
  const auto type = parse_operator_type(heap, request.atom(1));
  Buffer<Cell> names = read_list(
      heap, is_atom(argument) && argument != kNil ? heap.make_pair(argument, kNil) : argument);
  for (Cell& name : names) name = read_atom(heap, strip_qualifier(heap, name));
  if (!is_priority(priority)) throw domain_error(heap, "operator_priority", priority);
  if (!type) throw domain_error(heap, "operator_specifier", request[1]);
  const Operator op{static_cast<std::uint16_t>(small_int_value(priority)), *type};
  for (const Cell name : names) check_definable(request, name, op);
  for (const Cell name : names) request.emit(effect::SetOperator{name, op});
  return Outcome::Yes;
}

Outcome current_op(Request& request) {
  Heap& heap = request.heap();
  const Cell name = strip_qualifier(heap, request[2]);
  if (!is_var(request[0]) && !is_priority(request[0])) {
    throw domain_error(heap, "operator_priority", request[0]);
  }
  if (!is_var(request[1]) && !parse_operator_type(heap, request[1])) {
    throw domain_error(heap, "operator_specifier", request[1]);
  }
  const Cell pattern = heap.make("op", {request[0], request[1], name});
  Buffer<Cell> rows(heap.account());
  const auto add = [&](Cell atom, Operator op) {
    if (!op) return;
    const Cell row =
        heap.make("op", {small_int(op.priority), heap.atom(operator_type_name(op.type)), atom});
    if (can_unify(heap, row, pattern)) rows.push_back(row);
  };
  if (is_var(name)) {
    heap.mark_unrepeatable();
    for (const OperatorDefinition& definition : request.operators().all())
      add(definition.name, definition.op);
  } else {
    for (const Operator op : request.operators().find(read_atom(heap, name)).by_fixity)
      add(name, op);
  }
  return request.each(pattern, heap.make_list(rows));
}

char32_t read_character(const Request& request, std::size_t position) {
  Heap& heap = request.heap();
  if (const auto code = get_single_char_code(heap, request.bound(position))) return *code;
  throw request.flags().iso() ? representation_error(heap, "character")
                              : type_error(heap, "character", request[position]);
}

Outcome char_conversion(Request& request) {
  request.emit(effect::SetCharConversion{read_character(request, 0), read_character(request, 1)});
  return Outcome::Yes;
}

// Enumerates the first 256 characters, and any other that has a conversion or is an argument.
Outcome current_char_conversion(Request& request) {
  constexpr char32_t kEnumeratedCodeCount = 256;
  Heap& heap = request.heap();
  const auto& conversions = request.flags().syntax.conversions;
  CharacterMap table = conversions ? *conversions : CharacterMap{};
  for (char32_t code = 0; code < kEnumeratedCodeCount; ++code) table.try_emplace(code, code);
  for (const Cell argument : {request[0], request[1]}) {
    if (is_var(argument)) continue;
    const auto code = get_single_char_code(heap, argument);
    if (!code) throw type_error(heap, "character", argument);
    table.try_emplace(*code, *code);
  }
  const Cell pattern = heap.make_pair(request[0], request[1]);
  Buffer<Cell> rows(heap.account());
  for (const auto& [from, to] : table) {
    const Cell row = heap.make_pair(make_character(heap, from), make_character(heap, to));
    if (can_unify(heap, row, pattern)) rows.push_back(row);
  }
  return request.each(pattern, heap.make_list(rows));
}

}  // namespace

void add_operators(Library& library) {
  library.topic("Operators", Protection::Iso);
  library.deterministic({"op", 3},
                        "+Priority, +Type, +Names: Defines operators; priority 0 removes.", op,
                        Purity::Changes);
  library.lazy({"current_op", 3}, "?Priority, ?Type, ?Name: Each operator.", 0, current_op);
  library.deterministic({"char_conversion", 2},
                        "+From, +To: The reader takes From as To while the flag is on.",
                        char_conversion, Purity::Changes);
  library.lazy({"current_char_conversion", 2}, "?From, ?To: Each conversion.", 0,
               current_char_conversion);
}

}  // namespace resolvent
