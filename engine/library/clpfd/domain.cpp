#include "engine/library/clpfd/domain.hpp"

#include "engine/term/errors.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent::fd {

void TraversalGuard::check_acyclic() const {
  if (!is_acyclic(heap_, term_)) throw domain_error(heap_, domain_name_, term_);
}

Domain Domain::read(Heap& heap, Cell term) {
  const auto read_bound = [&](Cell end, std::string_view name, Cell infinity) {
    if (heap.is_integer(end)) return Bound(heap, end);
    if (is_var(end)) throw instantiation_error(heap);
    if (is_atom(end) && heap.atom_text(end) == name) return Bound(heap, infinity);
    throw domain_error(heap, "clpfd_domain", term);
  };
  Domain result(heap);
  TraversalGuard guard(heap, term, "clpfd_domain");
  WorkStack pending(heap);
  for (pending.push(term); !pending.empty(); guard.step()) {
    const Cell subterm = pending.pop();
    if (heap.has_functor(subterm, functor("\\/"_atom, 2))) {
      pending.push(heap.arg(subterm, 1));
      pending.push(heap.arg(subterm, 0));
    } else if (is_struct(subterm) && heap.arity_of(subterm) == 2 &&
               heap.atom_text(heap.functor_of(subterm)) == "..") {
      result.add({read_bound(heap.arg(subterm, 0), "inf", Bound::kInf),
                  read_bound(heap.arg(subterm, 1), "sup", Bound::kSup)});
    } else if (heap.is_integer(subterm)) {
      result.add({{heap, subterm}, {heap, subterm}});
    } else {
      throw is_var(subterm) ? instantiation_error(heap) : domain_error(heap, "clpfd_domain", term);
    }
  }
  result.normalize();
  return result;
}

Cell Domain::term() const {
  Heap& heap = ranges_.heap();
  const Cell dots = heap.atom("..");
  if (empty()) return heap.make(dots, {small_int(1), small_int(0)});
  Cell result = kNoCell;
  for (const Range& range : ranges_) {
    const Cell subterm = range.is_singleton() && ranges_.size() > 1
                             ? range.low.cell()
                             : heap.make(dots, {range.low.term(), range.high.term()});
    result = result == kNoCell ? subterm : heap.make("\\/"_atom, {result, subterm});
  }
  return result;
}

void Domain::add(Range range) {
  if (range.empty()) return;
  if (!empty()) {
    Range& last = ranges_.back();
    if (range.low < last.low) {
      is_normalized_ = false;
    } else if (range.low <= last.high + 1) {
      last.high = std::max(last.high, range.high);
      return;
    }
  }
  ranges_.push(range);
}

void Domain::add(const Domain& other) {
  for (const Range& range : other) add(range);
}

void Domain::normalize() {
  if (is_normalized_) return;
  ranges_.sort([](Range a, Range b) { return a.low < b.low; });
  Domain merged(ranges_.heap());
  merged.add(*this);
  *this = std::move(merged);
}

Domain Domain::operator&(const Domain& other) const {
  Domain result(ranges_.heap());
  for (auto a = begin(), b = other.begin(); a != end() && b != other.end();) {
    if (const Range common = *a & *b; !common.empty()) result.ranges_.push(common);
    ++(a->high < b->high ? a : b);
  }
  return result;
}

Domain Domain::complement() const {
  Domain result(ranges_.heap());
  Range gap = Range::all(ranges_.heap());
  for (const Range& range : ranges_) {
    if (range.low.is_finite()) result.add({gap.low, range.low - 1});
    gap.low = range.high + 1;
  }
  if (gap.low.cell() != Bound::kSup) result.add(gap);
  return result;
}

Domain Domain::transform(bool negate, Bound offset) const {
  Domain result(ranges_.heap());
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    const Range range = negate ? -ranges_[ranges_.size() - 1 - i] : ranges_[i];
    result.ranges_.push({range.low + offset, range.high + offset});
  }
  return result;
}

}  // namespace resolvent::fd
