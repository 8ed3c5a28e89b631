// The addends of a long sum are divided into blocks, each watched by one propagator:
//   SumBlock  Sum, Cache, BlockIndex
// Cache holds the bounds of each block and of the whole sum. A change to one variable therefore
// costs one block and a logarithm of the block count, plus the blocks that it narrows. A block's
// entry is stale until its propagator runs, which only makes its bounds wider.
#include "engine/library/clpfd/long_sum.hpp"

namespace resolvent::fd {
namespace {

constexpr std::size_t kBlockAddends = 8;

// A view of the Cache term. Its arguments are a row of statistics for the whole sum, a row for each
// block, and a binary max-heap whose leaves are the largest width (high - low) in each block.
class SumCache {
 public:
  // Each statistic is additive over blocks. A per-side statistic has two cells: low, then high.
  enum Statistic : std::uint8_t {
    kConstant = 0,  // the sum of the bound addends
    kUnboundCount = 1,
    kFiniteSum = 2,         // per side: the sum of the finite bounds of the unbound addends
    kInfiniteCount = 4,     // per side: the number of infinite bounds
    kInfiniteIndexSum = 6,  // per side: the sum of the block indexes of the infinite bounds
    kRowSize = 8,
  };

  static std::size_t count_blocks(Propagator sum) {
    return (count_addends(sum) + kBlockAddends - 1) / kBlockAddends;
  }
  static Cell make_term(Heap& heap, Propagator sum) {
    const std::size_t arity = kRowSize + (kRowSize + 2) * count_blocks(sum);
    const Cell term = heap.make_skeleton(functor("s"_atom, arity));
    std::fill_n(&heap[Heap::args_of(term)], arity, small_int(0));
    return term;
  }

  SumCache(Store& store, Propagator sum, Cell term)
      : store_(store),
        heap_(store.heap()),
        sum_(sum),
        block_count_(count_blocks(sum)),
        totals_(Heap::args_of(term)),
        widths_(get_row(block_count_)) {}

  Bound get_total(std::size_t statistic) const { return get_cell(totals_ + statistic); }
  Bound get_constant() const { return get_sum_constant(heap_, sum_) + get_total(kConstant); }
  // The bounds of the whole sum.
  Range get_range() const {
    return compute_range([&](std::size_t statistic) { return get_total(statistic); });
  }
  // The bounds of the sum without the addends of `block`.
  Range get_range_without(std::size_t block) const {
    return compute_range([&](std::size_t statistic) {
      return get_total(statistic) - get_cell(get_row(block) + statistic);
    });
  }

  // Adds the addends of `block` to `result`.
  void read_block(std::size_t block, Sum& result) const {
    heap_.spend(kBlockAddends);
    const std::size_t first = block * kBlockAddends;
    read_addends(store_, sum_, first, std::min(first + kBlockAddends, count_addends(sum_)), result);
  }

  void refresh_block(std::size_t block) const {
    Sum block_sum(heap_);
    read_block(block, block_sum);
    std::array<Cell, kRowSize> row;
    row.fill(small_int(0));
    const auto add = [&](std::size_t statistic, Bound amount) {
      row[statistic] = (Bound(heap_, row[statistic]) + amount).cell();
    };
    const auto add_bound = [&](std::size_t side, Bound bound) {
      if (bound.is_finite()) return add(kFiniteSum + side, bound);
      add(kInfiniteCount + side, store_.number(1));
      add(kInfiniteIndexSum + side, store_.number(static_cast<std::int64_t>(block)));
    };
    row[kConstant] = block_sum.constant.cell();
    row[kUnboundCount] = small_int(static_cast<std::int64_t>(block_sum.addends.size()));
    Bound width = store_.number(0);
    for (const Addend& addend : block_sum.addends) {
      const Range range = get_addend_range(store_, addend);
      add_bound(0, range.low);
      add_bound(1, range.high);
      width = std::max(width, range.high - range.low);
    }
    for (std::size_t statistic = 0; statistic < kRowSize; ++statistic) {
      set_statistic(block, statistic, {heap_, row[statistic]});
    }
    set_width(block, width);
  }

  // The blocks that have an addend wider than `width`.
  AccountedVector<std::size_t> find_wider_blocks(Bound width) const {
    AccountedVector<std::size_t> blocks(heap_);
    collect_wider_blocks(1, width, blocks);
    return blocks;
  }

 private:
  Bound get_cell(std::size_t index) const { return {heap_, heap_[index]}; }
  std::size_t get_row(std::size_t block) const { return totals_ + kRowSize * (1 + block); }

  template <typename GetStatistic>
  Range compute_range(GetStatistic get_statistic) const {
    const Bound constant = get_sum_constant(heap_, sum_) + get_statistic(kConstant);
    const auto compute_bound = [&](std::size_t side, Cell infinity) {
      return get_statistic(kInfiniteCount + side) == 0 ? constant + get_statistic(kFiniteSum + side)
                                                       : Bound(heap_, infinity);
    };
    return {compute_bound(0, Bound::kInf), compute_bound(1, Bound::kSup)};
  }

