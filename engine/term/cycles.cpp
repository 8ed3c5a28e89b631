#include "engine/term/cycles.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/term/deadline_guards.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// Copies depth first. A compound that is visited again while its copy is unfinished is on a cycle.
class CycleFactorizer {
 public:
  CycleFactorizer(Heap& heap, std::vector<Cell>& equations)
      : heap_(heap), equations_(equations), path_(heap.account()), charge_(heap.account()) {}

  Cell factorize(Cell term) {
    const std::size_t root = index_of(heap_.new_var());
    copy_into(root, term);
    while (!path_.empty()) {
      CopyFrame& frame = path_.back();
      if (frame.next_argument == heap_.arity_of(frame.original)) {
        finish_copy(path_.pop_back());
      } else {
        const std::size_t position = frame.next_argument++;
        copy_into(Heap::args_of(frame.copy) + position, heap_.arg(frame.original, position));
      }
    }
    return heap_.deref(heap_[root]);
  }

 private:
  struct CopyFrame {
    Cell original;
    Cell copy;
    std::size_t target_index;
    std::size_t next_argument;
  };

  void copy_into(std::size_t target_index, Cell term) {
    constexpr std::size_t kBytesPerCompound = 48;
    heap_.spend(4);
    if (is_compound(term)) {
      afford_entry(heap_.pace(), replacements_);
      const auto [entry, inserted] = replacements_.try_emplace(term, kNoCell);
      if (inserted) {
        charge_.add(kBytesPerCompound);
        path_.push_back({term, heap_.make_skeleton(heap_.functor_of(term)), target_index, 0});
        return;
      }
      if (entry->second == kNoCell) entry->second = heap_.new_var();
      term = entry->second;
    }
    heap_[target_index] = term;
  }

  void finish_copy(const CopyFrame& frame) {
    Cell& replacement = replacements_[frame.original];
    if (replacement == kNoCell) {
      replacement = frame.copy;
    } else {
      equations_.push_back(heap_.make("="_atom, {replacement, frame.copy}));
    }
    heap_[frame.target_index] = replacement;
  }

  Heap& heap_;
  std::vector<Cell>& equations_;
  Buffer<CopyFrame> path_;
  // Maps a compound to its finished copy or its variable; kNoCell while it has neither.
  boost::unordered_flat_map<Cell, Cell> replacements_;
  Charge charge_;
};

}  // namespace

Cell cut_cycles(Heap& heap, Cell term, std::vector<Cell>& equations) {
  return CycleFactorizer(heap, equations).factorize(heap.deref(term));
}

Cell finite_term(Heap& heap, Cell term) {
  if (is_acyclic(heap, term)) return term;
  std::vector<Cell> equations;
  const Cell finite = cut_cycles(heap, term, equations);
  return heap.make("@"_atom, {finite, heap.make_list(equations)});
}

}  // namespace resolvent
