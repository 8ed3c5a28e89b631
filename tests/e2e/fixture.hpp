// What the end-to-end tests share.
#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <source_location>
#include <thread>

#include "tests/e2e/client.hpp"

namespace resolvent::e2e {

using Json = nlohmann::json;
using testing::HasSubstr;

inline const std::string kEndless = R"({"goal":"repeat, fail","timeout_ms":300000})";

// Whether `actual` has all that `expected` has. A null member must be absent, and a string that
// starts with "~" need only occur.
inline bool fits(const Json& actual, const Json& expected) {
  if (expected.is_object() && actual.is_object()) {
    for (const auto& [key, value] : expected.items()) {
      if (!fits(actual.value(key, Json()), value)) return false;
    }
    return true;
  }
  if (expected.is_array() && actual.is_array()) return std::ranges::equal(actual, expected, fits);
  if (expected.is_string() && actual.is_string() && expected.get<std::string>().starts_with('~')) {
    return actual.get<std::string>().contains(expected.get<std::string>().substr(1));
  }
  return actual == expected;
}

MATCHER_P(Has, expected, expected) {  // NOLINT(readability-identifier-naming)
  *result_listener << arg.dump().substr(0, 2000);
  return fits(arg, Json::parse(expected));
}

// The body, with the HTTP status as its member "http".
inline Json json_of(const HttpReply& reply) {
  Json json = reply.body.empty() ? Json::object() : Json::parse(reply.body);
  json["http"] = reply.status;
  return json;
}

// Throws std::runtime_error, which fails the test, if `condition` stays false for 30 seconds.
template <typename Condition>
void await(Condition condition, std::source_location location = std::source_location::current()) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw std::runtime_error(std::string("timeout at ") + location.file_name() + ":" +
                               std::to_string(location.line()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

// A server, and one connection to it.
class Rest {
 public:
  explicit Rest(const Words& options = {}, const Words& environment = {})
      : server(options, environment), client(server.port()) {}

  Json solve(const std::string& body) { return json_of(client.call("POST", "/v1/solve", body)); }
  Json next(const Json& page, const std::string& body = "") {
    return json_of(client.call("POST", cursor_path(page) + "/next", body));
  }
  static std::string cursor_path(const Json& page) {
    return "/v1/cursors/" + page.at("cursor").get<std::string>();
  }
  // With --max-running, readiness tells how many requests are in progress.
  void await_readiness(bool ready) {
    await([&] { return (client.call("GET", "/readyz").status == 200) == ready; });
  }

  ServerProcess server;
  HttpClient client;
};

// Up to the next event that closes a request.
inline Json request_events(const std::function<Json()>& event) {
  Json all = Json::array({event()});
  while (all.back()["event"] != "end" && all.back()["event"] != "error") all.push_back(event());
  return all;
}

// The values of X in a page's solutions, or in a request's events.
inline Json values_of(const Json& reply) {
  Json values = Json::array();
  for (const Json& each : reply.is_array() ? reply : reply.at("solutions")) {
    if (each.contains("bindings")) values.push_back(each["bindings"]["X"]);
  }
  return values;
}

// A session, which outlasts its connections.
class ResumingClient {
 public:
  // Drops any connection, with no closing frame. Returns the HTTP status of the upgrade.
  unsigned connect(std::uint16_t port) {
    return connect(port, id.empty() ? "" : "?resume=" + id + "&after=" + std::to_string(sequence));
  }
  unsigned connect(std::uint16_t port, const std::string& query) {
    try {
      socket.emplace(port, Headers(), query);
    } catch (const UpgradeDeclined& declined) {
      return declined.status;
    }
    const Json hello = Json::parse(socket->receive());
    EXPECT_THAT(hello, Has(R"({"event":"hello","session":"~","seq":null})"));
    id = hello["session"];
    owed_until = hello["last_seq"];
    last_request_id = hello.value("last_request_id", Json());
    return socket->handshake().status;
  }

  // Throws std::exception if the connection ends.
  Json event() {
    Json event = Json::parse(socket->receive());
    EXPECT_EQ(event["seq"], ++sequence);
    return event;
  }
  Json events() {
    return request_events([this] { return event(); });
  }
  Json ask(const std::string& request) {
    socket->send(request);
    return events();
  }
  Json solve(const std::string& goal) { return ask(Json{{"op", "solve"}, {"goal", goal}}.dump()); }

  std::optional<SocketClient> socket;
  std::string id;
  std::uint64_t sequence = 0;
  std::uint64_t owed_until = 0;
  Json last_request_id;
};

// A server, and one session on it.
class Talk : public ResumingClient {
 public:
  explicit Talk(const Words& options = {}) : server(options) { connect(server.port()); }
  // Or the server would wait for an answer to its closing frame.
  ~Talk() { socket.reset(); }

  ServerProcess server;
};

}  // namespace resolvent::e2e
