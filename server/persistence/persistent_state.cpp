#include "server/persistence/persistent_state.hpp"

#include <boost/asio/co_spawn.hpp>

#include "server/persistence/state_cache.hpp"

namespace resolvent::server {

using protocol::Error;
using protocol::ErrorCode;

PersistentState::PersistentState(StateCache& cache, std::string key, Status status)
    : cache_(cache), handle_{std::move(key)}, last_use_(cache.time_.get_time()), status_(status) {}

EventLoop& PersistentState::get_loop() const { return cache_.loop_; }

StateRepository& PersistentState::get_repository() const { return cache_.repository_; }

const DurabilityPolicy& PersistentState::get_policy() const { return cache_.policy_; }

Clock::duration PersistentState::get_evict_delay() const { return get_policy().get_evict_delay(); }

Clock::duration PersistentState::get_idle_time() const {
  return cache_.time_.get_time() - last_use_;
}

bool PersistentState::has_expired() const {
  return !is_in_use() && get_idle_time() > get_policy().get_lifetime();
}

void PersistentState::expire() {
  last_use_ -= 2 * get_policy().get_lifetime();
  activate();
}

WallClock::time_point PersistentState::get_expiry() const {
  return cache_.time_.get_wall_time() + get_policy().get_lifetime() +
         get_policy().get_renewal_interval();
}

void PersistentState::record_use() {
  last_use_ = cache_.time_.get_time();
  renew_if_due();
}

void PersistentState::renew_if_due() {
  const Clock::time_point now = cache_.time_.get_time();
  if (handle_.version == 0 || now - renewed_at_ < get_policy().get_renewal_interval()) return;
  renewed_at_ = now;
  get_repository().renew(handle_, get_expiry());
}

void PersistentState::mark_dirty() {
  if (status_ == Status::Clean || status_ == Status::Oversized) status_ = Status::Dirty;
}

void PersistentState::activate() {
  if (std::exchange(is_active_, true)) return;
  cache_.on_activated(*this);
  // Posted, since co_spawn would start the coroutine inside the caller.
  get_loop().post([self = shared_from_this()] {
    // The handler keeps the object alive after it has left the cache.
    asio::co_spawn(self->get_loop().get_context(), self->run(),
                   [self](const std::exception_ptr& /*error*/) {});
  });
}

Awaitable<> PersistentState::run() {
  try {
    for (;;) {
      while (has_work()) co_await serve_next();
      if (!co_await maintain()) break;
    }
  } catch (...) {
    cache_.errors_.convert_current_exception();
    remove_from_memory();
  }
  is_active_ = false;
  cache_.on_idle(*this);
}

Awaitable<bool> PersistentState::maintain() {
  constexpr std::chrono::seconds kRetryDelay{1};
  if (status_ == Status::Removed) co_return false;
  if (has_expired()) {
    // With a shared store, another server may be using the record.
    is_store_shared() ? remove_from_memory() : remove();
    co_return true;
  }
  if (is_in_use()) renew_if_due();
  if (status_ == Status::Dirty) {
    if (get_idle_time() < get_policy().get_save_delay() ||
        cache_.time_.get_time() < cache_.retry_saves_at_) {
      co_return false;
    }
    const CommitStatus status = (co_await commit()).status;
    if (status == CommitStatus::Conflict) remove_from_memory();
    if (status == CommitStatus::Rejected && status_ == Status::Dirty) status_ = Status::Oversized;
    if (status == CommitStatus::Failed) {
      cache_.retry_saves_at_ = cache_.time_.get_time() + kRetryDelay;
    }
    co_return true;
  }
  if (status_ == Status::Evicted && !is_retained_after_eviction()) {
    remove_from_memory();
    co_return true;
  }
  if (status_ != Status::Clean || !can_evict() || get_idle_time() < get_evict_delay()) {
    co_return false;
  }
  // A complete record restores without replay, but it is not worth a delay in freeing memory.
  if (log_size_ > 0 && !needs_record_ && get_evict_delay() > Clock::duration::zero() &&
      !get_policy().is_under_memory_pressure()) {
    needs_record_ = true;
    if ((co_await commit()).status == CommitStatus::Conflict) remove_from_memory();
    co_return true;
  }
  evict();
  co_return true;
}

Awaitable<> PersistentState::load(Error missing) {
  const std::shared_ptr<LoadedRecord> loaded =
      co_await get_repository().read(get_loop(), get_key());
  // For a state that this server knows, has_expired() is exact.
  if (!loaded || (handle_.version == 0 && loaded->record.expiry < cache_.time_.get_wall_time())) {
    throw std::move(missing);
  }
  const Record& record = loaded->record;
  record_size_ = record.body.size();
  for (const auto& [name, bytes] : record.parts) record_size_ += bytes ? bytes->size() : 0;
  log_size_ = 0;
  for (const std::string& entry : record.log) log_size_ += entry.size();
  needs_record_ = false;
  co_await decode(*loaded);
  handle_.version = record.version;
  handle_.part_names = std::ranges::to<std::vector>(std::views::keys(record.parts));
  renewed_at_ = cache_.time_.get_time() - (get_expiry() - std::min(record.expiry, get_expiry()));
  status_ = Status::Clean;
}

Awaitable<PersistentState::CommitResult> PersistentState::commit() {
  CommitResult result = co_await try_commit();
  if (result.status == CommitStatus::Committed) {
    on_committed();
  } else {
    // encode() has consumed the changes that a log entry would need.
    needs_record_ = true;
  }
  if (result.status == CommitStatus::Rejected) {
    result.error.message.insert(0, "cannot save the state: ");
    cache_.log_.warning(result.error.message);
  }
  co_return result;
}

Awaitable<PersistentState::CommitResult> PersistentState::try_commit() {
  constexpr std::size_t kMinLogCapacity = 32'768;
  // Set first, so that a mark_dirty() during the commit is not lost.
  const Status previous_status = status_;
  if (status_ != Status::Evicted) status_ = Status::Clean;
  CommitResult result{CommitStatus::Rejected};
  try {
    StateWrite write =
        co_await encode(status_ != Status::Evicted &&
                        (needs_record_ || log_size_ > std::max(kMinLogCapacity, record_size_)));
    const std::size_t size = write.get_size();
    if (size == 0) co_return CommitResult{};
    const bool is_record = std::holds_alternative<EncodedRecord>(write.content);
    result.status = CommitStatus::Failed;
    if (co_await get_repository().write(get_loop(), handle_, std::move(write), get_expiry())) {
      log_size_ = is_record ? 0 : log_size_ + size;
      if (is_record) {
        record_size_ = size;
        needs_record_ = false;
        renewed_at_ = cache_.time_.get_time();
      }
      co_return CommitResult{};
    }
    result.status = CommitStatus::Conflict;
  } catch (...) {
    result.error = cache_.errors_.convert_current_exception();
    if (!is_store_shared() && !get_repository().get_store().failure()) {
      result.status = CommitStatus::Rejected;
    }
  }
  if (status_ == Status::Clean) status_ = previous_status;
  co_return result;
}

void PersistentState::evict() {
  release_memory(true);
  status_ = Status::Evicted;
  handle_.part_names = std::vector<std::string>();
}

void PersistentState::remove_from_memory() {
  if (std::exchange(status_, Status::Removed) == Status::Removed) return;
  release_memory(true);
  on_removed();
}

void PersistentState::remove() {
  release_memory(false);
  get_repository().erase_if_current(handle_);
  remove_from_memory();
}

Awaitable<> PersistentState::run_off_loop(bool is_large, std::function<void()> function) {
  return get_loop().await_result<void>(
      [this, is_large, function = std::move(function)](Done<void> done) {
        auto call_function = [this, &function, done = std::move(done)](auto&&... /*slice*/) {
          done(cache_.errors_.try_call(function));
        };
        is_large ? cache_.codec_executor_.post(std::move(call_function))
                 : cache_.scheduler_.post(std::move(call_function));
      });
}

Awaitable<> PersistentState::run_encoder(bool is_large, std::function<void()> function) {
  if (!is_large) co_return function();
  co_await run_off_loop(true, std::move(function));
}

// A record with a log may need a replay.
Awaitable<> PersistentState::run_decoder(const LoadedRecord& loaded,
                                         std::function<void()> function) {
  const bool is_large = loaded.reservation.has_value() || !loaded.record.log.empty();
  return run_off_loop(is_large, [this, &loaded, function = std::move(function)] {
    // From here on, the engine charges what it allocates.
    constexpr std::size_t kRecordCopies = 2;
    if (std::optional<Charge>& reservation = loaded.reservation) {
      reservation->set(std::min(reservation->bytes(), kRecordCopies * (record_size_ + log_size_)));
    }
    try {
      function();
    } catch (const BadSnapshot& error) {
      const std::string message = std::string("cannot restore the state: ") + error.what();
      cache_.log_.warning(message);
      throw Error{ErrorCode::CursorGone, message};
    }
  });
}

}  // namespace resolvent::server
