#include "server/store/postgres.hpp"

#include <endian.h>
#include <poll.h>

#include <algorithm>
#include <climits>
#include <map>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "server/store/postgres_connection.hpp"

namespace resolvent::server {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

// After a failed connection attempt, transactions fail immediately for this long.
constexpr auto kReconnectDelay = 200ms;
// The interval at which a listener thread checks its stop token.
constexpr auto kStopPollInterval = 100ms;
// The interval between two size scans is this multiple of the duration of a scan.
constexpr int kSizeScanIntervalFactor = 20;
constexpr std::int64_t kSchemaLock = 0x52534C56;  // "RSLV"
constexpr int kBinary = 1;
constexpr Oid kByteaType = 17;
constexpr Oid kBigintType = 20;
constexpr Oid kTextType = 25;

class PostgresRow final : public SqlRow {
 public:
  PostgresRow(const PGresult* result, int row) : result_(result), row_(row) {}

  // Decodes a big-endian signed integer of the column's width.
  std::int64_t integer(int column) const override {
    const std::string_view big_endian = bytes(column);
    std::uint64_t value =
        !big_endian.empty() && (big_endian.front() & 0x80) != 0 ? ~std::uint64_t{0} : 0;
    for (const char byte : big_endian) value = value << 8 | static_cast<unsigned char>(byte);
    return static_cast<std::int64_t>(value);
  }
  std::string_view bytes(int column) const override {
    return {PQgetvalue(result_, row_, column),
            static_cast<std::size_t>(PQgetlength(result_, row_, column))};
  }

 private:
  const PGresult* result_;
  int row_;
};

// The parameters of a statement in libpq's binary format.
struct Parameters {
  explicit Parameters(std::initializer_list<SqlValue> sql_values)
      : formats(sql_values.size(), kBinary) {
    integers.reserve(sql_values.size());
    for (const SqlValue& value : sql_values) {
      if (const auto* text = std::get_if<std::string_view>(&value)) {
        add(kTextType, *text);
      } else if (const auto* blob = std::get_if<Blob>(&value)) {
        add(kByteaType, blob->bytes);
      } else {
        integers.push_back(htobe64(std::get<std::int64_t>(value)));
        add(kBigintType, {reinterpret_cast<const char*>(&integers.back()), sizeof(std::int64_t)});
      }
    }
  }

  void add(Oid type, std::string_view bytes) {
    if (bytes.size() > INT_MAX / 2)
      throw StoreError("a value exceeds PostgreSQL's size limit of 1 GiB");
    types.push_back(type);
    // A null pointer would mean NULL.
    values.push_back(bytes.empty() ? "" : bytes.data());
    lengths.push_back(static_cast<int>(bytes.size()));
  }

  std::vector<int> formats;
  std::vector<std::uint64_t> integers;
  std::vector<Oid> types;
  std::vector<const char*> values;
  std::vector<int> lengths;
};

bool is_nonempty_blob(const SqlValue& value) {
  const auto* blob = std::get_if<Blob>(&value);
  return blob != nullptr && !blob->bytes.empty();
}

void forward_notifications(const std::string& url, const std::string& channel,
                           const SqlConnection::OnNotice& handler, const std::stop_token& stop) {
  PostgresConnection connection(url);
  connection.execute("LISTEN " + channel);
  handler({});
  while (!stop.stop_requested()) {
    while (PGnotify* notification = PQnotifies(connection.get())) {
      handler(notification->extra);
      PQfreemem(notification);
    }
    connection.wait_for_socket(POLLIN, kStopPollInterval);
  }
}

class Postgres final : public SqlConnection {
 public:
  using SqlConnection::run;

  Postgres(std::string url, std::size_t max_bytes) : url_(std::move(url)), max_bytes_(max_bytes) {}

  bool is_shared() const override { return true; }
  std::string_view blob_type() const override { return "BYTEA"; }

  // Reconnects if the connection was closed while idle, so that the transaction does not fail.
  void begin() override {
    try {
      if (connection_ && connection_->is_usable()) return connection_->execute("BEGIN");
    } catch (const StoreError&) {
      connection_.reset();
    }
    connect();
    get_connection().execute("BEGIN");
  }

  void commit() override { get_connection().commit(); }

  void rollback() override {
    try {
      return get_connection().execute("ROLLBACK");
    } catch (const StoreError&) {
      connection_.reset();
    }
  }

