#include "engine/library/clpfd/variable.hpp"

namespace resolvent::fd {
namespace {

// The number of bits in a non-negative small integer.
constexpr std::uint64_t kWordBits = Variable::kWindow;
constexpr std::uint64_t kFullWord = (std::uint64_t{1} << kWordBits) - 1;
constexpr std::int64_t kMaxBits = 64 * kWordBits;

bool fits_in_bitset(Range hull) {
  return hull.low.is_small() && hull.high.is_small() &&
         hull.high.small() - hull.low.small() < kMaxBits;
}

// A view of b(Base, Word, ...).
class BitsetView {
 public:
  BitsetView(Heap& heap, Cell term)
      : heap_(heap), first_(Heap::args_of(term) + 1), base_(small_int_value(heap[first_ - 1])) {}

  std::size_t get_word_index(std::int64_t value) const {
    return first_ + offset(value) / kWordBits;
  }
  std::uint64_t shift(std::int64_t value) const { return offset(value) % kWordBits; }
  std::uint64_t word(std::int64_t value) const {
    return small_int_value(heap_[get_word_index(value)]);
  }
  // Returns the lowest value stored in the same word as `value`.
  std::int64_t start(std::int64_t value) const {
    return value - static_cast<std::int64_t>(shift(value));
  }

  // Calls visit(value of bit 0, mask) for each word that `range` overlaps.
  template <typename Visit>
  void for_each_word(Range range, Visit visit) const {
    const std::int64_t high = range.high.small();
    std::uint64_t mask = kFullWord & (kFullWord << shift(range.low.small()));
    for (std::int64_t current = start(range.low.small()); current <= high; current += kWordBits) {
      if (high - current < static_cast<std::int64_t>(kWordBits)) {
        mask &= kFullWord >> (kWordBits - 1 - (high - current));
      }
      visit(current, std::exchange(mask, kFullWord));
    }
  }

 private:
  std::uint64_t offset(std::int64_t value) const { return value - base_; }

