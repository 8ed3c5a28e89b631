// The fields of a request, and the operations that accept each field.
#pragma once

#include <array>
#include <string_view>

#include "protocol/request.hpp"

namespace resolvent::protocol {

enum class Field : std::uint8_t {
  Theory,
  Goal,
  Limit,
  Bindings,
  Facts,
  Files,
  Flags,
  Input,
  TimeoutMs,
  OnTimeout,
  MemoryMb,
  Keep,
  Terms,
  Engine,
  Ordered,
  OnError,
  Effects,
  Trace,
  Explain,
  Use,
  MinVersion,
  Version,
  ReplaceFacts,
  Create,
  Add,
  Remove,
  // The remaining fields are for sessions only.
  Id,
  Op,
  Cursor,
  Target,
  Name,
  Arity,
  Call,
  Solutions,
  Error,
  Steps,
};

template <typename... Enum>
constexpr std::uint64_t make_mask(Enum... members) {
  return ((std::uint64_t{1} << static_cast<unsigned>(members)) | ...);
}

struct FieldInfo {
  std::string_view name;
  std::uint32_t ops;
  bool required = false;
};

inline constexpr std::uint32_t kAllOps = ~std::uint32_t{0};
inline constexpr std::uint32_t kLoadingOps = make_mask(Op::Solve, Op::Consult);
inline constexpr std::uint32_t kPagingOps = make_mask(Op::Solve, Op::Next);

// Writes to a stored theory have no op, so their fields are listed separately.
inline constexpr std::uint64_t kTheoryFields =
    make_mask(Field::Theory, Field::Files, Field::Facts, Field::Flags, Field::TimeoutMs,
              Field::MemoryMb, Field::ReplaceFacts);
inline constexpr std::uint64_t kFactsFields = make_mask(Field::Add, Field::Remove, Field::Create);

// Indexed by Field.
inline constexpr auto kFields = std::to_array<FieldInfo>({
    {"theory", kLoadingOps},
    {"goal", make_mask(Op::Solve)},
    {"limit", kPagingOps},
    {"bindings", make_mask(Op::Solve)},
    {"facts", kLoadingOps},
    {"files", kLoadingOps},
    {"flags", kLoadingOps},
    {"input", kLoadingOps},
    {"timeout_ms", kLoadingOps | kPagingOps | make_mask(Op::Step)},
    {"on_timeout", kPagingOps},
    {"memory_mb", kLoadingOps},
    {"keep", make_mask(Op::Solve)},
    {"terms", make_mask(Op::Solve)},
    {"engine", make_mask(Op::Solve)},
    {"ordered", make_mask(Op::Solve)},
    {"on_error", make_mask(Op::Solve)},
    {"effects", make_mask(Op::Solve)},
    {"trace", make_mask(Op::Solve)},
    {"explain", make_mask(Op::Solve)},
    {"use", kLoadingOps},
    {"min_version", kLoadingOps},
    {"version", kLoadingOps},
    {"replace_facts", 0},
    {"create", 0},
    {"add", 0},
    {"remove", 0},
    {"id", kAllOps},
    {"op", kAllOps, true},
    {"cursor", make_mask(Op::Next, Op::Close, Op::Step, Op::Inspect)},
    {"target", make_mask(Op::Cancel)},
    {"name", make_mask(Op::Provide), true},
    {"arity", make_mask(Op::Provide), true},
    {"call", make_mask(Op::Reply), true},
    {"solutions", make_mask(Op::Reply)},
    {"error", make_mask(Op::Reply)},
    {"steps", make_mask(Op::Step)},
});

// Indexed by Op.
inline constexpr auto kOpNames =
    std::to_array<std::string_view>({"solve", "next", "consult", "close", "cancel", "provide",
                                     "reply", "reset", "step", "inspect"});

}  // namespace resolvent::protocol