  void set_statistic(std::size_t block, std::size_t statistic, Bound value) const {
    const Bound old = get_cell(get_row(block) + statistic);
    if (value == old) return;
    heap_.assign(get_row(block) + statistic, value.cell());
    heap_.assign(totals_ + statistic, (get_total(statistic) + (value - old)).cell());
  }

  // Node 1 is the root, node n has the children 2n and 2n + 1, and the leaves start at
  // block_count_.
  void set_width(std::size_t block, Bound width) const {
    for (std::size_t node = block_count_ + block; get_cell(widths_ + node) != width; node /= 2) {
      heap_.assign(widths_ + node, width.cell());
      if (node == 1) break;
      width = std::max(width, get_cell(widths_ + (node ^ 1)));
    }
  }

  void collect_wider_blocks(std::size_t node, Bound width,
                            AccountedVector<std::size_t>& blocks) const {
    if (get_cell(widths_ + node) <= width) return;
    if (node >= block_count_) return blocks.push(node - block_count_);
    collect_wider_blocks(2 * node, width, blocks);
    collect_wider_blocks(2 * node + 1, width, blocks);
  }

  Store& store_;
  Heap& heap_;
  Propagator sum_;
  std::size_t block_count_;
  // Heap indexes.
  std::size_t totals_;
  std::size_t widths_;
};

// Replaces `sum` with a constraint on its few unbound variables, which may propagate more.
bool repost_unbound_addends(Store& store, Propagator sum, const SumCache& cache) {
  Comparison comparison{get_relation(sum), Sum(store.heap())};
  for (const std::size_t block : cache.find_wider_blocks(store.number(0))) {
    cache.refresh_block(block);
    cache.read_block(block, comparison.sum);
  }
  comparison.sum.constant = cache.get_constant();
  sum.mark_entailed();
  if (sum.kind() == Kind::Linear) return post_comparison(store, comparison);
  post_reified_comparison(store, comparison, get_truth(sum));
  return true;
}

// An addend can be narrowed if it is wider than the distance from a bound of the sum to zero, or if
// it alone makes that bound infinite.
bool narrow_blocks(Store& store, Relation relation, const SumCache& cache) {
  const bool is_equation = relation == Relation::Equal;
  const Range range = cache.get_range();
  AccountedVector<std::size_t> blocks =
      cache.find_wider_blocks(is_equation ? std::min(-range.low, range.high) : -range.low);
  for (std::size_t side = 0; side < (is_equation ? 2U : 1U); ++side) {
    if (cache.get_total(SumCache::kInfiniteCount + side) == 1) {
      blocks.push(cache.get_total(SumCache::kInfiniteIndexSum + side).small());
    }
  }
  for (const std::size_t block : blocks) {
    Sum block_sum(store.heap());
    cache.read_block(block, block_sum);
    const Range others = cache.get_range_without(block);
    const Range offset{others.low + block_sum.constant, others.high + block_sum.constant};
    if (narrow_addends(store, relation, block_sum.addends, offset) == Narrowing::Failed)
      return false;
    cache.refresh_block(block);
  }
  return true;
}

}  // namespace

void watch_long_sum(Store& store, Cell sum, Event event) {
  Heap& heap = store.heap();
  const Propagator view(heap, sum);
  const Cell term = SumCache::make_term(heap, view);
  const SumCache cache(store, view, term);
  for (std::size_t block = 0; block < SumCache::count_blocks(view); ++block) {
    cache.refresh_block(block);
    const Cell watcher = store.make_propagator(
        Kind::SumBlock, std::array{sum, term, small_int(static_cast<std::int64_t>(block))});
    Sum block_sum(heap);
    cache.read_block(block, block_sum);
    for (const Addend& addend : block_sum.addends) store.add_watcher(addend.var, event, watcher);
    if (block == 0) store.schedule(watcher);
  }
  store.add_watcher(get_truth(view), event, sum);
}

bool propagate_sum_block(Store& store, Propagator self) {
  const Propagator sum(store.heap(), self[0]);
  if (sum.status() != Propagator::kAlive) return self.mark_entailed();
  const SumCache cache(store, sum, self[1]);
  cache.refresh_block(small_int_value(self[2]));
  if (cache.get_total(SumCache::kUnboundCount) <= 2) {
    return repost_unbound_addends(store, sum, cache);
  }
  const Relation relation = get_relation(sum);
  if (const std::optional<bool> truth = decide_relation(relation, cache.get_range())) {
    return sum.mark_entailed() && store.fix(get_truth(sum), store.number(*truth ? 1 : 0));
  }
  return sum.kind() == Kind::ReifiedLinear || relation == Relation::Unequal ||
         narrow_blocks(store, relation, cache);
}

}  // namespace resolvent::fd
