#include "protocol/limits.hpp"

#include <algorithm>

namespace resolvent::protocol {

std::string describe_limit(const Limits& limits, std::size_t Limits::* limit) {
  const LimitOption& option = *std::ranges::find(kLimitOptions, limit, &LimitOption::value);
  return "the limit of " + std::to_string(limits.*limit) + " " + std::string(option.meaning) +
         " (--" + std::string(option.option) + ")";
}

}  // namespace resolvent::protocol
