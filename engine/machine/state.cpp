#include "engine/machine/state.hpp"

#include <array>

namespace resolvent {
namespace {

using enum State;

template <typename... States>
constexpr unsigned make_state_mask(States... states) {
  return (0U | ... | (1U << static_cast<unsigned>(states)));
}

struct StateInfo {
  std::string_view name;
  unsigned successors;
};

// In the order of State.
constexpr auto kStateInfos = std::to_array<StateInfo>({
    {"Init", make_state_mask(GoalSelection, Halt)},
    {"GoalSelection", make_state_mask(End, GoalSelection, PrimitiveSelection, Halt)},
    {"PrimitiveSelection", make_state_mask(PrimitiveExecution, RuleSelection, Exception, Halt)},
    {"PrimitiveExecution", make_state_mask(GoalSelection, Backtracking, Exception, End, Halt)},
    {"RuleSelection", make_state_mask(RuleExecution, GoalSelection, Backtracking, Exception, Halt)},
    {"RuleExecution", make_state_mask(GoalSelection, Backtracking, Exception, Halt)},
    {"Backtracking", make_state_mask(PrimitiveExecution, RuleExecution, GoalSelection, End, Halt)},
    {"Exception", make_state_mask(Exception, GoalSelection, Halt)},
    {"End", make_state_mask(Backtracking)},
    {"Halt", make_state_mask()},
});

}  // namespace

std::string_view state_name(State state) {
  return kStateInfos.at(static_cast<std::size_t>(state)).name;
}

bool is_edge(State from, State to) {
  return (kStateInfos.at(static_cast<std::size_t>(from)).successors & make_state_mask(to)) != 0;
}

}  // namespace resolvent
