// Queries over REST: first pages, and the cursors that continue them.
#pragma once

#include "server/persistence/state_cache.hpp"
#include "server/query/query_service.hpp"
#include "server/query/response.hpp"

namespace resolvent::server {

class CursorEntry;
class CursorRegistry;
struct CursorState;

// A request that names a cursor. Constant once it has been submitted, except for `is_abandoned`.
struct CursorRequest {
  // Open delivers the first page of a new query.
  enum class Operation : std::uint8_t { Open, Next, Inspect, Release };

  Operation operation = Operation::Next;
  std::string cursor;
  std::shared_ptr<ResponseSink> sink;
  std::uint64_t request_id = 0;
  Clock::time_point arrival_time;
  protocol::Paging paging;
  // Refuses a new page, but not the retry of one that exists.
  std::optional<protocol::Error> error;
  // Used only on the cursor's loop.
  bool is_abandoned = false;
};

// Each cursor belongs to one of the loops, which its id determines. Thread-safe. The constructor's
// references outlive it.
class CursorRegistry {
 public:
  // `parser_executor` parses large requests.
  CursorRegistry(QueryService& service, std::deque<StateCache>& caches,
                 KeyedExecutor& parser_executor)
      : service_(service), caches_(caches), parser_executor_(parser_executor) {}

  // These two respond to the sink, and return a handle that the caller holds until then.
  // Call on loop `loop_index`. Takes `body` if it is large. Throws protocol::Error.
  std::shared_ptr<RequestHandle> solve(std::string& body, std::shared_ptr<ResponseSink> sink,
                                       std::uint64_t request_id, std::size_t loop_index);
  // Throws protocol::Error.
  std::shared_ptr<RequestHandle> submit(CursorRequest request);

  QueryService& get_service() const { return service_; }
  std::size_t get_open_count() const { return open_count_; }

 private:
  friend class CursorEntry;
  class SolveJob;
  class CursorRequestHandle;
  struct RetryPage {
    std::weak_ptr<CursorEntry> entry;
    std::size_t size;
  };
  using RetryPages = std::list<RetryPage>;

  std::string create_cursor(std::size_t loop_index) const;
  StateCache& get_cache(std::string_view cursor) const;
  // `state` is null unless the request is Operation::Open.
  void dispatch(std::shared_ptr<CursorRequest> request, std::unique_ptr<CursorState> state);
  // Drops the oldest pages if the total then exceeds --max-retry-mb.
  RetryPages::iterator add_retry_page(const std::shared_ptr<CursorEntry>& entry, std::size_t size);
  void remove_retry_page(RetryPages::iterator position);

  QueryService& service_;
  std::deque<StateCache>& caches_;
  KeyedExecutor& parser_executor_;
  std::atomic<std::size_t> open_count_{0};
  std::mutex mutex_;  // guards the fields below
  // The last pages of queries that have ended, oldest first; and those whose removal is pending.
  RetryPages retry_pages_;
  RetryPages dropped_pages_;
  std::size_t retry_bytes_ = 0;
};

}  // namespace resolvent::server
