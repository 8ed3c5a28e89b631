// Calls of every predicate and function in docs/predicates.md, with one argument that is awkward.
#pragma once

#include <string>
#include <vector>

namespace resolvent {

struct AwkwardCall {
  std::string section;
  // The awkward term is the variable _T. The other arguments are plausible, so that the call gets
  // past its checks.
  std::string goal;
};

std::vector<AwkwardCall> awkward_calls();

}  // namespace resolvent
