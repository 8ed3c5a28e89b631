// Predicate declarations and reflection.
#include "engine/database/clause_cursor.hpp"
#include "engine/library/builtins/database/ssu_rules.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/loader/load_context.hpp"
#include "engine/machine/library.hpp"
#include "engine/machine/machine.hpp"
#include "engine/term/numbers.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

using PropertyChange = void (*)(Properties&);

void declare_predicates(Request& request, Cell indicators, PropertyChange change) {
  Loading& loading = request.get_extension<Loading>();
  for (const Cell functor : read_indicators(request.heap(), indicators)) {
    const Predicate* existing = find_users_predicate(request.layer(), functor);
    Properties properties =
        existing != nullptr ? existing->properties() : Properties{.source = loading.source()};
    change(properties);
    if (!properties.multifile) loading.claim(request.heap(), functor);
    request.emit(effect::DeclarePredicate{functor, properties});
  }
}

// Returns the change for one option in `Indicators as Options`, or null for an option that is
// always in effect: tables track every dynamic predicate, and a query has one thread.
PropertyChange read_declaration_option(Heap& heap, Cell option) {
  constexpr auto kImpliedOptions = std::to_array<std::string_view>(
      {"incremental", "monotonic", "opaque", "local", "private", "shared", "volatile"});
  if (is_var(option)) throw instantiation_error(heap);
  const std::string_view name = is_atom(option) ? heap.atom_text(option) : "";
  if (name == "dynamic") return [](Properties& declared) { declared.dynamic = true; };
  if (name == "multifile") return [](Properties& declared) { declared.multifile = true; };
  if (name == "discontiguous") return [](Properties& declared) { declared.discontiguous = true; };
  const bool is_abstract = heap.has_functor(option, functor(heap.atom("abstract"), 1)) &&
                           heap.arg(option, 0) == small_int(0);
  if (is_abstract || std::ranges::contains(kImpliedOptions, name)) return nullptr;
  throw domain_error(heap, "predicate_option", option);
}

// Returns the indicators and the change of each `Indicators as Option` in the acyclic `term`.
std::vector<std::pair<Cell, PropertyChange>> read_declaration_options(Heap& heap, Cell term) {
  const Cell as = functor(heap.atom("as"), 2);
  std::vector<std::pair<Cell, PropertyChange>> changes;
  Subterms walk(heap, term);
  for (Cell subterm = walk.next(); subterm != kNoCell; subterm = walk.next()) {
    if (!heap.has_functor(subterm, as)) continue;
    for (Cell remaining = heap.arg(subterm, 1); remaining != kNoCell;) {
      heap.spend(1);
      const bool has_more = heap.has_functor(remaining, functor(","_atom, 2));
      const PropertyChange change =
          read_declaration_option(heap, has_more ? heap.arg(remaining, 0) : remaining);
      if (change != nullptr) changes.emplace_back(heap.arg(subterm, 0), change);
      remaining = has_more ? heap.arg(remaining, 1) : kNoCell;
    }
  }
  return changes;
}

// A primitive that applies `change` to the properties of each predicate that its argument names.
Library::Run make_declaration_primitive(PropertyChange change) {
  return [change](Request& request) {
    Heap& heap = request.heap();
    if (!is_acyclic(heap, request[0])) throw type_error(heap, "acyclic_term", request[0]);
    for (const auto& [indicators, option] : read_declaration_options(heap, request[0])) {
      declare_predicates(request, indicators, option);
    }
    declare_predicates(request, request[0], change);
    return Outcome::Yes;
  };
}

// Ordered by the first use of their names. Omits names that start with "$".
Buffer<Cell> collect_functors(const Request& request, bool with_built_ins) {
  Heap& heap = request.heap();
  Buffer<Cell> functors(heap.account());
  request.layer().for_each_predicate([&](const Predicate& predicate) {
    heap.spend(4);
    if (!with_built_ins && predicate.properties().protection != Protection::User) return;
    if (!heap.atom_text(predicate.functor()).starts_with('$')) {
      functors.push_back(predicate.functor());
    }
  });
  heap.mark_unrepeatable();
  std::ranges::sort(functors);
  return functors;
}