  std::size_t run(std::string_view statement, std::initializer_list<SqlValue> values,
                  const OnRow& on_row) override {
    if (is_full_ && std::ranges::any_of(values, is_nonempty_blob)) {
      throw StoreError("the database is full" + format_size_limit(max_bytes_));
    }
    const Parameters parameters(values);
    const std::string& name = prepare(statement, parameters.types);
    const PostgresConnection::Result result = get_connection().wait_for_result(PQsendQueryPrepared(
        get_connection().get(), name.c_str(), static_cast<int>(values.size()),
        parameters.values.data(), parameters.lengths.data(), parameters.formats.data(), kBinary));
    for (int row = 0; on_row && row < PQntuples(result.get()); ++row)
      on_row(PostgresRow(result.get(), row));
    return std::strtoull(PQcmdTuples(result.get()), nullptr, 10);
  }

  std::int64_t size() override {
    const std::int64_t bytes = integer(
        "SELECT sum(pg_total_relation_size(to_regclass(name)))::bigint FROM "
        "unnest(ARRAY['records', 'parts', 'uses', 'theories', 'theory_steps', "
        "'record_log', 'theory_chunks', 'idempotency_keys']) AS name");
    is_full_ =
        std::cmp_greater(bytes, max_bytes_) && std::cmp_greater(measure_data_bytes(), max_bytes_);
    return bytes;
  }

  void lock_schema() override { run("SELECT pg_advisory_xact_lock($1)", {kSchemaLock}); }

  void notify(std::string_view channel, std::string_view text) override {
    run("SELECT pg_notify($1, $2)", {channel, text});
  }

  std::jthread listen(std::string channel, OnNotice handler) override {
    return std::jthread([url = url_, channel = std::move(channel),
                         handler = std::move(handler)](const std::stop_token& stop) {
      while (!stop.stop_requested()) {
        try {
          forward_notifications(url, channel, handler, stop);
        } catch (const StoreError&) {
          std::this_thread::sleep_for(kReconnectDelay);
        }
      }
    });
  }

 private:
  PostgresConnection& get_connection() {
    if (!connection_ || !connection_->is_usable())
      throw StoreError("the connection to PostgreSQL was lost");
    return *connection_;
  }

  // Returns the size of the live rows, which is what `max_bytes_` limits, because tables do not
  // shrink after deletes. This scans every row, so the result is cached.
  std::int64_t measure_data_bytes() {
    const steady_clock::time_point start = steady_clock::now();
    if (start < next_scan_time_) return data_bytes_;
    data_bytes_ = integer(
        "SELECT sum(size)::bigint FROM (SELECT length(body) AS size FROM records "
        "UNION ALL SELECT length(body) FROM parts "
        "UNION ALL SELECT length(body) FROM record_log "
        "UNION ALL SELECT length(body) FROM theory_chunks "
        "UNION ALL SELECT length(body) FROM theory_steps) AS bodies");
    next_scan_time_ = start + kSizeScanIntervalFactor * (steady_clock::now() - start);
    return data_bytes_;
  }

  void connect() {
    connection_.reset();
    prepared_.clear();
    if (steady_clock::now() < next_connect_time_) throw StoreError(connect_error_);
    try {
      connection_.emplace(url_);
    } catch (const StoreError& error) {
      connect_error_ = error.what();
      next_connect_time_ = steady_clock::now() + kReconnectDelay;
      throw;
    }
  }

  const std::string& prepare(std::string_view statement, const std::vector<Oid>& types) {
    if (const auto found = prepared_.find(statement); found != prepared_.end())
      return found->second;
    std::string name = "s" + std::to_string(prepared_.size());
    get_connection().wait_for_result(PQsendPrepare(get_connection().get(), name.c_str(),
                                                   std::string(statement).c_str(),
                                                   static_cast<int>(types.size()), types.data()));
    return prepared_.emplace(statement, std::move(name)).first->second;
  }

  std::string url_;
  std::size_t max_bytes_;
  bool is_full_ = false;
  std::int64_t data_bytes_ = 0;
  steady_clock::time_point next_scan_time_;
  std::optional<PostgresConnection> connection_;
  // Maps the text of each prepared statement to its name on `connection_`.
  std::map<std::string, std::string, std::less<>> prepared_;
  std::string connect_error_;
  steady_clock::time_point next_connect_time_;
};

}  // namespace

std::unique_ptr<SqlConnection> open_postgres(std::string url, std::size_t max_bytes) {
  return std::make_unique<Postgres>(std::move(url), max_bytes);
}

}  // namespace resolvent::server
