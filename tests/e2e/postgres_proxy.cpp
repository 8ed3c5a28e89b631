#include "tests/e2e/postgres_proxy.hpp"

#include <netinet/in.h>
#include <poll.h>
#include <unistd.h>

#include <list>

namespace resolvent::e2e {
namespace {

// Calls `operation`, which is bind or connect, on a new socket for a port of 127.0.0.1.
int open_loopback_socket(std::uint16_t port, decltype(&connect) operation) {
  const int descriptor = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  if (operation(descriptor, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0) {
    throw std::system_error(errno, std::generic_category(), "the proxy cannot open a socket");
  }
  return descriptor;
}

}  // namespace

struct PostgresProxy::Connection {
  Connection(int client, int database) : client(client), database(database) {}
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() {
    close(client);
    close(database);
  }

  int client;
  int database;
  bool has_sent_marker = false;
  bool has_sent_commit = false;
};

PostgresProxy::PostgresProxy(const PostgresServer& database) {
  const int listener = open_loopback_socket(port_, bind);
  listen(listener, SOMAXCONN);
  const std::string url = database.url();
  const auto database_port = static_cast<std::uint16_t>(std::stoi(url.substr(url.rfind(':') + 1)));
  thread_ =
      std::jthread([=, this](const std::stop_token& stop) { run(stop, listener, database_port); });
}

std::string PostgresProxy::get_url() const {
  return "postgresql://resolvent@127.0.0.1:" + std::to_string(port_) + "/postgres";
}

void PostgresProxy::drop_commit_reply(std::string marker, bool then_disconnect) {
  const std::lock_guard lock(mutex_);
  marker_ = std::move(marker);
  then_disconnect_ = then_disconnect;
}

void PostgresProxy::run(const std::stop_token& stop, int listener, std::uint16_t database_port) {
  constexpr int kPollTimeoutMs = 10;
  std::list<Connection> connections;
  while (!stop.stop_requested()) {
    if (is_disconnected) connections.clear();
    std::vector<pollfd> sockets{{listener, POLLIN}};
    for (const Connection& connection : connections) {
      sockets.push_back({connection.client, POLLIN});
      sockets.push_back({connection.database, POLLIN});
    }
    poll(sockets.data(), is_stalled ? 0 : sockets.size(), kPollTimeoutMs);
    auto socket = sockets.begin() + 1;
    for (auto connection = connections.begin(); connection != connections.end(); socket += 2) {
      const bool is_open = (socket[0].revents == 0 || forward(*connection, true)) &&
                           (socket[1].revents == 0 || forward(*connection, false));
      connection = is_open ? std::next(connection) : connections.erase(connection);
    }
    if (sockets.front().revents == 0) continue;
    connections.emplace_back(accept4(listener, nullptr, nullptr, SOCK_CLOEXEC),
                             open_loopback_socket(database_port, connect));
  }
  close(listener);
}

bool PostgresProxy::forward(Connection& connection, bool is_from_client) {
  std::string bytes(65'536, '\0');
  const ssize_t size =
      read(is_from_client ? connection.client : connection.database, bytes.data(), bytes.size());
  if (size <= 0) return false;
  bytes.resize(size);
  const std::lock_guard lock(mutex_);
  if (is_from_client) {
    if (!marker_.empty() && bytes.contains(marker_)) connection.has_sent_marker = true;
    connection.has_sent_commit = connection.has_sent_marker && bytes.contains("COMMIT");
  } else if (connection.has_sent_commit) {
    marker_.clear();
    is_disconnected = then_disconnect_;
    ++dropped_reply_count;
    return false;
  }
  return send(is_from_client ? connection.database : connection.client, bytes.data(), bytes.size(),
              MSG_NOSIGNAL) == size;
}

}  // namespace resolvent::e2e
