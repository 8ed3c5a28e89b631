#include "server/theories/theory_tables.hpp"

#include <array>
#include <future>

#include "protocol/error.hpp"

namespace resolvent::server {

Store::Failure try_transaction(Store& store, const Store::Work& work) {
  auto promise = std::make_shared<std::promise<Store::Failure>>();
  std::future<Store::Failure> outcome = promise->get_future();
  store.submit(work, [promise = std::move(promise)](const Store::Failure& failure) {
    promise->set_value(failure);
  });
  return outcome.get();
}

void run_transaction(Store& store, const Store::Work& work) {
  if (const Store::Failure failure = try_transaction(store, work)) {
    throw protocol::Error{protocol::ErrorCode::Overloaded, failure->message};
  }
}

void migrate_theory_tables(Store& store) {
  static constexpr auto kMigrations = std::to_array<std::string_view>({
      // Release 0.1.0.
      "CREATE TABLE theories (name TEXT PRIMARY KEY, version BIGINT NOT NULL, "
      "root BIGINT NOT NULL, origin TEXT NOT NULL, untidy BIGINT NOT NULL)",
      "CREATE TABLE theory_steps (name TEXT NOT NULL, version BIGINT NOT NULL, "
      "kind BIGINT NOT NULL, root BIGINT NOT NULL, made_ms BIGINT NOT NULL, author TEXT NOT NULL, "
      "checksum BIGINT NOT NULL, body {blob} NOT NULL, PRIMARY KEY (name, version, kind))",
      // Later releases.
      "ALTER TABLE theories ADD COLUMN first_version BIGINT NOT NULL DEFAULT 0",
      "UPDATE theories SET first_version = root",
      "ALTER TABLE theories ADD COLUMN lease_owner TEXT NOT NULL DEFAULT ''",
      "ALTER TABLE theories ADD COLUMN lease_expiry_ms BIGINT NOT NULL DEFAULT 0",
      "ALTER TABLE theory_steps ADD COLUMN upload TEXT NOT NULL DEFAULT ''",
      "CREATE TABLE theory_chunks (upload TEXT NOT NULL, number BIGINT NOT NULL, "
      "body {blob} NOT NULL, PRIMARY KEY (upload, number))",
      "CREATE TABLE theory_uploads (upload TEXT PRIMARY KEY, expiry_ms BIGINT NOT NULL)",
      "CREATE TABLE idempotency_keys (name TEXT PRIMARY KEY, request TEXT NOT NULL, "
      "created_ms BIGINT NOT NULL, version BIGINT NOT NULL, added BIGINT NOT NULL, "
      "removed BIGINT NOT NULL, body {blob} NOT NULL)",
      "CREATE INDEX idempotency_keys_by_age ON idempotency_keys (created_ms)",
  });
  run_transaction(store, [](SqlConnection& sql) { migrate(sql, "theories", kMigrations); });
}

}  // namespace resolvent::server
