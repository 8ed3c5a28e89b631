#include "server/server.hpp"

#include <future>

#include "server/backend.hpp"
#include "server/net/listener.hpp"

namespace resolvent::server {
namespace {

using namespace std::chrono_literals;

// For the last replies to be written.
constexpr Clock::duration kShutdownFlushTimeout = 1s;
// The final saves are abandoned after this long without progress; sooner if the store is failing.
constexpr Clock::duration kSaveTimeout = 60s;
constexpr Clock::duration kFailingStoreTimeout = 2s;

std::unique_ptr<const TlsContext> load_tls_context(const Options& options) {
  if (options.tls_cert.empty() != options.tls_key.empty()) {
    throw std::runtime_error("--tls-cert and --tls-key go together");
  }
  if (options.tls_cert.empty()) return nullptr;
  return std::make_unique<const TlsContext>(options.tls_cert, options.tls_key);
}

}  // namespace

// The composition root.
class Server::State {
 public:
  State(const Program& program, const Options& options)
      : log_(options.log_level),
        drain_time_(options.drain_ms),
        endpoint_(resolve_endpoint(options)),
        tls_(load_tls_context(options)),
        authorizer_(options, endpoint_.address().is_loopback(), log_),
        backend_(program, options, time_, log_),
        listener_(endpoint_, tls_.get(), create_contexts(), log_) {
    claim_watcher_ = backend_.repository.watch_claims(
        std::bind_front(&SessionRegistry::on_claimed, &backend_.sessions));
    for (EventLoop& loop : backend_.loops) loop.start();
    maintenance_thread_ = std::jthread(std::bind_front(&State::run_maintenance, this));
    log_.info("listening on " + listener_.get_url());
    if (authorizer_.get_token().empty() && !endpoint_.address().is_loopback()) {
      log_.warning("anyone who can reach " + listener_.get_url() + " may run queries");
    }
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;

  ~State() {
    log_.info("stopping");
    backend_.admission.begin_draining();
    stop_connections(ShutdownPhase::Drain, drain_time_);
    stop_connections(ShutdownPhase::Cancel, kShutdownFlushTimeout);
    stop_connections(ShutdownPhase::Close, kShutdownFlushTimeout);
    maintenance_thread_ = {};
    save_all_states();
    backend_.stop();
  }

  const Listener& get_listener() const { return listener_; }
  const Authorizer& get_authorizer() const { return authorizer_; }

 private:
  std::deque<ConnectionContext>& create_contexts() {
    for (EventLoop& loop : backend_.loops) {
      contexts_.emplace_back(loop, contexts_.size(), contexts_, router_, backend_.sessions,
                             authorizer_, backend_.admission, backend_.budget, backend_.limits,
                             counts_);
    }
    return contexts_;
  }

  void run_maintenance(const std::stop_token& stop_token) {
    constexpr Clock::duration kMemoryCheckInterval = 100ms;
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleeper;
    Clock::time_point check_memory_at;
    while (!sleeper.wait_for(lock, stop_token, backend_.policy.get_maintenance_interval(),
                             [&] { return stop_token.stop_requested(); })) {
      for (StateCache& cache : backend_.caches) {
        cache.get_loop().post([&cache] { cache.activate_due_states(); });
      }
      if (Clock::now() < check_memory_at) continue;
      check_memory_at = Clock::now() + kMemoryCheckInterval;
      backend_.queries.trim_cache();
      backend_.repository.get_programs().remove_unused(
          std::min<Clock::duration>(10s, backend_.policy.get_evict_delay() + 1s));
      backend_.budget.trim_allocator();
      log_overload();
    }
  }

  void log_overload() {
    const std::optional<protocol::Error> error = backend_.admission.get_overload_error();
    if (!error || backend_.admission.is_draining() || Clock::now() < log_overload_at_) return;
    log_overload_at_ = Clock::now() + 1min;
    log_.warning("new work is being refused: " + error->message);
  }

  void stop_connections(ShutdownPhase phase, Clock::duration timeout) {
    listener_.stop(phase);
    const Clock::time_point deadline = Clock::now() + timeout;
    while (counts_.connection_count > 0 && Clock::now() < deadline)
      std::this_thread::sleep_for(2ms);
  }

  // Starts the saves that are due, and returns how many states are not yet in the store.
  std::size_t start_saves() {
    std::size_t unsaved_count = 0;
    for (StateCache& cache : backend_.caches) {
      std::packaged_task<std::size_t()> task([&cache] {
        cache.activate_due_states();
        return cache.count_unsaved();
      });
      std::future<std::size_t> count = task.get_future();
      cache.get_loop().post([task = std::move(task)]() mutable { task(); });
      unsaved_count += count.get();
    }
    return unsaved_count;
  }

  void save_all_states() {
    backend_.policy.begin_shutdown();
    std::size_t min_count = SIZE_MAX;
    Clock::time_point progress_at = Clock::now();
    while (const std::size_t unsaved_count = start_saves()) {
      if (unsaved_count < min_count) progress_at = Clock::now();
      min_count = std::min(min_count, unsaved_count);
      const Clock::duration stall_time = Clock::now() - progress_at;
      if (stall_time > (backend_.store->failure() ? kFailingStoreTimeout : kSaveTimeout)) {
        return log_.error(std::to_string(unsaved_count) +
                          " cursors and sessions could not be saved");
      }
      // A query that cannot pause is cancelled, so that its session can be saved.
      for (const RunningQuery& query : backend_.queries.list_running_queries()) {
        if (stall_time > kShutdownFlushTimeout &&
            query.job->get_transport() == TransportKind::Session) {
          query.job->cancel();
        }
      }
      std::this_thread::sleep_for(5ms);
    }
  }

  Log log_;
  TimeSource time_;
  std::chrono::milliseconds drain_time_;
  asio::ip::tcp::endpoint endpoint_;
  std::unique_ptr<const TlsContext> tls_;
  Authorizer authorizer_;
  ConnectionCounts counts_;
  Backend backend_;
  QueryHandlers query_handlers_{backend_.cursors, backend_.admission, *backend_.store};
  TheoryHandlers theory_handlers_{backend_.theories};
  AdminHandlers admin_handlers_{backend_.queries, backend_.cursors, backend_.admission,
                                *backend_.store, counts_};
  Router router_{query_handlers_, theory_handlers_, admin_handlers_,
                 authorizer_,     backend_.metrics, log_};
  std::deque<ConnectionContext> contexts_;
  Listener listener_;
  // Only the maintenance thread uses it.
  Clock::time_point log_overload_at_;
  std::jthread claim_watcher_;
  std::jthread maintenance_thread_;
};

// NOLINTNEXTLINE(performance-unnecessary-value-param): the documented signature
Server::Server(Program program, const Options& options)
    : state_(std::make_unique<State>(program, options)) {}

Server::~Server() = default;

std::uint16_t Server::port() const { return state_->get_listener().get_port(); }

std::string Server::url() const { return state_->get_listener().get_url(); }

const std::string& Server::token() const { return state_->get_authorizer().get_token(); }

}  // namespace resolvent::server
