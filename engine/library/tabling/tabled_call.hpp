// Converts goals and answers to records that are equal for variants.
#pragma once

#include <boost/container/small_vector.hpp>

#include "engine/library/tabling/tables.hpp"
#include "engine/machine/request.hpp"

namespace resolvent::tabling {

using Cells = boost::container::small_vector<Cell, 16>;

inline RecordView view(const Cells& cells) { return {cells.data(), cells.size()}; }

inline Tables& get_tables(const Request& request) {
  Tables& tables = request.get_extension<Tables>();
  tables.sync_generators(request.heap());
  return tables;
}

inline Cells get_arguments(const Heap& heap, Cell term) {
  Cells arguments(heap.arity_of(term), boost::container::default_init);
  for (std::size_t i = 0; i < arguments.size(); ++i) arguments[i] = heap.arg(term, i);
  return arguments;
}

// Sets the context of `error` to the tabled `predicate`, replacing the internal primitive.
inline PrologError set_error_context(Heap& heap, Cell predicate, PrologError error) {
  const Cell context = heap.arg(error.ball, 1);
  const Cell indicator = heap.make_indicator(predicate);
  if (is_var(context)) {
    heap.bind(context, heap.make("context"_atom, {indicator, heap.new_var()}));
  } else {
    heap.bind(heap.arg(context, 0), indicator);
  }
  return error;
}

// A call's record starts with its predicate's name and arity.
inline constexpr std::size_t kNameRoots = 2;
// Marks an argument that is not indexed in a call's record. No program can construct it.
inline constexpr Cell kNotIndexed = kInternalModule;

inline Cell get_call_predicate(RecordView call) {
  return functor(call[0], small_int_value(call[1]));
}

// Returns the record of the dereferenced `terms`, appended to the heap's scratch buffer, or `terms`
// itself if they contain no heap offset. Stores their variables in the variable buffer of `tables`.
inline RecordView make_variant_record(Heap& heap, Tables& tables, RecordView terms, Cell predicate,
                                      Cell culprit) {
  Buffer<Cell>& variables = tables.variables();
  variables.clear();
  heap.spend(terms.size());
  if (std::ranges::none_of(terms, is_pointer)) return terms;
  Buffer<Cell>& out = heap.scratch();
  const std::size_t start = out.size();
  const char* expected_type = "acyclic_term";
  if (append_variant(heap, terms, out, variables)) {
    if (std::ranges::none_of(variables, is_attvar)) return RecordView(out).subspan(start);
    expected_type = "free_of_attvar";
  }
  throw set_error_context(heap, predicate, type_error(heap, expected_type, culprit));
}

// A goal, converted to the record that identifies its table.
class TabledCall {
 public:
  TabledCall(const Request& request, Tables& tables, Cell goal)
      : heap_(request.heap()), goal_(goal), predicate_(heap_.functor_of(goal)) {
    const std::size_t arity = functor_arity(predicate_);
    roots_ = {functor_name(predicate_), small_int(static_cast<std::int64_t>(arity))};
    for (std::size_t i = 0; i < arity; ++i) roots_.push_back(heap_.arg(goal, i));
    if (const auto* entry = request.layer().settings().store(Store::Modes).find(predicate_)) {
      const Cell declaration = entry->load(heap_);
      moded_positions_ = heap_.arg(declaration, 0);
      modes_ = heap_.arg(declaration, 1);
    }
    for_each_moded([&](std::size_t position) {
      const Cell value = std::exchange(roots_[kNameRoots + position], kNotIndexed);
      if (!is_var(value))
        throw set_error_context(heap_, predicate_, uninstantiation_error(heap_, value));
    });
    heap_.scratch().clear();
    record_ = make_variant_record(heap_, tables, view(roots_), predicate_, goal);
  }
  TabledCall(const TabledCall&) = delete;
  TabledCall& operator=(const TabledCall&) = delete;
  ~TabledCall() = default;

  RecordView record() const { return record_; }
  // Returns a list with a mode for each argument that is not indexed.
  Cell modes() const { return modes_; }

  // Returns the goal to run, with new variables for the arguments that are not indexed.
  Cell make_general_goal() const {
    if (moded_positions_ == kNil) return goal_;
    Cells arguments = get_arguments(heap_, goal_);
    for_each_moded([&](std::size_t position) { arguments[position] = heap_.new_var(); });
    return heap_.make(functor_name(predicate_), view(arguments));
  }

  // `goal` is the original or the general goal. `indexed` contains the variables of the record.
  Cell make_variables_term(Cell goal, Buffer<Cell>& indexed) const {
    if (indexed.size() >= kMaxArity) throw representation_error(heap_, "max_arity");
    if (moded_positions_ == kNil) return heap_.make("$variables"_atom, indexed);
    Cells values;
    for_each_moded([&](std::size_t position) { values.push_back(heap_.arg(goal, position)); });
    indexed.push_back(heap_.make_list(view(values)));
    const Cell variables = heap_.make("$variables"_atom, indexed);
    indexed.pop_back();
    return variables;
  }

 private:
  template <typename Visit>
  void for_each_moded(Visit visit) const {
    for (Cell remaining = moded_positions_; remaining != kNil; remaining = heap_.tail(remaining)) {
      visit(small_int_value(heap_.head(remaining)));
    }
  }

  Heap& heap_;
  Cell goal_;
  Cell predicate_;
  // The positions of the arguments that are not indexed.
  Cell moded_positions_ = kNil;
  Cell modes_ = kNil;
  Cells roots_;
  RecordView record_;
};

}  // namespace resolvent::tabling
