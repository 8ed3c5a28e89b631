// The part of loading that runs no goals: reading terms and adding their clauses.
#pragma once

#include "engine/library/loader/load_context.hpp"
#include "engine/machine/request.hpp"
#include "engine/syntax/variable_table.hpp"

namespace resolvent {

// Operates on the innermost unit. An instance lives for one call of a primitive.
class TextLoader {
 public:
  explicit TextLoader(const Request& request)
      : request_(request),
        heap_(request.heap()),
        loading_(request.get_extension<Loading>()),
        unit_(loading_.unit()) {}

  // Adds clauses until there is a task for the driver, and returns it: directive(Goal),
  // expand(Term), condition(Goal), initialization(Goal) or main(Goal). Returns [] when the unit is
  // finished, and kNoCell when a pause is due.
  Cell next_task();

  // Throws PrologError.
  void add_clause(Cell term, std::span<const NamedVariable> variables = {});

  // Applies the result of the condition(Goal) task to the innermost conditional.
  void select_branch(bool is_condition_true);

  // These record an error at the current term.
  void report_exception(Cell ball);
  void report_failure(Cell task);

 private:
  Cell read_tasks();
  void warn_of_singletons(std::span<const NamedVariable> variables) const;
  Cell process_term(Cell term, std::span<const NamedVariable> variables, bool expands);
  Cell end_text();
  Cell next_initialization();
  // Returns nullopt unless `directive` is if, elif, else or endif.
  std::optional<Cell> process_conditional(Cell directive);
  bool has_expansions() const;
  effect::Storage begin_clause(Cell functor, bool is_qualified);
  void begin_predicate(Cell functor, bool is_qualified);
  void warn(const std::string& message) const;
  void report_error(std::string message);

  const Request& request_;
  Heap& heap_;
  Loading& loading_;
  Loading::Unit& unit_;
};

}  // namespace resolvent