  Heap& heap_;
  std::size_t first_;
  std::int64_t base_;
};

Cell make_word_cell(std::uint64_t word) { return small_int(static_cast<std::int64_t>(word)); }

Cell make_tree_members(const HoleTree& holes, Heap& heap) {
  return heap.make("t"_atom, {holes.get_root(), heap.make("l"_atom, {kNil})});
}

}  // namespace

Cell Variable::make_state(Heap& heap) {
  return heap.make("v"_atom, {Bound::kInf, Bound::kSup, kNil, kNil, kNil, kNil});
}

HoleTree Variable::get_holes() const {
  if (!may_have_holes()) return {heap_, kNil};
  if (heap_.name_of(members()) == "r"_atom) [[unlikely]] {
    Domain ranges(heap_);
    for (std::size_t i = 0; i < heap_.arity_of(members()); i += 2) {
      ranges.add({{heap_, heap_.arg(members(), i)}, {heap_, heap_.arg(members(), i + 1)}});
    }
    heap_.assign(args_index_ + kMembers, make_tree_members(HoleTree::from_domain(ranges), heap_));
  }
  return {heap_, heap_[Heap::args_of(members())]};
}

Cell Variable::get_hole_log() const {
  return heap_.has_functor(members(), functor("t"_atom, 2)) ? heap_.arg(members(), 1) : kNil;
}

std::optional<Domain> Variable::find_holes_since(Cell earlier_log) const {
  if (earlier_log == kNil) return std::nullopt;
  Domain holes(heap_);
  for (Cell log = get_hole_log(); log != earlier_log; log = heap_.arg(log, 2)) {
    if (!heap_.has_functor(log, functor("l"_atom, 3))) return std::nullopt;
    heap_.spend(1);
    holes.add({{heap_, heap_.arg(log, 0)}, {heap_, heap_.arg(log, 1)}});
  }
  holes.normalize();
  return holes;
}

Bound Variable::next_member(Bound from) const {
  if (!may_have_holes()) return from;
  if (!has_bits()) {
    const std::optional<Range> hole = get_holes().find_hole(from);
    return hole ? hole->high + 1 : from;
  }
  const BitsetView bits(heap_, members());
  for (std::int64_t current = from.small();;
       current = bits.start(current) + std::int64_t{kWordBits}) {
    const std::uint64_t remaining_bits = bits.word(current) >> bits.shift(current);
    if (remaining_bits != 0) return from.with(current + std::countr_zero(remaining_bits));
  }
}

Bound Variable::previous_member(Bound from) const {
  if (!may_have_holes()) return from;
  if (!has_bits()) {
    const std::optional<Range> hole = get_holes().find_hole(from);
    return hole ? hole->low - 1 : from;
  }
  const BitsetView bits(heap_, members());
  for (std::int64_t current = from.small();; current = bits.start(current) - 1) {
    const std::uint64_t remaining_bits = bits.word(current) << (63 - bits.shift(current));
    if (remaining_bits != 0) return from.with(current - std::countl_zero(remaining_bits));
  }
}

Bound Variable::size() const {
  const Range hull = range();
  if (!may_have_holes() || !hull.is_finite()) return hull.count_values();
  if (has_bits()) {
    const BitsetView bits(heap_, members());
    std::int64_t count = 0;
    bits.for_each_word(hull, [&](std::int64_t current, std::uint64_t mask) {
      count += std::popcount(bits.word(current) & mask);
    });
    return {heap_, count};
  }
  const HoleTree holes = get_holes();
  return hull.count_values() - holes.count_values_below(hull.high) +
         holes.count_values_below(hull.low);
}

Domain Variable::domain() const {
  const Range hull = range();
  Domain result(heap_);
  if (!may_have_holes()) {
    result.add(hull);
  } else if (has_bits()) {
    const BitsetView bits(heap_, members());
    bits.for_each_word(hull, [&](std::int64_t current, std::uint64_t mask) {
      for (std::uint64_t word = bits.word(current) & mask; word != 0;) {
        const int first = std::countr_zero(word);
        const int end = first + std::countr_one(word >> first);
        result.add({{heap_, current + first}, {heap_, current + end - 1}});
        word = word >> end << end;
      }
    });
  } else {
    result = get_holes().subtract_from(hull);
  }
  heap_.spend(result.range_count());
  return result;
}

bool Variable::has_windows() const {
  return may_have_holes() ? has_bits() : fits_in_bitset(range());
}

std::uint64_t Variable::window(std::int64_t first) const {
  const Range hull = range();
  const std::int64_t low = std::max(first, hull.low.small());
  const std::int64_t high = std::min(first + kWindow - 1, hull.high.small());
  if (low > high) return 0;
  std::uint64_t word = kFullWord;
  if (may_have_holes()) {
    const BitsetView bits(heap_, members());
    word = bits.word(low) >> bits.shift(low);
    if (bits.start(high) > low) word |= bits.word(high) << (kWordBits - bits.shift(low));
  }
  return (word & kFullWord >> (kWindow - 1 - (high - low))) << (low - first);
}

void Variable::set_range(Range range) const {
  if (heap_[args_index_ + kLow] != range.low.cell())
    heap_.assign(args_index_ + kLow, range.low.cell());
  if (heap_[args_index_ + kHigh] != range.high.cell())
    heap_.assign(args_index_ + kHigh, range.high.cell());
}

bool Variable::remove_value(Bound value) const {
  if (!may_have_holes() || !has_bits()) {
    if (!fits_in_bitset(range()) || has_many_holes(1)) return add_hole({value, value});
    heap_.assign(args_index_ + kMembers, make_members(domain(), range()));
  }
  const BitsetView bits(heap_, members());
  const std::uint64_t word = bits.word(value.small());
  const std::uint64_t bit = std::uint64_t{1} << bits.shift(value.small());
  if ((word & bit) == 0) return false;
  heap_.assign(bits.get_word_index(value.small()), make_word_cell(word & ~bit));
  return true;
}

bool Variable::has_many_holes(std::size_t count) const {
  // A tree of height h has at most 2^h holes.
  constexpr int kLog2HolesPerCall = 4;
  return may_have_holes() && !has_bits() &&
         get_holes().get_height() > std::bit_width(count) + kLog2HolesPerCall;
}

bool Variable::add_hole(Range hole) const {
  HoleTree holes = get_holes();
  if (!holes.add_hole(hole)) return false;
  if (!may_have_holes()) {
    heap_.assign(args_index_ + kMembers, make_tree_members(holes, heap_));
    return true;
  }
  const std::size_t root = Heap::args_of(members());
  if (holes.get_root() != heap_[root]) heap_.assign(root, holes.get_root());
  heap_.assign(root + 1,
               heap_.make("l"_atom, {hole.low.cell(), hole.high.cell(), heap_[root + 1]}));
  return true;
}

void Variable::set_domain(const Domain& domain) const {
  set_range(domain.hull());
  const Cell replacement = domain.range_count() == 1 ? kNil : make_members(domain, domain.hull());
  if (replacement != members()) heap_.assign(args_index_ + kMembers, replacement);
}

Cell Variable::make_members(const Domain& domain, Range hull) const {
  if (!fits_in_bitset(hull)) return make_tree_members(HoleTree::from_domain(domain), heap_);
  WorkStack args(heap_);
  args.push(hull.low.cell());
  for (std::int64_t current = hull.low.small(); current <= hull.high.small();
       current += kWordBits) {
    args.push(small_int(0));
  }
  const Cell term = heap_.make("b"_atom, args.cells());
  const BitsetView bits(heap_, term);
  for (const Range& subrange : domain) {
    bits.for_each_word(subrange, [&](std::int64_t current, std::uint64_t mask) {
      heap_[bits.get_word_index(current)] = make_word_cell(bits.word(current) | mask);
    });
  }
  return term;
}

}  // namespace resolvent::fd
