#include "engine/library/loader/text_loader.hpp"

#include "engine/library/builtins/control/lambda_lifting.hpp"
#include "engine/library/builtins/control/undefined_predicate.hpp"
#include "engine/library/coroutining/attributes.hpp"
#include "engine/library/loader/source_clause.hpp"
#include "engine/library/tracing/variable_names.hpp"
#include "engine/syntax/reader.hpp"
#include "engine/syntax/writer.hpp"

namespace resolvent {
namespace {

using Branch = Loading::Conditional::Branch;

// Returns the module that qualifies the head of `clause`, or kNoCell. A qualified clause is not
// private to the module that contains it.
Cell get_head_module(const Heap& heap, Cell clause) {
  constexpr Cell kQualified = functor(":"_atom, 2);
  if (heap.has_functor(clause, functor(":-"_atom, 2)) || heap.has_functor(clause, kGrammarRule)) {
    clause = heap.arg(clause, 0);
  }
  return heap.has_functor(clause, kQualified) ? heap.arg(clause, 0) : kNoCell;
}

}  // namespace

Cell TextLoader::next_task() {
  while (!unit_.texts.empty()) {
    if (loading_.faults().size() == Loading::kMaxDiagnostics) return kNil;
    if (const Cell task = read_tasks(); task != kNoCell) return task;
    if (request_.pause_due()) return kNoCell;
  }
  for (const Loading::Conditional& unclosed : std::exchange(unit_.conditionals, {})) {
    loading_.add_fault(heap_, unclosed.place, "This :- if has no :- endif.");
  }
  return next_initialization();
}

// Continues reading the innermost text. Returns kNoCell at its end, or when a pause is due.
Cell TextLoader::read_tasks() {
  constexpr std::size_t kUnitsPerTerm = 32;
  Loading::OpenSource& text = unit_.texts.back();
  Reader reader(heap_, request_.operators(), request_.flags().syntax, text.file->text, text.next);
  if (text.next.offset == 0) enable_names_if_listed(request_, text.file->text);
  bool expands = has_expansions();
  do {
    heap_.spend(kUnitsPerTerm);
    const Heap::Mark mark = heap_.mark();
    const ReadStatus status = reader.read();
    text.next = reader.position();
    unit_.place = {text.name, reader.start().line, reader.start().column};
    if (status == ReadStatus::EndOfText ||
        (status == ReadStatus::Term && reader.term() == "end_of_file"_atom &&
         !unit_.is_skipping())) {
      heap_.undo(mark);
      return end_text();
    }
    const Cell defined = unit_.last_defined;
    if (status == ReadStatus::Term) {
      const Cell task = process_term(heap_.deref(reader.term()), reader.variables(), expands);
      if (task != kNoCell) {
        heap_.keep(mark);
        return task;
      }
    } else if (!unit_.is_skipping()) {
      const SyntaxFault& error = reader.fault();
      loading_.add_syntax_error(heap_, {text.name, error.position.line, error.position.column},
                                explain_syntax_fault(error, text.file->text));
    }
    heap_.undo(mark);
    if (unit_.last_defined != defined) expands = has_expansions();
  } while (!request_.pause_due() && loading_.faults().size() < Loading::kMaxDiagnostics);
  return kNoCell;
}

Cell TextLoader::process_term(Cell term, std::span<const NamedVariable> variables, bool expands) {
  const Cell directive = get_directive_goal(heap_, term);
  if (directive != kNoCell) {
    if (const std::optional<Cell> task = process_conditional(directive)) return *task;
  }
  if (unit_.is_skipping()) return kNoCell;
  if (unit_.warns_of_singletons) warn_of_singletons(variables);
  if (expands) return heap_.make("expand", {term});
  if (directive != kNoCell) return heap_.make("directive", {directive});
  try {
    add_clause(term, variables);
  } catch (const PrologError& error) {
    report_exception(error.ball);
  }
  return kNoCell;
}

Cell TextLoader::end_text() {
  unit_.texts.pop_back();
  if (!unit_.texts.empty() || !has_expansions()) return kNoCell;
  return heap_.make("expand", {"end_of_file"_atom});
}

Cell TextLoader::next_initialization() {
  if (!loading_.faults().empty()) return kNil;
  const auto task = [&](std::string_view kind, const Loading::Initialization& initialization) {
    unit_.place = initialization.place;
    return heap_.make(kind, {initialization.goal.load(heap_)});
  };
  if (unit_.initializations_run < unit_.initializations.size()) {
    return task("initialization", unit_.initializations[unit_.initializations_run++]);
  }
  return unit_.main ? task("main", *std::exchange(unit_.main, std::nullopt)) : kNil;
}

std::optional<Cell> TextLoader::process_conditional(Cell directive) {
  if (!is_callable(directive)) return std::nullopt;
  const std::string_view name = heap_.atom_text(heap_.name_of(directive));
  const std::size_t arity = heap_.arity_of(directive);
  const bool has_condition = arity == 1 && (name == "if" || name == "elif");
  if (!has_condition && !(arity == 0 && (name == "else" || name == "endif"))) return std::nullopt;

  std::vector<Loading::Conditional>& conditionals = unit_.conditionals;
  if (name == "if") {
    loading_.charge(sizeof(Loading::Conditional));
    conditionals.push_back(
        {unit_.is_skipping() ? Branch::Skipped : Branch::Searching, unit_.place});
  } else if (conditionals.empty() || (conditionals.back().in_else && name != "endif")) {
    report_error("This :- " + std::string(name) +
                 (conditionals.empty() ? " has no :- if." : " follows an :- else."));
    return kNoCell;
  } else if (name == "endif") {
    conditionals.pop_back();
    return kNoCell;
  } else {
    Loading::Conditional& current = conditionals.back();
    current.in_else = name == "else";
    if (current.branch == Branch::Taken) current.branch = Branch::Skipped;
    if (current.branch == Branch::Searching && current.in_else) current.branch = Branch::Taken;
  }
  if (conditionals.back().branch != Branch::Searching) return kNoCell;
  return heap_.make("condition", {heap_.arg(directive, 0)});
}

void TextLoader::select_branch(bool is_condition_true) {
  if (is_condition_true) unit_.conditionals.back().branch = Branch::Taken;
}

bool TextLoader::has_expansions() const {
  const auto has_clauses = [&](std::string_view name, std::size_t arity) {
    const Predicate* hook =
        find_users_predicate(request_.layer(), functor(heap_.atom(name), arity));
    return hook != nullptr && hook->clauses()->size() != 0;
  };
  return has_clauses("term_expansion", 2) || has_clauses("goal_expansion", 2) ||
         has_clauses("term_expansion", 4) || has_clauses("goal_expansion", 4) ||
         has_clauses("$expansion", 1);
}

void TextLoader::add_clause(Cell term, std::span<const NamedVariable> variables) {
  const auto [clause, is_matching_rule] = translate_clause(heap_, term);
  const Cell module = get_head_module(heap_, term);
  const Cell stored_head = qualify_hook_head(
      heap_, is_atom(module) ? heap_.atom_text(module) : unit_.module, clause.head);
  const effect::AddClause add{stored_head, clause.body, Position::Last,
                              begin_clause(heap_.functor_of(stored_head), module != kNoCell),
                              static_cast<std::uint32_t>(unit_.place.line)};
  std::optional<LiftedLambdas> lambdas;
  if (add.storage == effect::Storage::Static && is_compound(add.body)) {
    lambdas.emplace(heap_, request_.layer(), add.head, add.body, [&](Cell head, Cell body) {
      request_.emit(effect::AddClause{head, body, Position::Last, add.storage, add.line});
    });
  }
  if (is_matching_rule) {
    add_matching_rule(request_, add);
  } else {
    request_.emit(add);
  }
  store_variable_names(request_, add, variables);
}

effect::Storage TextLoader::begin_clause(Cell functor, bool is_qualified) {
  if (functor != unit_.last_defined) begin_predicate(functor, is_qualified);
  const Predicate* predicate = request_.layer().find(functor);
  const bool dynamic = predicate != nullptr && predicate->properties().dynamic;
  return dynamic ? effect::Storage::Dynamic : effect::Storage::Static;
}

// Called for the first of a sequence of consecutive clauses of `functor`.
void TextLoader::begin_predicate(Cell functor, bool is_qualified) {
  const Predicate* existing = request_.layer().find(functor);
  const bool is_user_defined =
      existing != nullptr &&
      (existing->properties().protection == Protection::User || existing->properties().dynamic);
  Properties properties = is_user_defined ? existing->properties() : Properties{};
  const auto indicator = [&] {
    return show_term(heap_, request_.operators(), heap_.make_indicator(functor));
  };
  if (const auto seen = unit_.defined.find(functor); seen != unit_.defined.end()) {
    if (!properties.discontiguous && !properties.multifile && unit_.warns_of_discontiguous &&
        !std::exchange(seen->second, true)) {
      warn("Clauses of " + indicator() + " are not together; to allow that, add :- discontiguous " +
           indicator() + ".");
    }
    unit_.last_defined = functor;
    return;
  }

  const bool is_shared = properties.multifile || is_qualified;
  if (!is_shared) loading_.claim(heap_, functor);
  const bool in_file = heap_.atom_text(unit_.source) != "theory";
  const bool reloaded = in_file && properties.source == unit_.source;
  if (is_user_defined && !is_shared && (!properties.dynamic || reloaded) &&
      existing->clauses()->size() != 0) {
    if (properties.source != unit_.source && properties.source != kNil) {
      warn("This replaces the definition of " + indicator() + " in " +
           std::string(heap_.atom_text(properties.source)) + ".");
    }
    request_.emit(effect::ClearPredicate{functor});
  }
  if (!is_user_defined || (!properties.dynamic && properties.source != unit_.place.source)) {
    properties.source = unit_.place.source;
    request_.emit(effect::DeclarePredicate{functor, properties});
  }
  loading_.charge(4 * kCellBytes);
  unit_.defined.emplace(functor, false);
  unit_.last_defined = functor;
}

void TextLoader::report_exception(Cell ball) {
  report_error(explain_exception(request_.layer(), heap_, ball));
}

void TextLoader::report_failure(Cell task) {
  const bool directive = heap_.name_of(task) == heap_.atom("directive");
  report_error((directive ? "The directive failed: " : "The goal failed: ") +
               show_term(heap_, request_.operators(), heap_.arg(task, 0)));
}

void TextLoader::warn_of_singletons(std::span<const NamedVariable> variables) const {
  if (const std::string warning = describe_singletons(variables); !warning.empty()) warn(warning);
}

void TextLoader::warn(const std::string& message) const {
  const Loading::Place& location = unit_.place;
  const Fault warning{std::string(heap_.atom_text(location.source)), location.line, location.column,
                      message};
  request_.emit(effect::Warn{warning.to_string()});
}

void TextLoader::report_error(std::string message) {
  loading_.add_fault(heap_, unit_.place, std::move(message));
}

}  // namespace resolvent
