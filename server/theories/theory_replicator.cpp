#include "server/theories/theory_replicator.hpp"

namespace resolvent::server {
namespace {

// The share of the budget that theories may occupy. It exceeds the share up to which writes are
// accepted, because indexes are built later, and leaves enough for the server to stay ready.
constexpr std::size_t kMaxLoadedPercent = 88;

protocol::Error make_budget_error(const std::string& name) {
  return {protocol::ErrorCode::Overloaded,
          "the theory " + protocol::in_quotes(name) + " is not loaded: stored theories may use " +
              std::to_string(kMaxLoadedPercent) +
              "% of --max-total-memory-mb; delete a theory or raise the limit"};
}

}  // namespace

TheoryReplicator::TheoryReplicator(const TheoryLog& log, const TheoryBuilder& builder,
                                   VersionTable& table, TheoryCompactor& compactor,
                                   KeyedExecutor& theory_executor, BlockingPool& pool,
                                   const MemoryAccount& budget, const ErrorConverter& errors,
                                   const Log& logger)
    : log_(log),
      builder_(builder),
      table_(table),
      compactor_(compactor),
      theory_executor_(theory_executor),
      budget_(budget),
      errors_(errors),
      logger_(logger),
      poller_(pool, 1) {}

void TheoryReplicator::start(Clock::duration poll_interval) {
  // An empty name means that notifications may have been lost.
  listener_ = log_.listen([this](std::string_view name) {
    if (!name.empty()) return schedule_catch_up(std::string(name));
    const std::lock_guard lock(mutex_);
    is_poll_requested_ = true;
    poll_requested_.notify_one();
  });
  poller_.post([this, poll_interval] {
    for (;;) {
      std::unique_lock lock(mutex_);
      poll_requested_.wait_for(lock, poll_interval,
                               [this] { return is_poll_requested_ || is_stopping_; });
      if (is_stopping_) return;
      is_poll_requested_ = false;
      lock.unlock();
      std::ignore = errors_.try_call([this] { poll(); });
    }
  });
}

void TheoryReplicator::stop() {
  listener_ = {};
  {
    const std::lock_guard lock(mutex_);
    is_stopping_ = true;
  }
  poll_requested_.notify_one();
  poller_.finish();
}

void TheoryReplicator::poll() {
  table_.remove_expired();
  compactor_.schedule_sweep();
  unload_largest_theory();
  for (const std::string& name : find_outdated_names()) schedule_catch_up(name);
}

std::vector<std::string> TheoryReplicator::find_outdated_names() {
  const Clock::time_point start = Clock::now();
  std::vector<std::string> names;
  for (const auto& [name, head] : log_.read_heads()) {
    table_.confirm(name, head.version, start);
    const VersionPtr current = table_.get_current(name);
    if (current ? current->number != head.version : head.root != 0) names.push_back(name);
  }
  return names;
}

// A theory that is not in memory because it failed to load is retried only by a request.
void TheoryReplicator::schedule_catch_up(const std::string& name) {
  const bool is_loaded = table_.get_current(name) != nullptr;
  const std::lock_guard lock(mutex_);
  if ((!is_loaded && failures_.contains(name)) || !queued_names_.insert(name).second) return;
  theory_executor_.post(name, [this, name] {
    {
      const std::lock_guard dequeue_lock(mutex_);
      queued_names_.erase(name);
    }
    std::ignore = errors_.try_call([&] { catch_up(name); });
  });
}

VersionPtr TheoryReplicator::catch_up(const std::string& name, TheoryHead* head) {
  const Clock::time_point start = Clock::now();
  const TheoryHead latest = log_.read_head(name);
  if (head != nullptr) *head = latest;
  const VersionPtr current = table_.get_current(name);
  if (latest.root == 0) {
    table_.remove_current(name);
  } else if (current && current->number == latest.version) {
    table_.confirm(name, latest.version, start);
  } else {
    // The theory in memory was deleted, so it must not be served if its successor fails to load.
    if (current && current->number < latest.first_version) table_.remove_current(name);
    table_.set_current(load_head(name, latest), latest.first_version, start);
    compactor_.schedule_merge(name);
  }
  const std::lock_guard lock(mutex_);
  failures_.erase(name);
  return table_.get_current(name);
}

TheoryVersion TheoryReplicator::load_head(const std::string& name, const TheoryHead& head) {
  // After a failure, requests get the same error for this multiple of the time that it took.
  constexpr int kRetryDelayFactor = 8;
  const Clock::time_point start = Clock::now();
  {
    const std::lock_guard lock(mutex_);
    const auto failure = failures_.find(name);
    if (failure != failures_.end() && failure->second.root == head.root &&
        start < failure->second.retry_at) {
      throw protocol::Error(failure->second.error);
    }
  }
  Result<TheoryVersion> result = errors_.try_call([&] {
    std::optional<TheoryVersion> version = rebuild_version(name, head.root, head.version);
    if (!version) {
      throw protocol::Error{protocol::ErrorCode::Internal,
                            "the theory " + protocol::in_quotes(name) +
                                " is damaged in the store: log entries are missing"};
    }
    if (exceeds_budget(*version, kMaxLoadedPercent)) throw make_budget_error(name);
    return std::move(*version);
  });
  if (result) return std::move(*result);
  const Clock::time_point end = Clock::now();
  if (!log_.get_store().failure()) {
    record_failure(name, {head.root, result.error(), end + kRetryDelayFactor * (end - start)});
  }
  throw std::move(result).error();
}

void TheoryReplicator::record_failure(const std::string& name, LoadFailure failure) {
  const std::lock_guard lock(mutex_);
  if (!failures_.contains(name) && !is_stopping_) {
    logger_.error("cannot load the theory " + name + ": " + failure.error.message);
  }
  failures_.insert_or_assign(name, std::move(failure));
}

VersionPtr TheoryReplicator::load_version(const std::string& name, std::uint64_t number) {
  const std::uint64_t root = table_.find_root(name, number) ? number : log_.find_root(name, number);
  std::optional<TheoryVersion> version;
  if (root != 0) version = rebuild_version(name, root, number);
  return version ? table_.cache(std::move(*version)) : nullptr;
}

// Starts from a version in memory if possible, to share its root and the root's indexes.
std::optional<TheoryVersion> TheoryReplicator::rebuild_version(const std::string& name,
                                                               std::uint64_t root,
                                                               std::uint64_t number) const {
  std::optional<TheoryVersion> start;
  if (const VersionPtr current = table_.get_current(name);
      current && current->root_number == root && current->number <= number) {
    start = *current;
  } else if (const std::optional<Program> program = table_.find_root(name, root)) {
    start = {name, root, root, *program, *program};
  }
  if (start && start->number == number) return start;
  const auto entries = log_.read_entries(name, root, start ? start->number : 0, number);
  if (!entries) return std::nullopt;
  return builder_.apply_log(name, std::move(start), *entries);
}

// The first test usually avoids the sum over all theories.
bool TheoryReplicator::exceeds_budget(const TheoryVersion& version, std::size_t percent) const {
  const std::size_t max_bytes = budget_.limit() / 100 * percent;
  return budget_.used() > max_bytes &&
         table_.count_bytes(version.name) + version.count_bytes() > max_bytes;
}

// Queries build indexes in a theory after it is loaded. Unloading frees them.
void TheoryReplicator::unload_largest_theory() {
  constexpr std::chrono::seconds kReloadDelay{5};
  if (budget_.used() <= budget_.limit() / 100 * kMaxLoadedPercent) return;
  const std::vector<VersionPtr> versions = table_.get_all_current();
  const auto largest = std::ranges::max_element(versions, {}, &TheoryVersion::count_bytes);
  if (largest == versions.end()) return;
  theory_executor_.post((*largest)->name, [this, name = (*largest)->name, kReloadDelay] {
    const VersionPtr current = table_.get_current(name);
    if (!current || !exceeds_budget(*current, kMaxLoadedPercent)) return;
    table_.remove_current(name);
    record_failure(name,
                   {current->root_number, make_budget_error(name), Clock::now() + kReloadDelay});
  });
}

}  // namespace resolvent::server
