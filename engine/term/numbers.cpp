#include "engine/term/numbers.hpp"

#include <cmath>

namespace resolvent {
namespace {

std::partial_ordering compare_integer_to_float(const Heap& heap, Cell integer, double real) {
  if (std::isnan(real)) return std::partial_ordering::unordered;
  return mpz_cmp_d(IntegerView(heap, integer).get(), real) <=> 0;
}

}  // namespace

IntegerView::IntegerView(const Heap& heap, Cell integer) {
  if (is_small_int(integer)) {
    const std::int64_t value = small_int_value(integer);
    small_ = std::abs(value);
    mpz_roinit_n(&value_, &small_, value < 0 ? -1 : 1);
    return;
  }
  const std::string_view bytes = heap.box_text(integer);
  const auto limb_count = static_cast<mp_size_t>(bytes.size() / sizeof(mp_limb_t));
  mpz_roinit_n(&value_, reinterpret_cast<const mp_limb_t*>(bytes.data()),
               heap.is_boxed(integer, BoxKind::NegativeInteger) ? -limb_count : limb_count);
}

Cell make_integer(Heap& heap, mpz_srcptr value) {
  if (mpz_fits_slong_p(value) != 0) return heap.make_integer(mpz_get_si(value));
  return heap.make_box(
      mpz_sgn(value) < 0 ? BoxKind::NegativeInteger : BoxKind::PositiveInteger,
      {reinterpret_cast<const char*>(mpz_limbs_read(value)), mpz_size(value) * sizeof(mp_limb_t)});
}

std::optional<std::int64_t> to_int64(const Heap& heap, Cell integer) {
  if (is_small_int(integer)) return small_int_value(integer);
  const IntegerView view(heap, integer);
  if (mpz_fits_slong_p(view.get()) == 0) return std::nullopt;
  return mpz_get_si(view.get());
}

std::partial_ordering compare_numbers(const Heap& heap, Cell left, Cell right) {
  if (is_small_int(left) && is_small_int(right)) {
    return small_int_value(left) <=> small_int_value(right);
  }
  if (heap.is_float(left)) {
    if (heap.is_float(right)) return heap.float_value(left) <=> heap.float_value(right);
    return 0 <=> compare_integer_to_float(heap, right, heap.float_value(left));
  }
  if (heap.is_float(right)) return compare_integer_to_float(heap, left, heap.float_value(right));
  return mpz_cmp(IntegerView(heap, left).get(), IntegerView(heap, right).get()) <=> 0;
}

}  // namespace resolvent
