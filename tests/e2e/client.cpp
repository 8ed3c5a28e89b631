#include "tests/e2e/client.hpp"

#include <gtest/gtest.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <boost/asio/ip/tcp.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <csignal>

namespace resolvent::e2e {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
namespace http = beast::http;
namespace websocket = beast::websocket;
using asio::ip::tcp;

// A test that waits for something that never comes ends after this many seconds.
constexpr unsigned kPatience = 120;

tcp::endpoint loopback(std::uint16_t port) { return {asio::ip::address_v4::loopback(), port}; }

HttpReply to_reply(const http::response<http::string_body>& response) {
  HttpReply reply{response.result_int(), {}, response.body()};
  for (const auto& field : response) reply.headers[field.name_string()] = field.value();
  return reply;
}

}  // namespace

std::vector<char*> pointers_to(Words& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

ServerProcess::ServerProcess(const Words& options, const Words& environment) {
  Words arguments = {RESOLVENT_EXECUTABLE, "serve", "--host", "127.0.0.1", "--log-level", "error"};
  arguments.insert(arguments.end(), options.begin(), options.end());
  if (!std::ranges::contains(options, "--port")) arguments.insert(arguments.end(), {"--port", "0"});
  Words variables = environment;
  // Unless the test says otherwise. So none touches the user's data folder.
  variables.insert(variables.end(), {"RESOLVENT_PORT=0", "RESOLVENT_STORE=memory"});
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("RESOLVENT_")) variables.emplace_back(*variable);
  }
  const std::vector<char*> argv = pointers_to(arguments);
  const std::vector<char*> envp = pointers_to(variables);

  std::array<int, 2> output{};
  if (pipe(output.data()) != 0) throw std::runtime_error("no pipe");
  alarm(kPatience);
  pid_ = fork();
  if (pid_ < 0) throw std::runtime_error("no process");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output[1], STDOUT_FILENO);
    execve(argv[0], argv.data(), envp.data());
    _exit(127);
  }
  close(output[1]);
  std::string line;
  for (char next = 0; read(output[0], &next, 1) == 1 && next != '\n';) line += next;
  close(output[0]);
  if (!line.empty()) port_ = std::stoi(line.substr(line.rfind(':') + 1));
}

ServerProcess::~ServerProcess() {
  if (pid_ == 0) return;
  terminate();
  EXPECT_EQ(wait(), 0);
}

void ServerProcess::terminate() const {
  if (pid_ > 0) kill(pid_, SIGTERM);
}

void ServerProcess::crash() {
  kill(pid_, SIGKILL);
  wait();
}

int ServerProcess::wait() {
  int status = 0;
  waitpid(std::exchange(pid_, 0), &status, 0);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string http_request(const std::string& method, const std::string& path,
                         const std::string& body, Headers headers) {
  headers.try_emplace("Host", "127.0.0.1");
  if (!headers.contains("Transfer-Encoding")) {
    headers.try_emplace("Content-Length", std::to_string(body.size()));
  }
  std::string text = method + " " + path + " HTTP/1.1\r\n";
  for (const auto& [name, value] : headers) text.append(name).append(": ").append(value) += "\r\n";
  return text + "\r\n" + body;
}

struct HttpClient::State {
  asio::io_context context;
  tcp::socket socket{context};
  beast::flat_buffer buffer;
};

HttpClient::HttpClient(std::uint16_t port) : state_(std::make_unique<State>()) {
  state_->socket.connect(loopback(port));
  state_->socket.set_option(tcp::no_delay(true));
}

HttpClient::~HttpClient() = default;

void HttpClient::send(const std::string& bytes) {
  asio::write(state_->socket, asio::buffer(bytes));
}

HttpReply HttpClient::receive() {
  http::response_parser<http::string_body> parser;
  parser.body_limit(boost::none);
  http::read(state_->socket, state_->buffer, parser);
  return to_reply(parser.get());
}

HttpReply HttpClient::call(const std::string& method, const std::string& path,
                           const std::string& body, const Headers& headers) {
  send(http_request(method, path, body, headers));
  return receive();
}

struct SocketClient::State {
  asio::io_context context;
  websocket::stream<tcp::socket, false> stream{context};
  HttpReply handshake;
  unsigned pongs = 0;
};

SocketClient::SocketClient(std::uint16_t port, const Headers& headers, const std::string& query)
    : state_(std::make_unique<State>()) {
  auto& stream = state_->stream;
  stream.next_layer().connect(loopback(port));
  stream.next_layer().set_option(tcp::no_delay(true));
  stream.set_option(websocket::stream_base::decorator([headers](websocket::request_type& request) {
    for (const auto& [name, value] : headers) request.set(name, value);
  }));
  stream.control_callback([this](websocket::frame_type kind, beast::string_view /*payload*/) {
    if (kind == websocket::frame_type::pong) ++state_->pongs;
  });
  websocket::response_type response;
  beast::error_code error;
  stream.handshake(response, "127.0.0.1", "/v1/session" + query, error);
  if (error) throw UpgradeDeclined(response.result_int());
  state_->handshake = to_reply(response);
}

SocketClient::~SocketClient() = default;

const HttpReply& SocketClient::handshake() const { return state_->handshake; }
unsigned SocketClient::close_code() const { return state_->stream.reason().code; }
unsigned SocketClient::pongs() const { return state_->pongs; }
void SocketClient::ping() { state_->stream.ping({}); }
void SocketClient::close(std::uint16_t code) { state_->stream.close(code); }

void SocketClient::send(const std::string& message, bool binary) {
  state_->stream.binary(binary);
  state_->stream.write(asio::buffer(message));
}

std::string SocketClient::receive() {
  beast::flat_buffer buffer;
  beast::error_code error;
  state_->stream.read(buffer, error);
  if (error && error != websocket::error::closed) throw beast::system_error(error);
  return beast::buffers_to_string(buffer.data());
}

}  // namespace resolvent::e2e