// Looks up each arity, so the cost is independent of the size of the program and its libraries.
Buffer<Cell> collect_user_functors_named(const Request& request, Cell name) {
  request.heap().spend(kMaxPredicateArity);
  Buffer<Cell> functors(request.heap().account());
  for (std::size_t arity = 0; arity <= kMaxPredicateArity; ++arity) {
    const Cell candidate = functor(name, arity);
    if (find_users_predicate(request.layer(), candidate) != nullptr) functors.push_back(candidate);
  }
  return functors;
}

// Returns `pattern` without its module qualifier. An unbound module is bound to `user`.
Cell strip_pattern_module(Heap& heap, Cell pattern) {
  if (heap.has_functor(pattern, functor(":"_atom, 2)) && is_var(heap.arg(pattern, 0))) {
    heap.bind(heap.arg(pattern, 0), "user"_atom);
  }
  return strip_module(heap, pattern);
}

Outcome current_predicate(Request& request) {
  Heap& heap = request.heap();
  request.machine().note_read(kNoCell);
  const Cell indicator = strip_pattern_module(heap, request[0]);
  Cell name = indicator;
  Cell arity = indicator;
  if (heap.has_functor(indicator, functor("/"_atom, 2))) {
    name = strip_pattern_module(heap, heap.arg(indicator, 0));
    arity = heap.arg(indicator, 1);
  } else if (heap.has_functor(indicator, functor("//"_atom, 2))) {
    return answer(find_users_predicate(request.layer(), read_indicator(heap, indicator)) !=
                  nullptr);
  }
  if (!(is_var(name) || is_atom(name)) || !(is_var(arity) || heap.is_integer(arity))) {
    throw type_error(heap, "predicate_indicator", indicator);
  }
  const Cell pattern = is_var(indicator) ? indicator : heap.make("/"_atom, {name, arity});
  if (!is_var(arity) && std::is_lt(compare_numbers(heap, arity, small_int(0)))) {
    throw domain_error(heap, "not_less_than_zero", arity);
  }
  if (is_atom(name) && !is_var(arity)) {
    if (std::is_gt(compare_numbers(heap, arity, small_int(kMaxPredicateArity)))) return Outcome::No;
    const Predicate* found = request.layer().find(functor(name, small_int_value(arity)));
    if (found == nullptr) return Outcome::No;
    const Protection protection = found->properties().protection;
    return answer(protection == Protection::User ||
                  (protection != Protection::Library && !request.flags().iso()));
  }
  Buffer<Cell> found =
      is_var(name) ? collect_functors(request, false) : collect_user_functors_named(request, name);
  for (Cell& item : found) item = heap.make_indicator(item);
  return each_match(request, pattern, found);
}

Outcome enumerate_visible_heads(Request& request) {
  Heap& heap = request.heap();
  request.machine().note_read(kNoCell);
  Buffer<Cell> found = collect_functors(request, true);
  for (Cell& item : found) item = most_general_goal(heap, item);
  return each_match(request, request[0], found);
}

