// The states of resolution, and the transitions between them. See docs/api.md.
#pragma once

#include <cstdint>
#include <string_view>

namespace resolvent {

enum class State : std::uint8_t {
  Init,
  GoalSelection,
  PrimitiveSelection,
  PrimitiveExecution,
  RuleSelection,
  RuleExecution,
  Backtracking,
  Exception,
  End,
  Halt,
};

// The enumerator's name.
std::string_view state_name(State state);

bool is_edge(State from, State to);

}  // namespace resolvent
