#include "server/theories/theory_service.hpp"

#include <future>
#include <ranges>

#include "server/theories/theory_name.hpp"
#include "server/theories/theory_preload.hpp"

namespace resolvent::server {

using protocol::Error;
using protocol::ErrorCode;

namespace {

constexpr std::size_t kTheoryThreadCount = 8;
constexpr std::size_t kLoadThreadCount = 2;
// Appended to a theory's name to form the executor key for loading its old versions, which must not
// delay its writes. No name contains it.
constexpr std::string_view kHistoryKeySuffix = "@";

// Half of the store's size limit.
std::size_t get_max_history_bytes(const Options& options, const protocol::Limits& limits) {
  const std::size_t memory_store_mb = limits.total_memory_mb / 4;
  const bool is_in_memory = options.store == "memory";
  return std::min(limits.store_mb, is_in_memory ? memory_store_mb : SIZE_MAX) *
         protocol::kMebibyte / 2;
}

template <typename Function>
auto run_and_wait(KeyedExecutor& executor, std::string_view key, Function function) {
  std::packaged_task<decltype(function())()> task(std::move(function));
  auto result = task.get_future();
  executor.post(key, std::move(task));
  return result.get();
}

}  // namespace

// Counts a queued request against --max-running, and its body against the memory budget.
class TheoryService::PendingRequest {
 public:
  PendingRequest(TheoryService& service, std::size_t body_size)
      : charge_(service.budget_.get_account()), count_(service.pending_count_) {
    charge_.set(body_size);
    ++count_;
  }
  PendingRequest(const PendingRequest&) = delete;
  PendingRequest& operator=(const PendingRequest&) = delete;
  ~PendingRequest() { --count_; }

