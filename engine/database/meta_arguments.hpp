// How a predicate uses its arguments as code. A built-in declares this with meta_predicate/1.
#pragma once

#include <cstddef>
#include <cstdint>

namespace resolvent {

// Each comment gives the specifier in a declaration.
enum class MetaKind : std::uint8_t {
  Data,          // ?
  Closure,       // N: it is called with N more arguments, so 0 is a goal
  VerbatimGoal,  // ^: a goal, perhaps under Var^, that source transformations must not change
  GrammarBody,   // //
  Clause,        // clause: a clause or a head, whose predicate the call may create
  Indicators,    // indicators: the predicates that the call declares
};

struct MetaArgument {
  MetaKind kind = MetaKind::Data;
  // Used only for MetaKind::Closure.
  std::size_t extra_count = 0;
};

// One word, four bits for each argument, so that the built-in image can hold it as constant data.
struct MetaArguments {
  static constexpr std::size_t kMaxCount = 16;
  static constexpr std::size_t kMaxExtraCount = 9;
  static constexpr std::size_t kBitsPerArgument = 4;
  // The code of a closure without extra arguments. Lower codes are values of MetaKind.
  static constexpr std::size_t kGoalCode = (1U << kBitsPerArgument) - 1 - kMaxExtraCount;
  static_assert(kGoalCode > static_cast<std::size_t>(MetaKind::Indicators));

  std::uint64_t codes = 0;

  bool is_empty() const { return codes == 0; }

  // `index` counts from 0.
  MetaArgument get_argument(std::size_t index) const {
    if (index >= kMaxCount) return {};
    const std::size_t code = codes >> (index * kBitsPerArgument) & ((1U << kBitsPerArgument) - 1);
    if (code < kGoalCode) return {static_cast<MetaKind>(code)};
    return {MetaKind::Closure, code - kGoalCode};
  }

  // Once for each `index` below kMaxCount.
  void set_argument(std::size_t index, MetaArgument argument) {
    const std::uint64_t code = argument.kind == MetaKind::Closure
                                   ? kGoalCode + argument.extra_count
                                   : static_cast<std::uint64_t>(argument.kind);
    codes |= code << (index * kBitsPerArgument);
  }

  bool operator==(const MetaArguments&) const = default;
};

}  // namespace resolvent
