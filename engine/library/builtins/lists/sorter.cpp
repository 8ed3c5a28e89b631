#include "engine/library/builtins/lists/sorter.hpp"

#include <numeric>

#include "engine/library/builtins/lists/list_builder.hpp"
#include "engine/term/deadline_guards.hpp"

namespace resolvent {
namespace {

// A prefix has the term's Kind, in standard order, above 61 bits that order terms of that kind.
enum class Kind : std::uint8_t { Variable, Number, String, Atom, Compound };
constexpr int kKindShift = 61;

std::uint64_t make_prefix(Kind kind, std::uint64_t payload) {
  return static_cast<std::uint64_t>(kind) << kKindShift | payload;
}

std::uint64_t pack_leading_bytes(std::string_view text) {
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < sizeof word; ++i) {
    word = word << 8 | (i < text.size() ? static_cast<unsigned char>(text[i]) : 0);
  }
  return word >> (64 - kKindShift);
}

// Numbers of mixed types need the general comparison.
std::uint64_t compute_prefix(const Heap& heap, Cell term, bool only_small_ints) {
  if (is_small_int(term) && only_small_ints)
    return make_prefix(Kind::Number, small_int_value(term) - kMinSmallInt);
  if (is_atom(term)) return make_prefix(Kind::Atom, pack_leading_bytes(heap.atom_text(term)));
  if (is_compound(term)) return make_prefix(Kind::Compound, 0);
  if (is_var(term)) return make_prefix(Kind::Variable, bits(term));
  if (heap.is_string(term))
    return make_prefix(Kind::String, pack_leading_bytes(heap.box_text(term)));
  return make_prefix(Kind::Number, 0);
}

}  // namespace

template <typename Visit>
void Sorter::for_each_entry(Visit visit) {
  in_steps(heap_, entries_.size(), [&](std::size_t from, std::size_t to) {
    for (Entry& entry : std::span(entries_).subspan(from, to - from)) visit(entry);
  });
}

template <typename Test>
bool Sorter::test_all_prefixes(Test test) {
  bool all_pass = true;
  in_steps(heap_, entries_.size(), [&](std::size_t from, std::size_t to) {
    all_pass =
        all_pass && std::all_of(entries_.begin() + from, entries_.begin() + to,
                                [&](const Entry& entry) { return test(Cell{entry.prefix}); });
  });
  return all_pass;
}

void Sorter::set_prefixes() {
  // If all keys have the same functor, as pairs do, the prefix comes from their first argument.
  constexpr int kMaxDepth = 4;
  const auto get_subterm = [](const Entry& entry) { return Cell{entry.prefix}; };
  for_each_entry([](Entry& entry) { entry.prefix = bits(entry.key); });
  for (int depth = 0; depth < kMaxDepth && is_compound(get_subterm(entries_[0])); ++depth) {
    const Cell functor = heap_.functor_of(get_subterm(entries_[0]));
    if (!test_all_prefixes([&](Cell term) { return heap_.has_functor(term, functor); })) break;
    for_each_entry([&](Entry& entry) { entry.prefix = bits(heap_.arg(get_subterm(entry), 0)); });
  }
  const bool only_small_ints =
      test_all_prefixes([&](Cell term) { return is_small_int(term) || !heap_.is_number(term); });
  for_each_entry([&](Entry& entry) {
    entry.prefix = compute_prefix(heap_, get_subterm(entry), only_small_ints);
  });
}

void Sorter::sort_by_prefix() {
  constexpr std::size_t kMaxInsertionSortSize = 48;
  constexpr int kDigitBits = 8;
  constexpr std::uint64_t kDigitMask = (1 << kDigitBits) - 1;
  if (entries_.size() <= kMaxInsertionSortSize) {
    for (std::size_t i = 1; i < entries_.size(); ++i) {
      const Entry entry = entries_[i];
      std::size_t index = i;
      for (; index > 0 && entries_[index - 1].prefix > entry.prefix; --index)
        entries_[index] = entries_[index - 1];
      entries_[index] = entry;
    }
    return;
  }
  if (std::ranges::is_sorted(entries_, {}, &Entry::prefix)) return;
  // Radix sort on prefix - min_prefix, skipping the digits that are equal in all entries.
  const std::uint64_t min_prefix = std::ranges::min(entries_, {}, &Entry::prefix).prefix;
  std::uint64_t differing_bits = 0;
  for (const Entry& entry : entries_) differing_bits |= entry.prefix - min_prefix;
  Buffer<Entry> sorted(heap_.account());
  sorted.resize(entries_.size());
  while (differing_bits != 0) {
    const int shift = std::countr_zero(differing_bits);
    differing_bits &= ~(kDigitMask << shift);
    const auto get_digit = [=](const Entry& entry) {
      return (entry.prefix - min_prefix) >> shift & kDigitMask;
    };
    std::array<std::size_t, kDigitMask + 1> bucket_offsets{};
    for_each_entry([&](const Entry& entry) { ++bucket_offsets[get_digit(entry)]; });
    std::exclusive_scan(bucket_offsets.begin(), bucket_offsets.end(), bucket_offsets.begin(),
                        std::size_t{0});
    for_each_entry([&, to = sorted.data()](const Entry& entry) {
      to[bucket_offsets[get_digit(entry)]++] = entry;
    });
    std::swap(entries_, sorted);
  }
}

void Sorter::sort_ties(Direction direction) {
  const auto is_less = [&](const Entry& left, const Entry& right) {
    heap_.spend(1);
    if (left.key == right.key) return false;
    const int order = compare_terms(heap_, left.key, right.key, order_);
    return direction == Direction::Ascending ? order < 0 : order > 0;
  };
  for (Entry* first = entries_.begin(); first != entries_.end();) {
    Entry* last = std::find_if(first, entries_.end(),
                               [&](const Entry& entry) { return entry.prefix != first->prefix; });
    if (!std::is_sorted(first, last, is_less)) {
      heap_.account().require((last - first) * sizeof(Entry));
      std::stable_sort(first, last, is_less);
    }
    first = last;
  }
}

void Sorter::sort(Direction direction) {
  if (entries_.size() < 2) return;
  afford_cells(heap_, entries_.size() * sizeof(Entry) / kCellBytes);
  set_prefixes();
  if (direction == Direction::Descending) {
    for (Entry& entry : entries_) entry.prefix = ~entry.prefix;
  }
  sort_by_prefix();
  sort_ties(direction);
}

void Sorter::remove_duplicates() {
  const auto is_duplicate = [this](const Entry& left, const Entry& right) {
    return has_same_key(left, right);
  };
  entries_.truncate(std::unique(entries_.begin(), entries_.end(), is_duplicate) - entries_.begin());
}

Cell Sorter::make_item_list(std::span<const Entry> entries) const {
  return build_list(heap_, entries.size(), [&](std::size_t i) { return entries[i].item; });
}

}  // namespace resolvent
