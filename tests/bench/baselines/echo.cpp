// Usage: bench_echo PORT
// Parses each request's JSON and sends it back, on one thread: the ceiling for a Beast service.
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http.hpp>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>

namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using Error = boost::system::error_code;
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<tcp, Executor>;
using Acceptor = asio::basic_socket_acceptor<tcp, Executor>;

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  explicit Connection(Socket socket) : socket_(std::move(socket)) {
    socket_.set_option(tcp::no_delay(true));
    response_.set(http::field::content_type, "application/json");
  }

  void read() {
    request_ = {};
    http::async_read(socket_, buffer_, request_, [self = shared_from_this()](Error error, auto) {
      if (!error) self->reply();
    });
  }

 private:
  void reply() {
    response_.body() = nlohmann::json::parse(request_.body(), nullptr, false).dump();
    response_.prepare_payload();
    http::async_write(socket_, response_, [self = shared_from_this()](Error error, auto) {
      if (!error) self->read();
    });
  }

  Socket socket_;
  boost::beast::flat_buffer buffer_;
  http::request<http::string_body> request_;
  http::response<http::string_body> response_;
};

void accept_forever(Acceptor& acceptor) {
  acceptor.async_accept([&acceptor](Error error, Socket socket) {
    if (!error) std::make_shared<Connection>(std::move(socket))->read();
    accept_forever(acceptor);
  });
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 2) return 2;
  asio::io_context context(1);
  const auto port = static_cast<asio::ip::port_type>(std::stoi(arguments[1]));
  Acceptor acceptor(context.get_executor(), {asio::ip::address_v4::loopback(), port});
  accept_forever(acceptor);
  context.run();
}
