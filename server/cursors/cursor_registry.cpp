#include "server/cursors/cursor_registry.hpp"

#include <charconv>
#include <format>

#include "server/cursors/cursor_entry.hpp"
#include "server/util/secure_random.hpp"

namespace resolvent::server {
namespace {

// A cursor is its entry's id followed by a secret, in hexadecimal. The id's first digits, modulo
// the number of loops, are the index of its loop.
constexpr std::size_t kIdSize = 24;
constexpr std::size_t kLoopDigits = 4;
constexpr std::size_t kCursorSize = kIdSize + 32;

std::string get_entry_key(std::string_view cursor) {
  return std::string(CursorEntry::kKeyPrefix).append(cursor.substr(0, kIdSize));
}

}  // namespace

class CursorRegistry::CursorRequestHandle final : public RequestHandle {
 public:
  CursorRequestHandle(StateCache& cache, const std::shared_ptr<CursorRequest>& request)
      : cache_(cache), request_(request) {}

  void abandon() override {
    cache_.get_loop().post([&cache = cache_, weak_request = request_] {
      const std::shared_ptr<CursorRequest> request = weak_request.lock();
      if (!request) return;
      request->is_abandoned = true;
      const auto entry = cache.find<CursorEntry>(get_entry_key(request->cursor));
      if (entry) entry->interrupt(*request);
    });
  }

 private:
  StateCache& cache_;
  std::weak_ptr<CursorRequest> request_;
};

// A client that stays on its connection then pages without a thread switch.
std::string CursorRegistry::create_cursor(std::size_t loop_index) const {
  return std::format("{:0{}x}{}{}", loop_index, kLoopDigits,
                     new_secret().substr(0, kIdSize - kLoopDigits), new_secret());
}

StateCache& CursorRegistry::get_cache(std::string_view cursor) const {
  std::size_t index = 0;
  std::from_chars(cursor.data(), cursor.data() + kLoopDigits, index, 16);
  return caches_[index % caches_.size()];
}

std::shared_ptr<RequestHandle> CursorRegistry::submit(CursorRequest request) {
  if (request.cursor.size() != kCursorSize || !is_hexadecimal(request.cursor)) {
    throw make_cursor_gone_error();
  }
  const auto shared_request = std::make_shared<CursorRequest>(std::move(request));
  dispatch(shared_request, nullptr);
  return std::make_shared<CursorRequestHandle>(get_cache(shared_request->cursor), shared_request);
}

void CursorRegistry::dispatch(std::shared_ptr<CursorRequest> request,
                              std::unique_ptr<CursorState> state) {
  StateCache& cache = get_cache(request->cursor);
  auto enqueue = [this, &cache, request = std::move(request), state = std::move(state)]() mutable {
    std::string key = get_entry_key(request->cursor);
    auto entry = cache.find<CursorEntry>(key);
    if (!entry) {
      entry = std::make_shared<CursorEntry>(cache, *this, std::move(key), std::move(state));
      cache.add(entry);
    }
    entry->enqueue(std::move(request));
  };
  cache.get_loop().is_current() ? enqueue() : cache.get_loop().post(std::move(enqueue));
}

CursorRegistry::RetryPages::iterator CursorRegistry::add_retry_page(
    const std::shared_ptr<CursorEntry>& entry, std::size_t size) {
  const std::lock_guard lock(mutex_);
  retry_bytes_ += size;
  while (retry_bytes_ > service_.get_limits().retry_mb * protocol::kMebibyte &&
         !retry_pages_.empty()) {
    RetryPage& oldest = retry_pages_.front();
    retry_bytes_ -= std::exchange(oldest.size, 0);
    if (std::shared_ptr<CursorEntry> owner = oldest.entry.lock()) {
      EventLoop& loop = owner->get_loop();
      loop.post([owner = std::move(owner)] { owner->expire(); });
    }
    dropped_pages_.splice(dropped_pages_.end(), retry_pages_, retry_pages_.begin());
  }
  return retry_pages_.insert(retry_pages_.end(), {entry, size});
}

void CursorRegistry::remove_retry_page(RetryPages::iterator position) {
  const std::lock_guard lock(mutex_);
  retry_bytes_ -= position->size;
  (position->size == 0 ? dropped_pages_ : retry_pages_).erase(position);
}

}  // namespace resolvent::server
