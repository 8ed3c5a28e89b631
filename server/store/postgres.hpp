// The PostgreSQL backend, which replicas share.
#pragma once

#include "server/store/sql.hpp"

namespace resolvent::server {

inline bool is_postgres_url(std::string_view location) {
  return location.starts_with("postgresql://") || location.starts_with("postgres://");
}

// Connects at the first transaction, and reconnects after a failure. Rejects statements with blob
// parameters while the latest SqlConnection::size() found more than `max_bytes` of data.
std::unique_ptr<SqlConnection> open_postgres(std::string url, std::size_t max_bytes = SIZE_MAX);

}  // namespace resolvent::server
