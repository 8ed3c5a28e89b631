// The SQLite backend.
#pragma once

#include <filesystem>

#include "server/store/sql.hpp"

namespace resolvent::server {

class StoreInUse : public StoreError {
 public:
  explicit StoreInUse(std::uint16_t port)
      : StoreError("another server is using it; pass a different --store"), port_(port) {}

  // The --port option of the server that holds the lock.
  std::uint16_t get_port() const { return port_; }

 private:
  std::uint16_t port_;
};

// Creates `file` and its directory with owner-only permissions if they do not exist. Locks the file
// against other servers, and records `port` in the lock. Throws StoreError.
std::unique_ptr<SqlConnection> open_sqlite_file(const std::filesystem::path& file,
                                                std::uint16_t port,
                                                std::size_t max_bytes = SIZE_MAX);
// Opens an in-memory database of at most `max_bytes`.
std::unique_ptr<SqlConnection> open_sqlite_in_memory(std::size_t max_bytes);

}  // namespace resolvent::server
