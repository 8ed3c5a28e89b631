#include "server/store/sql.hpp"

namespace resolvent::server {

std::string format_size_limit(std::size_t max_bytes) {
  return " (the store's size limit is " + std::to_string(max_bytes >> 20) + " MiB: --max-store-mb)";
}

void migrate(SqlConnection& sql, std::string_view group,
             std::span<const std::string_view> statements) {
  constexpr std::string_view kBlob = "{blob}";
  sql.lock_schema();
  sql.run("CREATE TABLE IF NOT EXISTS versions (name TEXT PRIMARY KEY, version BIGINT NOT NULL)");
  const auto version = static_cast<std::size_t>(
      sql.integer("SELECT version FROM versions WHERE name = $1", {group}));
  if (version > statements.size()) {
    throw StoreError("it was written by a later release: the schema '" + std::string(group) +
                     "' has version " + std::to_string(version) +
                     ", and this release supports up to " + std::to_string(statements.size()));
  }
  if (version == statements.size()) return;
  for (const std::string_view step : statements.subspan(version)) {
    std::string statement(step);
    for (std::size_t offset = 0; (offset = statement.find(kBlob, offset)) != std::string::npos;) {
      statement.replace(offset, kBlob.size(), sql.blob_type());
    }
    sql.run(statement);
  }
  sql.run(
      "INSERT INTO versions VALUES ($1, $2) "
      "ON CONFLICT (name) DO UPDATE SET version = excluded.version",
      {group, std::ssize(statements)});
}

}  // namespace resolvent::server
