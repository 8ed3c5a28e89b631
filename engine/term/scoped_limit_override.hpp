// For the few steps that must not fail, such as undoing a load that ran out of memory.
#pragma once

#include "engine/term/memory.hpp"

namespace resolvent {

// Within its scope, charges to `account` are counted, but neither its limit nor those of its
// ancestors apply. An explicit `limit` only replaces the limit of `account`.
class Overdraft {
 public:
  static constexpr std::size_t kLimit = MemoryAccount::kUnlimited + 1;

  explicit Overdraft(MemoryAccount& account, std::size_t limit = kLimit)
      : account_(account), saved_limit_(account.limit()) {
    account.set_limit(limit);
  }
  Overdraft(const Overdraft&) = delete;
  Overdraft& operator=(const Overdraft&) = delete;
  ~Overdraft() { account_.set_limit(saved_limit_); }

 private:
  MemoryAccount& account_;
  std::size_t saved_limit_;
};

}  // namespace resolvent
