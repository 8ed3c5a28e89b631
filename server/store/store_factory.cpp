#include "server/store/store_factory.hpp"

#include "server/store/postgres.hpp"
#include "server/store/sqlite.hpp"
#include "server/util/data_directory.hpp"

namespace resolvent::server {
namespace {

using namespace std::chrono_literals;

std::size_t get_max_bytes(const Options& options) {
  return options.limits.store_mb * protocol::kMebibyte;
}

// Opens store.db in the data directory. If a server on another port has locked it, opens
// store-PORT.db, which this port then uses whenever it exists, regardless of start order.
std::unique_ptr<SqlConnection> open_default_file(const Options& options, std::string& name,
                                                 const Log& log) {
  const std::filesystem::path directory = get_data_directory(options.data_dir);
  const std::filesystem::path port_file =
      directory / ("store-" + std::to_string(options.port) + ".db");
  std::error_code ignored;
  if (!exists(port_file, ignored)) {
    name = directory / "store.db";
    try {
      return open_sqlite_file(name, options.port, get_max_bytes(options));
    } catch (const StoreInUse& in_use) {
      if (options.port == 0 || in_use.get_port() == options.port) throw;
      log.warning("another server is using " + name + ", so this server uses " +
                  port_file.string());
    }
  }
  name = port_file;
  return open_sqlite_file(port_file, options.port, get_max_bytes(options));
}

// Returns true if `location` looks like a URL or a keyword/value string, even a mistyped one. It
// may contain a password, so it must not become a file name or appear in a message.
bool is_connection_string(std::string_view location) {
  const bool is_explicit_path =
      location.starts_with('/') || location.starts_with("./") || location.starts_with("../");
  if (!is_explicit_path)
    return location.find_first_of(":=@") != std::string_view::npos ||
           location.starts_with("postgresql//") || location.starts_with("postgres//");
  const bool has_credentials = location.find('@', location.find(':')) != std::string_view::npos;
  return has_credentials || location.contains("://") || location.contains("password=");
}

// Sets `name` to a description of the store that is safe to log.
std::unique_ptr<SqlConnection> open_database(const Options& options, std::size_t memory_bytes,
                                             std::string& name, const Log& log) {
  const std::string& location = options.store;
  if (location.empty()) return open_default_file(options, name, log);
  if (is_postgres_url(location)) {
    name = "postgresql";
    return open_postgres(location, get_max_bytes(options));
  }
  if (is_connection_string(location)) {
    throw std::runtime_error(
        "--store must be 'memory', a file path, or a URL of the form "
        "postgresql://USER@HOST/DATABASE; "
        "prefix a relative path with ./ if it contains ':', '=' or '@'");
  }
  name = location;
  if (location == "memory")
    return open_sqlite_in_memory(std::min(memory_bytes, get_max_bytes(options)));
  return open_sqlite_file(location, options.port, get_max_bytes(options));
}

}  // namespace

std::unique_ptr<Store> open_store(const Options& options, std::size_t memory_bytes,
                                  const Log& log) {
  // A record must outlive any request that started before its expiry.
  const auto grace_period = 2 * std::chrono::milliseconds(options.limits.timeout_ms) + 1min;
  std::string name;
  try {
    auto store =
        std::make_unique<Store>(open_database(options, memory_bytes, name, log), grace_period, log);
    log.info("the store is " + name);
    return store;
  } catch (const StoreError& error) {
    throw std::runtime_error("cannot open the store " + name + ": " + error.what());
  }
}

}  // namespace resolvent::server
