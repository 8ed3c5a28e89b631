// The edges of the state machine, written apart from the engine's own table in order to check it.
#pragma once

#include <algorithm>
#include <map>
#include <string_view>
#include <vector>

namespace resolvent {

inline bool is_documented_edge(std::string_view from, std::string_view to) {
  static const std::map<std::string_view, std::vector<std::string_view>> kEdges{
      {"", {"Init"}},
      {"Init", {"GoalSelection"}},
      {"GoalSelection", {"End", "GoalSelection", "PrimitiveSelection"}},
      {"PrimitiveSelection", {"PrimitiveExecution", "RuleSelection", "Exception"}},
      {"PrimitiveExecution", {"GoalSelection", "Backtracking", "Exception", "End"}},
      {"RuleSelection", {"RuleExecution", "GoalSelection", "Backtracking", "Exception"}},
      {"RuleExecution", {"GoalSelection", "Backtracking", "Exception"}},
      {"Backtracking", {"PrimitiveExecution", "RuleExecution", "GoalSelection", "End"}},
      {"Exception", {"Exception", "GoalSelection"}},
      {"End", {"Backtracking"}},
      {"Halt", {}},
  };
  if (to == "Halt") return !from.empty() && from != "End" && from != "Halt";
  return std::ranges::contains(kEdges.at(from), to);
}

}  // namespace resolvent