// Omits properties that need a scan of the clauses unless they may unify with `requested_property`.
std::vector<Cell> collect_predicate_properties(Heap& heap, const Predicate& predicate,
                                               Cell requested_property) {
  const Properties& properties = predicate.properties();
  std::vector<Cell> found{heap.atom("visible"), heap.atom("defined"),
                          heap.atom(properties.dynamic ? "dynamic" : "static")};
  const auto add_if = [&](bool condition, std::string_view name) {
    if (condition) found.push_back(heap.atom(name));
  };
  const auto add_count = [&](std::string_view name, std::size_t count) {
    found.push_back(heap.make(name, {small_int(static_cast<std::int64_t>(count))}));
  };
  const auto is_requested = [&](std::string_view name) {
    return is_var(requested_property) || (is_callable(requested_property) &&
                                          heap.atom_text(heap.name_of(requested_property)) == name);
  };
  const ClauseTable* table = predicate.clauses();
  add_if(table == nullptr, "foreign");
  if (properties.protection != Protection::User) {
    add_if(true, "built_in");
    add_if(true, "system");
    add_if(properties.protection == Protection::Iso, "iso");
    found.push_back(heap.make("imported_from", {"system"_atom}));
    return found;
  }
  add_if(true, "interpreted");
  add_if(properties.discontiguous, "discontiguous");
  add_if(properties.multifile, "multifile");
  add_if(properties.det, "det");
  add_if(properties.tabled, "tabled");
  if (properties.tabled) found.push_back(heap.make("tabled", {heap.atom("variant")}));
  add_if(is_requested("ssu") && has_matching_rules(heap, *table), "ssu");
  add_count("number_of_clauses", table->size());
  if (is_requested("number_of_rules")) {
    heap.spend(table->size());
    std::size_t rule_count = 0;
    for_each_clause(*table, [&](ClauseRef clause) { rule_count += clause.is_fact() ? 0 : 1; });
    add_count("number_of_rules", rule_count);
  }
  if (ClauseCursor first(*table, table->version()); properties.source != kNil && !first.at_end()) {
    if (const std::uint32_t line = first.take().line(); line != 0) {
      found.push_back(heap.make("file", {properties.source}));
      add_count("line_count", line);
    }
  }
  return found;
}

Outcome enumerate_head_properties(Request& request) {
  Heap& heap = request.heap();
  const Cell head = request[0];
  if (!is_callable(head)) return Outcome::No;
  request.machine().note_read(heap.functor_of(head));
  const Predicate* predicate = request.layer().find(heap.functor_of(head));
  if (predicate == nullptr) return Outcome::No;
  return each_match(request, request[1],
                    collect_predicate_properties(heap, *predicate, request[1]));
}

}  // namespace

void add_predicates(Library& library) {
  constexpr Purity kChanges = Purity::Changes;
  library.topic("Predicates", Protection::Iso);
  library.deterministic(
      {"dynamic", 1}, "+Indicators: These predicates may change as the program runs.",
      make_declaration_primitive([](Properties& declared) { declared.dynamic = true; }), kChanges);
  library.deterministic(
      {"discontiguous", 1}, "+Indicators: Their clauses need not be together.",
      make_declaration_primitive([](Properties& declared) { declared.discontiguous = true; }),
      kChanges);
  library.deterministic(
      {"multifile", 1}, "+Indicators: A later text adds to their clauses, and replaces none.",
      make_declaration_primitive([](Properties& declared) { declared.multifile = true; }),
      kChanges);
  library.lazy({"current_predicate", 1}, "?Name/Arity: Each predicate that the program defines.", 0,
               current_predicate);

  library.topic("Predicates", Protection::Internal);
  library.deterministic(
      {"$static", 1}, "",
      make_declaration_primitive([](Properties& declared) { declared.dynamic = false; }), kChanges);
  library.deterministic(
      {"$table", 1}, "",
      make_declaration_primitive([](Properties& declared) { declared.tabled = true; }), kChanges);
  library.lazy({"$visible_head", 1}, "", 0, enumerate_visible_heads);
  library.lazy({"$head_property", 2}, "", 0, enumerate_head_properties);
  library.deterministic({"$unqualified", 2}, "", [](Request& request) {
    return request.unify(1, strip_pattern_module(request.heap(), request[0]));
  });

  library.topic("Predicates", Protection::System);
  library.deterministic(
      {"det", 1},
      "+Indicators: A call of these predicates raises an error if it fails or "
      "leaves a choice point.",
      make_declaration_primitive([](Properties& declared) { declared.det = true; }), kChanges);
  library.deterministic({"current_arithmetic_function", 1}, "+Head: is/2 knows this function.",
                        [](Request& request) {
                          const Cell name = request.heap().functor_of(request.callable(0));
                          return answer(request.layer().find_function(name) != nullptr);
                        });
  library.clauses(embedded_prolog("builtins/database/predicates.pl"));
  library.topic("Recorded terms", Protection::System);
  library.clauses(embedded_prolog("builtins/database/records.pl"));
}

}  // namespace resolvent
