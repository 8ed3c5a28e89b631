#include "server/net/listener.hpp"

#include <sstream>

namespace resolvent::server {
namespace {

using asio::ip::tcp;

std::string format_endpoint(const tcp::endpoint& endpoint) {
  return (std::ostringstream() << endpoint).str();
}

}  // namespace

tcp::endpoint resolve_endpoint(const Options& options) {
  asio::io_context context;
  IoError error;
  const auto entries = tcp::resolver(context).resolve(
      options.host, std::to_string(options.port),
      tcp::resolver::passive | tcp::resolver::numeric_service, error);
  if (error) throw std::runtime_error("cannot resolve " + options.host + ": " + error.message());
  // "localhost" may name both address families, and clients try IPv4 more often.
  for (const auto& entry : entries) {
    if (entry.endpoint().address().is_v4()) return entry.endpoint();
  }
  return entries.begin()->endpoint();
}

Listener::Listener(const tcp::endpoint& endpoint, const TlsContext* tls,
                   std::deque<ConnectionContext>& contexts, const Log& log)
    : tls_(tls),
      contexts_(contexts),
      log_(log),
      acceptor_(contexts.front().loop.get_context()),
      retry_timer_(acceptor_.get_executor()) {
  IoError error;
  acceptor_.open(endpoint.protocol(), error);
  if (!error) acceptor_.set_option(tcp::acceptor::reuse_address(true), error);
  if (!error) acceptor_.bind(endpoint, error);
  if (!error) acceptor_.listen(tcp::acceptor::max_listen_connections, error);
  if (error) {
    throw std::runtime_error("cannot listen on " + format_endpoint(endpoint) + ": " +
                             error.message());
  }
  endpoint_ = acceptor_.local_endpoint();
  accept_connection();
}

std::string Listener::get_url() const {
  return (tls_ != nullptr ? "https://" : "http://") + format_endpoint(endpoint_);
}

void Listener::accept_connection() {
  // The delay after a failed accept, for example when no file descriptor is available.
  constexpr std::chrono::milliseconds kRetryDelay{100};
  ConnectionContext& context = contexts_[accepted_count_++ % contexts_.size()];
  acceptor_.async_accept(
      context.loop.get_context(), [=, this, &context](IoError error, Socket socket) {
        if (!acceptor_.is_open()) return;
        const IoError previous_error = std::exchange(last_error_, error);
        if (error) {
          if (error != previous_error)
            log_.warning("cannot accept a connection: " + error.message());
          retry_timer_.expires_after(kRetryDelay);
          return retry_timer_.async_wait([this](IoError /*error*/) { accept_connection(); });
        }
        context.loop.post([this, &context, socket = std::move(socket)]() mutable {
          serve_http(context, Transport(std::move(socket), tls_));
        });
        accept_connection();
      });
}

void Listener::stop(ShutdownPhase phase) {
  contexts_.front().loop.post([this] {
    IoError ignored;
    acceptor_.close(ignored);
  });
  for (ConnectionContext& context : contexts_) {
    context.loop.post([&context, phase] {
      const std::vector connections(context.connections.begin(), context.connections.end());
      for (const std::shared_ptr<Connection>& connection : connections) connection->stop(phase);
    });
  }
}

}  // namespace resolvent::server
