// Parses and starts a goal, and extracts its solutions and halts.
#include "engine/database/literal_constants.hpp"
#include "engine/library/builtins/control/undefined_predicate.hpp"
#include "engine/machine/evaluate.hpp"
#include "engine/machine/tracer.hpp"
#include "engine/solver/query/query_state.hpp"
#include "engine/syntax/reader.hpp"
#include "engine/term/cycles.hpp"
#include "engine/term/deadline_guards.hpp"
#include "engine/term/subterms.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

bool is_hidden(const NamedVariable& variable) { return variable.name.starts_with('_'); }

Refusal make_syntax_error(TextPosition position, const std::string& message) {
  const Fault diagnostic{"goal", position.line, position.column, message};
  return {Refusal::Kind::Syntax, diagnostic.to_string(), {diagnostic}};
}

}  // namespace

void Query::State::begin_goal(std::string_view text, const Slice& slice) {
  constexpr std::chrono::nanoseconds kTimeToCheckByte{2};
  Heap& heap = machine_.heap();
  heap.pace().begin(slice);
  afford(heap, kTimeToCheckByte * text.size());
  if (const std::size_t invalid_offset = find_invalid_utf8(text);
      invalid_offset != std::string_view::npos) {
    TextPosition position;
    position.advance(text.substr(0, invalid_offset));
    throw make_syntax_error(position, "The text is not valid UTF-8.");
  }
  const Settings& settings = layer().settings();
  Reader reader(heap, *settings.operators, settings.flags.syntax, text, {}, FinalDot::Optional);
  if (reader.read_whole() != ReadStatus::Term) {
    throw make_syntax_error(reader.fault().position, explain_syntax_fault(reader.fault(), text));
  }
  Cell goal = heap.deref(reader.term());
  if (heap.has_functor(goal, functor("?-"_atom, 1))) goal = heap.arg(goal, 0);

  names_.reserve(reader.variables().size());
  const auto make_variable_list = [&](bool hidden) {
    WorkStack variables(heap);
    for (const NamedVariable& variable : reader.variables()) {
      if (is_hidden(variable) != hidden) continue;
      heap.spend(variable.name.size());
      names_.emplace_back(variable.name);
      variables.push(variable.var);
    }
    return heap.make_list(variables.cells());
  };
  const Cell shown = make_variable_list(false);
  heap.set_root(Root::Query,
                heap.make("$query"_atom, {shown, heap.new_var(), make_variable_list(true), goal}));
  begin_tracing();
  heap.pace().begin({});
}

bool Query::State::bind(std::string_view name, Cell value) {
  if (phase_ != Phase::Unstarted || source_) return false;
  Heap& heap = machine_.heap();
  heap.mark_unrepeatable();
  if (bindable_.empty()) {
    bindable_.reserve(names_.size());
    for (const Part part : {kShownVariables, kHiddenVariables}) {
      for (Cell list = heap.arg(heap.root(Root::Query), part); list != kNil;
           list = heap.tail(list)) {
        bindable_.emplace_back(names_[bindable_.size()], heap.head(list));
      }
    }
    std::ranges::sort(bindable_);
  }
  const auto found = std::ranges::lower_bound(bindable_, std::pair(name, kNoCell));
  return found != bindable_.end() && found->first == name && unify(heap, found->second, value);
}

void Query::State::start_goal() {
  bindable_.clear();
  bindable_.shrink_to_fit();
  Heap& heap = machine_.heap();
  const Cell query = heap.root(Root::Query);
  Cell body = heap[Heap::args_of(query) + kGoal];
  if (!Tracer::find(heap)) {
    body = mark_literal_constants(heap, layer(), body);
  } else if (has_text_constants(*this)) {
    // The marks are visible in a trace, so they are added only if needed. The body is
    // Module:'$trace_query'(Goal).
    const std::size_t index = Heap::args_of(heap.arg(body, 1));
    const Cell marked = mark_literal_constants(heap, layer(), heap[index]);
    heap[index] = marked;
  }
  const Cell goal =
      heap.make("$solve", {body, heap.arg(query, kShownVariables), heap.arg(query, kResiduals)});
  // Lets the collector free the terms that no solution reports.
  for (const Part part : {kHiddenVariables, kGoal}) heap[Heap::args_of(query) + part] = kNil;
  machine_.start(goal, Scope::Internal);
}

void Query::State::read_solution(Heap& heap, Cell query) {
  Cell values = heap.arg(query, kShownVariables);
  Cell goals = kNil;
  if (const Cell residuals = heap.arg(query, kResiduals); !is_var(residuals)) {
    values = heap.arg(residuals, 0);
    goals = heap.arg(residuals, 1);
  }
  solution_.bindings.clear();
  solution_.constraints.clear();
  if (!is_acyclic(heap, values) || (goals != kNil && !is_acyclic(heap, goals))) {
    const Cell acyclic_pair =
        cut_cycles(heap, heap.make_pair(values, goals), solution_.constraints);
    values = heap.head(acyclic_pair);
    goals = heap.tail(acyclic_pair);
  }
  solution_.bindings.reserve(names_.size());
  for (auto name = names_.begin(); is_pair(values); values = heap.tail(values)) {
    solution_.bindings.push_back({*name++, heap.head(values)});
  }
  for (; is_pair(goals); goals = heap.tail(goals))
    solution_.constraints.push_back(heap.head(goals));
}

void Query::State::read_exception(Machine& machine) {
  Heap& heap = machine.heap();
  const Cell ball = finite_term(heap, heap.deref(machine.term()));
  halt_ = {Halt::Code::Exception, explain_exception(layer(), heap, ball), ball};
  read_stack(machine);
}

void Query::State::read_stack(Machine& machine) {
  for (const TraceFrame& frame : machine.trace()) {
    halt_.stack.push_back(make_stack_frame(machine.heap(), frame));
  }
}

Halt halt_for(Limit limit) {
  switch (limit) {
    case Limit::Time: return {Halt::Code::Timeout, "The time limit was reached."};
    case Limit::Memory: return {Halt::Code::MemoryLimit, "The memory limit was reached."};
    case Limit::Output: return {Halt::Code::OutputLimit, "The output limit was reached."};
    case Limit::Cancelled: break;
  }
  return {Halt::Code::Cancelled, "The query was cancelled."};
}

}  // namespace resolvent