 private:
  Charge charge_;
  std::atomic<std::size_t>& count_;
};

TheoryService::TheoryService(const Options& options, Program base, const protocol::Limits& limits,
                             Store& store, MemoryBudget& budget,
                             const AdmissionController& admission, Scheduler& scheduler,
                             BlockingPool& pool, const ErrorConverter& errors,
                             const Log& logger) try
    : limits_(limits),
      budget_(budget),
      admission_(admission),
      errors_(errors),
      logger_(logger),
      is_read_only_(options.read_only),
      max_staleness_(options.max_staleness_ms),
      log_(store),
      builder_(std::move(base), limits, budget),
      table_(scheduler, store.is_shared() ? std::optional(max_staleness_) : std::nullopt),
      theory_executor_(pool, kTheoryThreadCount),
      load_executor_(pool, kLoadThreadCount),
      compactor_(log_, builder_, table_, theory_executor_, pool, errors, limits,
                 get_max_history_bytes(options, limits)),
      replicator_(log_, builder_, table_, compactor_, theory_executor_, pool, budget.get_account(),
                  errors, logger),
      writer_(log_, builder_, table_, replicator_, compactor_, budget, errors) {
  if (auto result = errors_.try_call([&] { load_theories(options.theories); }); !result) {
    stop();
    throw std::move(result).error();
  }
  replicator_.start(std::min<Clock::duration>(std::chrono::seconds(1), max_staleness_ / 4));
} catch (const Error& error) {
  throw std::runtime_error(error.message);
}

void TheoryService::stop() {
  builder_.cancel();
  replicator_.stop();
  load_executor_.finish();
  compactor_.stop();
  theory_executor_.finish();
}

void TheoryService::load_theories(const std::vector<std::string>& theory_options) {
  // A failed sweep, as on a full disk, must not prevent the start.
  std::ignore = errors_.try_call([this] { compactor_.sweep(); });
  std::set<std::string> names;
  for (const std::string& option : theory_options) {
    const Result<void> result = errors_.try_call([&] { store_file(option, names); });
    if (result) continue;
    std::string message = "--theory " + option + ": " + result.error().message;
    for (const Fault& detail : result.error().details | std::views::drop(1)) {
      message += "\n" + detail.to_string();
    }
    throw Error{.message = message};
  }
  for (const std::string& name : replicator_.find_outdated_names()) {
    std::ignore = run_and_wait(theory_executor_, name, [&] {
      return errors_.try_call([&] { replicator_.catch_up(name); });
    });
  }
  // Loading may have taken longer than --max-staleness-ms; this confirms the versions again.
  replicator_.find_outdated_names();
}

void TheoryService::store_file(const std::string& option, std::set<std::string>& names) {
  TheoryWrite write = read_theory_file(option);
  const std::string name = write.name;
  if (!names.insert(name).second) {
    throw Error{.message = "duplicate theory name " + protocol::in_quotes(name)};
  }
  if (log_.read_head(name).origin == write.origin) return;
  write.timeout_ms = limits_.timeout_ms;
  const WriteResult result = run_and_wait(
      theory_executor_, name, [&] { return writer_.commit(writer_.prepare(std::move(write))); });
  const std::string prefix = "--theory " + option + ": ";
  for (const std::string& warning : result.warnings) logger_.warning(prefix + warning);
}

std::shared_ptr<TheoryService::PendingRequest> TheoryService::admit_request(std::size_t body_size) {
  if (pending_count_ >= limits_.running) throw overloaded(limits_, &protocol::Limits::running);
  return std::make_shared<PendingRequest>(*this, body_size);
}

void TheoryService::post_lookup(const std::string& key, Done<VersionPtr> done,
                                std::function<VersionPtr()> lookup) {
  auto pending = errors_.try_call([this] { return admit_request(0); });
  if (!pending) return done(std::unexpected(pending.error()));
  theory_executor_.post(key, [this, done = std::move(done), lookup = std::move(lookup), pending] {
    done(errors_.try_call(lookup));
  });
}

void TheoryService::fetch_version(const std::string& name, std::uint64_t min_version,
                                  std::uint64_t version, Done<VersionPtr> done) {
  if (!is_theory_name(name)) return done(std::unexpected(make_not_found_error(name)));
  // Does not wait for the store, whose connection may take many seconds to time out.
  if (table_.is_stale(name)) {
    return done(std::unexpected(
        Error{ErrorCode::Overloaded, "this replica has not confirmed its version of the theory " +
                                         protocol::in_quotes(name) + " with the database for " +
                                         std::to_string(max_staleness_.count()) +
                                         " ms (--max-staleness-ms)"}));
  }
  const auto load_current = [this, name, min_version, version] {
    const std::uint64_t required = std::max(min_version, version);
    VersionPtr current = table_.find_fresh(name, required, 0);
    if (!current) current = replicator_.catch_up(name);
    if (!current) throw make_not_found_error(name);
    if (current->number >= required) return current;
    throw Error{ErrorCode::Conflict, std::string(version != 0 ? "'version'" : "'min_version'") +
                                         " is " + std::to_string(required) +
                                         ", but the theory is at version " +
                                         std::to_string(current->number)};
  };
  auto resolve = [this, name, version, done = std::move(done)](Result<VersionPtr> current) {
    if (!current || version == 0 || (*current)->number == version) return done(std::move(current));
    post_lookup(name + std::string(kHistoryKeySuffix), done,
                [this, name, version] { return load_pinned_version(name, version); });
  };
  post_lookup(name, std::move(resolve), load_current);
}

VersionPtr TheoryService::load_pinned_version(const std::string& name, std::uint64_t version) {
  VersionPtr pinned = table_.find_fresh(name, 0, version);
  if (pinned) return pinned;
  const TheoryHead head = log_.read_head(name);
  if (head.root == 0) throw make_not_found_error(name);
  if (version >= head.first_version) pinned = replicator_.load_version(name, version);
  if (pinned) return pinned;
  throw Error{ErrorCode::Conflict,
              "version " + std::to_string(version) + " of the theory " + protocol::in_quotes(name) +
                  " is no longer retained; the latest version is " + std::to_string(head.version)};
}

void TheoryService::fetch_latest(const std::string& name, Done<VersionPtr> done) {
  if (!is_theory_name(name)) return done(std::unexpected(make_not_found_error(name)));
  post_lookup(name, std::move(done), [this, name] {
    const Result<VersionPtr> latest = errors_.try_call([&] { return replicator_.catch_up(name); });
    if (VersionPtr current = table_.get_current(name)) return current;
    throw latest ? make_not_found_error(name) : latest.error();
  });
}

void TheoryService::fetch_all(Done<std::vector<VersionPtr>> done) {
  auto pending = errors_.try_call([this] { return admit_request(0); });
  if (!pending) return done(std::unexpected(pending.error()));
  theory_executor_.post("", [this, done = std::move(done), pending] {
    // Replies when the last catch-up releases it.
    const std::shared_ptr<void> reply(nullptr, [this, done](void*) { done(get_all_current()); });
    std::ignore = errors_.try_call([&] {
      for (const std::string& name : replicator_.find_outdated_names()) {
        fetch_latest(name, [reply](const Result<VersionPtr>& /*version*/) {});
      }
    });
  });
}

void TheoryService::fetch_root(const std::string& name, std::uint64_t root, Done<VersionPtr> done) {
  VersionPtr current = table_.get_current(name);
  if (current && current->root_number == root) return done(std::move(current));
  post_lookup(name, std::move(done), [this, name, root] {
    // If the root is the latest, the current version and the saved state then share it.
    const VersionPtr loaded = table_.get_current(name);
    if (!loaded || loaded->number < root) replicator_.catch_up(name);
    if (VersionPtr version = replicator_.load_version(name, root)) return version;
    throw Error{ErrorCode::CursorGone, "version " + std::to_string(root) + " of the theory " +
                                           protocol::in_quotes(name) + " is no longer retained"};
  });
}

void TheoryService::submit_write(TheoryWrite write, Done<WriteResult> done) {
  auto pending = errors_.try_call([&]() -> std::shared_ptr<PendingRequest> {
    if (is_read_only_) throw Error{ErrorCode::Forbidden, "the server is read-only (--read-only)"};
    check_theory_name(write.name);
    // A DELETE frees memory, so no limit applies to it.
    if (write.kind == TheoryWrite::Kind::Delete) return nullptr;
    if (std::optional<Error> overload = admission_.get_overload_error()) throw std::move(*overload);
    return admit_request(write.body.size());
  });
  if (!pending) return done(std::unexpected(pending.error()));
  const std::string name = write.name;
  if (write.kind != TheoryWrite::Kind::Put) {
    return theory_executor_.post(
        name, [this, write = std::move(write), done = std::move(done), pending] mutable {
          done(errors_.try_call([&] { return writer_.commit(writer_.prepare(std::move(write))); }));
        });
  }
  load_executor_.post(
      [this, name, write = std::move(write), done = std::move(done), pending] mutable {
        auto prepared = errors_.try_call([&] { return writer_.prepare(std::move(write)); });
        if (!prepared) return done(std::unexpected(prepared.error()));
        theory_executor_.post(name, [this, prepared = std::move(*prepared), done, pending] mutable {
          done(errors_.try_call([&] { return writer_.commit(std::move(prepared)); }));
        });
      });
}

}  // namespace resolvent::server
