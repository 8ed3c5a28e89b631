#include "engine/analysis/call_graph.hpp"

#include "engine/database/clause_cursor.hpp"
#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

class CallGraphWalker {
 public:
  CallGraphWalker(const Layer& layer, Heap& heap, const std::function<void(const CallEdge&)>& visit)
      : layer_(layer), heap_(heap), visit_(visit) {}

  std::set<Cell> run() {
    layer_.for_each_predicate([this](const Predicate& predicate) {
      const ClauseTable* table = predicate.clauses();
      if (predicate.scope() != Scope::User || table == nullptr || !table->has_rules()) return;
      for_each_clause(*table, [&](ClauseRef clause) {
        if (!clause.is_fact()) scan_rule(predicate, clause);
      });
    });
    return std::move(created_);
  }

 private:
  // A term that is called with `extra_count` more arguments.
  struct Closure {
    Cell term;
    std::size_t extra_count;
  };

  void scan_rule(const Predicate& predicate, ClauseRef clause) {
    const Heap::Mark mark = heap_.mark();
    pending_.push_back({heap_.arg(clause.load(heap_, predicate.functor()), 1), 0});
    while (!pending_.empty()) {
      const Closure closure = pending_.back();
      pending_.pop_back();
      const Cell callee = scan_closure(strip_module(heap_, closure.term), closure.extra_count);
      if (callee != kNoCell) visit_({predicate, clause.line(), callee});
    }
    heap_.undo(mark);
  }

  // Queues the closures inside `goal`, and returns its callee or kNoCell.
  Cell scan_closure(Cell goal, std::size_t extra_count) {
    if (!is_callable(goal)) return kNoCell;
    if (heap_.has_functor(goal, functor(">>"_atom, 2))) {
      scan_lambda(goal, extra_count);
      return kNoCell;
    }
    const Cell callee = functor(heap_.name_of(goal), heap_.arity_of(goal) + extra_count);
    if (const Predicate* predicate = layer_.find(callee)) {
      for (std::size_t index = 0; index < heap_.arity_of(goal); ++index) {
        const MetaArgument usage = predicate->get_meta_arguments().get_argument(index);
        if (usage.kind != MetaKind::Data) scan_meta_argument(heap_.arg(goal, index), usage);
      }
    }
    return callee;
  }

  void scan_lambda(Cell lambda, std::size_t extra_count) {
    Cell parameters = heap_.arg(lambda, 0);
    if (heap_.has_functor(parameters, functor("/"_atom, 2))) parameters = heap_.arg(parameters, 1);
    const std::size_t parameter_count = std::min(extra_count, list_shape(heap_, parameters).length);
    pending_.push_back({heap_.arg(lambda, 1), extra_count - parameter_count});
  }

  void scan_meta_argument(Cell term, MetaArgument usage) {
    term = strip_module(heap_, term);
    if (!is_callable(term)) return;
    switch (usage.kind) {
      case MetaKind::Data: break;
      case MetaKind::Closure: pending_.push_back({term, usage.extra_count}); break;
      case MetaKind::VerbatimGoal:
        while (heap_.has_functor(term, functor(heap_.atom("^"), 2))) {
          term = strip_module(heap_, heap_.arg(term, 1));
        }
        pending_.push_back({term, 0});
        break;
      case MetaKind::GrammarBody:
        if (is_non_terminal(term)) pending_.push_back({term, 2});
        break;
      case MetaKind::Clause:
      case MetaKind::Indicators: record_created(term, usage.kind); break;
    }
  }

  bool is_non_terminal(Cell body) const {
    const std::string_view name = heap_.atom_text(heap_.name_of(body));
    return body != kNil && name.find_first_of(",;|.{!\\>") == std::string_view::npos;
  }

  void record_created(Cell term, MetaKind kind) {
    try {
      if (kind == MetaKind::Clause) {
        created_.insert(heap_.functor_of(split_clause(heap_, term).head));
      } else {
        created_.insert_range(read_indicators(heap_, term));
      }
    } catch (const PrologError&) {
      // The functor is not known until run time.
    }
  }

  const Layer& layer_;
  Heap& heap_;
  const std::function<void(const CallEdge&)>& visit_;
  std::vector<Closure> pending_;
  std::set<Cell> created_;
};

}  // namespace

std::set<Cell> walk_call_graph(const Layer& layer, Heap& heap,
                               const std::function<void(const CallEdge&)>& visit) {
  return CallGraphWalker(layer, heap, visit).run();
}

}  // namespace resolvent
