#include "server/persistence/state_repository.hpp"

#include <charconv>
#include <ranges>

#include <boost/asio/steady_timer.hpp>

#include "engine/solver/session/program_delta.hpp"

namespace resolvent::server {
namespace {

using namespace std::chrono_literals;

// A notification has the record's new version, a space, and its key.
constexpr std::string_view kClaimsChannel = "resolvent_claims";

}  // namespace

std::size_t StateWrite::get_size() const {
  if (const auto* entry = std::get_if<std::string>(&content)) return entry->size();
  const auto& encoded = std::get<EncodedRecord>(content);
  std::size_t size = encoded.body.size();
  for (const Part& part : encoded.parts) size += part.bytes ? part.bytes->size() : 0;
  return size;
}

StateRepository::StateRepository(Store& store, TheoryService& theories, MemoryBudget& budget,
                                 const std::string& fingerprint)
    : store_(store),
      theories_(theories),
      budget_(budget),
      programs_(budget.get_account()),
      fingerprint_((fingerprint.empty() ? std::string(engine_fingerprint()) : fingerprint) +
                   "/" RESOLVENT_VERSION) {}

Awaitable<> StateRepository::run_transaction(EventLoop& loop, Store::Work work) {
  return loop.await_result<void>([this, work = std::move(work)](Done<void> done) mutable {
    store_.submit(std::move(work), [done = std::move(done)](const Store::Failure& failure) {
      if (!failure) return done({});
      // Even after a commit with an unknown outcome, the client's retry is safe.
      done(std::unexpected(protocol::Error{protocol::ErrorCode::Overloaded, failure->message}));
    });
  });
}

bool StateRepository::try_read(SqlConnection& sql, const std::string& key, bool is_forced,
                               LoadedRecord& loaded) {
  // The record, a copy of each snapshot in it, and a heap of 8-byte cells from varints.
  constexpr std::size_t kMemoryPerRecordByte = 8;
  constexpr std::size_t kAlwaysReadBytes = 65'536;
  loaded = {};
  const PartFilter is_needed = [&](std::string_view name) {
    std::optional<Program> cached = programs_.find(name);
    if (cached) loaded.programs.push_back(std::move(*cached));
    return !cached;
  };
  const std::size_t size = get_record_size(sql, key, is_needed);
  if (size > kAlwaysReadBytes) {
    const std::size_t needed_bytes =
        std::min(kMemoryPerRecordByte * size, budget_.get_account().limit() / 2);
    // The headroom keeps restores from causing the refusal of the requests that wait for them.
    const std::size_t headroom = budget_.get_account().limit() / 6;
    if (budget_.is_low(is_forced ? size : needed_bytes + headroom)) return false;
    loaded.reservation.emplace(budget_.get_buffer_account()).set(is_forced ? size : needed_bytes);
  }
  loaded.record = read_record(sql, key, is_needed).value_or(Record{});
  return true;
}

Awaitable<std::shared_ptr<LoadedRecord>> StateRepository::read(EventLoop& loop, std::string key) {
  // Memory pressure evicts idle states within seconds. After this long, the record is read if its
  // bytes alone fit.
  constexpr Clock::duration kMemoryTimeout = 10s;
  constexpr Clock::duration kMaxRetryDelay = 100ms;
  const auto loaded = std::make_shared<LoadedRecord>();
  Clock::duration waited_time{0};
  for (Clock::duration delay = 5ms;; delay = std::min(2 * delay, kMaxRetryDelay)) {
    const bool is_forced = waited_time >= kMemoryTimeout;
    bool is_read = false;
    co_await run_transaction(
        loop, [&](SqlConnection& sql) { is_read = try_read(sql, key, is_forced, *loaded); });
    if (is_read) break;
    if (is_forced) throw LimitReached{Limit::Memory};
    asio::steady_timer timer(loop.get_context(), delay);
    co_await timer.async_wait(kUseAwaitable);
    waited_time += delay;
  }
  if (loaded->record.version == 0) co_return nullptr;
  for (const auto& [part_name, bytes] : loaded->record.parts) {
    const std::optional<RootPin> pin = parse_root_pin(part_name);
    if (!pin) continue;
    loaded->roots.push_back(co_await loop.await_result<VersionPtr>([&](Done<VersionPtr> done) {
      theories_.fetch_root(pin->name, pin->root, std::move(done));
    }));
  }
  co_return loaded;
}

Awaitable<bool> StateRepository::write(EventLoop& loop, RecordHandle& handle, StateWrite write,
                                       WallClock::time_point expiry) {
  Charge charge(budget_.get_buffer_account());
  if (const std::size_t size = write.get_size(); size > kUncountedBytes) charge.set(size);
  const std::string* const entry = std::get_if<std::string>(&write.content);
  RecordUpdate update;
  if (auto* encoded = std::get_if<EncodedRecord>(&write.content)) {
    update = {handle.key, handle.version, std::move(encoded->body), std::move(encoded->parts),
              expiry};
  }
  bool is_written = false;
  co_await run_transaction(loop, [&](SqlConnection& sql) {
    is_written = entry != nullptr ? append_log_entry(sql, handle.key, handle.version, *entry)
                                  : write_record(sql, update);
    if (!is_written || !write.is_claim) return;
    sql.notify(kClaimsChannel, std::to_string(handle.version + 1) + " " + handle.key);
  });
  if (!is_written) co_return false;
  ++handle.version;
  if (entry == nullptr) {
    handle.part_names =
        std::ranges::to<std::vector>(std::views::transform(update.parts, &Part::name));
  }
  co_return true;
}

Awaitable<> StateRepository::erase(EventLoop& loop, std::string key) {
  return run_transaction(loop,
                         [key = std::move(key)](SqlConnection& sql) { erase_record(sql, key); });
}

void StateRepository::renew(const RecordHandle& handle, WallClock::time_point expiry) {
  store_.submit([key = handle.key, expiry](SqlConnection& sql) { renew_record(sql, key, expiry); });
}

void StateRepository::erase_if_current(const RecordHandle& handle) {
  if (handle.version == 0) return;
  store_.submit([key = handle.key, version = handle.version](SqlConnection& sql) {
    erase_record(sql, key, version);
  });
}

std::jthread StateRepository::watch_claims(ClaimHandler handler) const {
  return store_.listen(
      std::string(kClaimsChannel), [handler = std::move(handler)](std::string_view payload) {
        RecordVersion version = 0;
        const char* const end = std::from_chars(payload.begin(), payload.end(), version).ptr;
        if (end != payload.end()) handler({end + 1, payload.end()}, version);
      });
}

void StateRepository::write_theory_version(RecordWriter& writer, const VersionPtr& version) {
  // A large layer is retained after its last state ends, or else each of a series of short-lived
  // cursors would write it again.
  constexpr std::size_t kLargeLayerBytes = 65'536;
  constexpr std::chrono::minutes kLargeLayerRetention{1};
  writer.write_varint(version ? version->number : 0);
  if (!version) return;
  writer.write_string(version->name);
  writer.write_varint(version->root_number);
  writer.write_part(make_root_pin(version->name, version->root_number));
  const std::vector<Program> layers = version->layers();
  writer.write_list(std::views::reverse(layers), [&](const Program& layer) {
    Part part = programs_.save(layer, "");
    if (part.bytes->size() >= kLargeLayerBytes) store_.hold(part, kLargeLayerRetention);
    writer.write_part(std::move(part));
  });
}

VersionPtr StateRepository::read_theory_version(RecordReader& reader, const LoadedRecord& loaded) {
  const std::uint64_t number = reader.read_varint();
  if (number == 0) return nullptr;
  std::string name(reader.read_utf8());
  const std::uint64_t root_number = reader.read_varint();
  reader.read_part();
  const auto on_root = std::ranges::find_if(loaded.roots, [&](const VersionPtr& version) {
    return version->name == name && version->root_number == root_number;
  });
  validate(on_root != loaded.roots.end(), "the record does not pin its theory");
  const std::size_t layer_count = reader.read_count();
  Program program = (*on_root)->root;
  for (std::size_t index = 0; index < layer_count; ++index) {
    program = programs_.restore(reader.read_part(), program);
  }
  // Cached layers may be based on another copy of the root.
  Program root = program;
  for (std::size_t index = 0; index < layer_count; ++index) root = parent_of(root);
  return theories_.add_restored_version({std::move(name), number, root_number, root, program});
}

}  // namespace resolvent::server
