// Index selection for a call, and the computation of index keys.
#include "engine/database/clause_table.hpp"
#include "engine/term/deadline_guards.hpp"
#include "engine/term/word_hash.hpp"

namespace resolvent {
namespace {

// A deep key covers this many subterms of an argument, breadth first.
constexpr std::size_t kDeepSubterms = 48;
// Index selection stops at an index that yields at most this many rows per key.
constexpr std::size_t kMaxSelectiveRows = 4;

Cell deref_record_cell(const Cell* cells, Cell cell) {
  while (is_var(cell) && cells[index_of(cell)] != cell) cell = cells[index_of(cell)];
  return cell;
}

std::uint64_t get_unboxed_principal(const Cell* cells, Cell term) {
  if (is_struct(term)) return bits(cells[index_of(term)]);
  return bits(is_pair(term) ? kPairFunctor : term);
}

std::uint64_t hash_principal(const Cell* cells, Cell term, Heap* work_counter) {
  if (!is_box(term)) return get_unboxed_principal(cells, term);
  const Cell* box = &cells[index_of(term)];
  if (work_counter != nullptr) work_counter->spend(box_cells(*box));
  return keyed_hash({reinterpret_cast<const char*>(box), box_cells(*box) * kCellBytes});
}

// True for a symbol or a 32-bit integer. That domain is too small for many values to collide.
bool is_narrow_key(Cell term) {
  if (!is_small_int(term)) return is_callable(term);
  return std::in_range<std::int32_t>(small_int_value(term));
}

// Returns false if a visited subterm is a variable.
bool add_deep_hash(const Cell* cells, Cell term, std::uint64_t& hash, Heap* work_counter) {
  std::array<Cell, kDeepSubterms> queue;
  queue[0] = term;
  for (std::size_t next = 0, size = 1; next < size; ++next) {
    term = deref_record_cell(cells, queue[next]);
    if (is_var(term)) return false;
    const std::uint64_t principal = hash_principal(cells, term, work_counter);
    hash = keyed_hash(hash + principal);
    if (!is_compound(term)) continue;
    const std::size_t argument_count =
        std::min(functor_arity(Cell{principal}), queue.size() - size);
    std::copy_n(&cells[Heap::args_of(term)], argument_count, queue.data() + size);
    size += argument_count;
  }
  return true;
}

KeyHash to_key(std::uint64_t hash) { return std::max<KeyHash>(hash >> 32, 1); }

// For arguments whose domain is large enough that a user could find collisions under mix().
[[gnu::noinline]] KeyHash compute_keyed_hash(const Cell* cells, const Cell* args,
                                             ArgumentSet arguments, Heap* work_counter) {
  std::uint64_t hash = 0;
  for (ArgumentSet remaining = arguments & ~kDeepKeys; remaining != 0; remaining &= remaining - 1) {
    const Cell arg = args[std::countr_zero(remaining)];
    if (is_var(arg)) return kUnkeyed;
    if ((arguments & kDeepKeys) == 0) {
      hash = keyed_hash(hash + hash_principal(cells, arg, work_counter));
    } else if (!add_deep_hash(cells, arg, hash, work_counter)) {
      return kUnkeyed;
    }
  }
  return to_key(hash);
}

}  // namespace

KeyHash ClauseTable::key_of(const Cell* cells, const Cell* args, ArgumentSet arguments,
                            Heap* work_counter) {
  const Cell first = args[std::countr_zero(arguments)];
  const bool is_single_argument = (arguments & (arguments - 1)) == 0;
  if (is_single_argument && is_narrow_key(first))
    return to_key(mix(get_unboxed_principal(cells, first)));
  return compute_keyed_hash(cells, args, arguments, work_counter);
}

// Tries an index on each bound argument, and then one on all bound arguments.
const ClauseIndex* ClauseTable::choose_index(Heap& heap, const Cell* args) const {
  if (rows_.size() <= kMaxScannedRows || live_ <= 2) return nullptr;
  const ClauseIndex* best = nullptr;
  const auto try_index = [&](ArgumentSet arguments) {
    if ((arguments & kDeepKeys) != 0 && key_of(&heap[0], args, arguments, &heap) == kUnkeyed) {
      return false;
    }
    const ClauseIndex* index = find_or_build_index(arguments, heap);
    if (index != nullptr && (best == nullptr || index->rows_per_key() < best->rows_per_key())) {
      best = index;
    }
    return best != nullptr && best->is_selective(kMaxSelectiveRows);
  };
  ArgumentSet bound = 0;
  bool has_compound = false;
  for (std::size_t i = 0; i < std::min(arity_, kIndexableArguments); ++i) {
    if (is_var(args[i])) continue;
    const ArgumentSet argument_bit = ArgumentSet{1} << i;
    if (try_index(argument_bit) || (is_compound(args[i]) && try_index(argument_bit | kDeepKeys)))
      return best;
    bound |= argument_bit;
    has_compound = has_compound || is_compound(args[i]);
  }
  if (std::popcount(bound) > 1 && !try_index(bound) && has_compound) try_index(bound | kDeepKeys);
  return best;
}

// Finds or builds the index. Returns null if the table already has kMaxIndexes indexes.
const ClauseIndex* ClauseTable::find_or_build_index(ArgumentSet arguments, Heap& heap) const {
  constexpr std::size_t kUnitsPerRow = 4;
  if (const ClauseIndex* index = find_index(arguments)) return index;
  const auto lock = lock_in_time(index_mutex_, heap.pace());
  if (const ClauseIndex* index = find_index(arguments)) return index;
  if (index_count_ == kMaxIndexes) return nullptr;
  auto index = std::make_unique<ClauseIndex>(arguments, cells_.account());
  for (Row row = 0; row < rows_.size(); ++row) {
    heap.spend(kUnitsPerRow);
    index->reserve(rows_.size(), heap.pace());
    index->add(row, key_of(get_row_cells(row), get_row_cells(row), arguments, &heap),
               rows_[row].at_front ? Position::First : Position::Last);
  }
  indexes_[index_count_] = std::move(index);
  return indexes_[index_count_++].get();
}

const ClauseIndex* ClauseTable::find_index(ArgumentSet arguments) const {
  for (const auto& index :
       std::span(indexes_).first(index_count_.load(std::memory_order_acquire))) {
    if (index->arguments() == arguments) return index.get();
  }
  return nullptr;
}

}  // namespace resolvent
