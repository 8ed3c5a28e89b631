// The sizes of a clause's terms, and the ground terms that are stored as literals.
#include "engine/compiler/passes.hpp"
#include "engine/term/record.hpp"

namespace resolvent {

Compilation::TermSize Compilation::measure_term(Cell term) {
  constexpr std::size_t kMaxCells = 20000;
  if (!is_compound(term)) return {0, !is_var(term)};
  WorkStack pending(heap);
  for (pending.push(term); !pending.empty();) {
    const std::size_t height = pending.size();
    const Cell compound = pending[height - 1];
    if (term_sizes_.contains(compound)) {
      pending.pop();
      continue;
    }
    if (height > kMaxCells) throw CompilerLimitExceeded{};
    TermSize total{heap.arity_of(compound) + (is_pair(compound) ? 0 : 1), true};
    heap.spend(total.cells);
    for (std::size_t i = 0; i < heap.arity_of(compound); ++i) {
      const Cell arg = heap.arg(compound, i);
      if (!is_compound(arg)) {
        total.ground = total.ground && !is_var(arg);
      } else if (const auto cached = term_sizes_.find(arg); cached != term_sizes_.end()) {
        total = {total.cells + cached->second.cells, total.ground && cached->second.ground};
      } else {
        pending.push(arg);
      }
    }
    if (total.cells > kMaxCells) throw CompilerLimitExceeded{};
    if (pending.size() == height) term_sizes_.emplace(compound, total);
  }
  return term_sizes_.at(term);
}

const Literal& Compilation::literal(Cell ground_term) {
  const Literal*& cached_literal = literals_[ground_term];
  if (cached_literal == nullptr) {
    const Record record(heap, ground_term);
    code.charge.add(record.view().size_bytes());
    cached_literal = &code.literals.emplace_back(record.view().begin(), record.view().end());
  }
  return *cached_literal;
}

}  // namespace resolvent
