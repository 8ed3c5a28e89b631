// HTTP, WebSocket and TLS on the wire, and who is let in.
#include <fstream>

#include "tests/e2e/fixture.hpp"
#include "tests/e2e/raw_client.hpp"
#include "tests/e2e/services.hpp"

namespace resolvent::e2e {
namespace {

using namespace std::chrono_literals;
using namespace std::string_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::Not;
using testing::StartsWith;

constexpr std::string_view kEndOfHead = "\r\n\r\n";

std::string head_for(const ServerProcess& server, const std::string& request) {
  RawClient client(server.port());
  client.send(request);
  return client.receive(kEndOfHead);
}

bool starts(const Words& options) {
  ServerProcess server(options);
  if (server.port() == 0) server.wait();
  return server.port() != 0;
}

TEST(Wire, WhatHttpForbidsIsRefusedAndWhatItAllowsIsTaken) {
  const ServerProcess server;
  const std::string post = "POST /v1/solve HTTP/1.1\r\nHost: localhost\r\n";
  const std::string upgrade =
      "GET /v1/session HTTP/1.1\r\nHost: localhost\r\nConnection: upgrade\r\nUpgrade: "
      "websocket\r\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"GET /healthz HTTP/1.0\r\n\r\n", "200"},
      {"GET /healthz HTTP/1.1\r\n\r\n", "400"},
      {"GET /healthz HTTP/1.1\r\nHost: localhost\r\nHost: localhost\r\n\r\n", "400"},
      {"\r\nGET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", "200"},
      {"GET http://localhost/healthz?a HTTP/1.1\r\nHost: example.test\r\n\r\n", "200"},
      {"GET http://example.test/healthz HTTP/1.1\r\nHost: localhost\r\n\r\n", "403"},
      {"BREW /v1/solve HTTP/1.1\r\nHost: localhost\r\n\r\n", "405"},
      {post + "Transfer-Encoding: chunked\r\n\r\n2;a=b\r\n{}\r\n0\r\nOrigin: null\r\n\r\n", "200"},
      {post + "Transfer-Encoding: identity\r\nContent-Length: 2\r\n\r\n{}", "400"},
      {post + "Transfer-Encoding: gzip, chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n", "400"},
      {post + "Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n{}", "400"},
      {post + "Content-Length: 2\r\nContent-Length: 3\r\n\r\n{} ", "400"},
      {"POST /v1/solve HTTP/1.0\r\nTransfer-Encoding: chunked\r\n\r\n2\r\n{}\r\n0\r\n\r\n", "400"},
      {post + "Content-Encoding: gzip\r\nContent-Length: 2\r\n\r\n{}", "415"},
      {post + "Expect: 100-continue\r\nContent-Length: 99999999\r\n\r\n", "413"},
      {post + "Transfer-Encoding: chunked\r\n\r\nfffffff\r\n", "413"},
      {upgrade + "Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: short\r\n\r\n", "400"},
      {upgrade + "Sec-WebSocket-Version: 8\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n\r\n",
       "426"},
  };
  for (const auto& [request, status] : cases) {
    EXPECT_THAT(head_for(server, request),
                AllOf(StartsWith("HTTP/1.1 " + status), HasSubstr(" GMT\r\n")))
        << request;
  }
}

TEST(Wire, AHeaderOfManyFieldsCountsAsAWhole) {
  const ServerProcess server({"--max-header-bytes", "6000"});
  Headers fields;
  while (fields.size() < 70) fields["X-" + std::to_string(fields.size())] = std::string(100, 'x');
  EXPECT_THAT(head_for(server, http_request("GET", "/healthz", "", fields)), HasSubstr(" 413 "));
}

TEST(Wire, WhateverTakesGetTakesHead) {
  Rest rest;
  const std::string cursor = Rest::cursor_path(rest.solve(R"({"goal":"repeat","limit":0})"));
  RawClient client(rest.server.port());
  for (const std::string& path :
       {"/readyz"s, "/metrics"s, "/v1/queries"s, "/v1/theories"s, "/openapi.json"s, cursor}) {
    client.send(http_request("HEAD", path));
    EXPECT_THAT(client.receive(kEndOfHead),
                AllOf(StartsWith("HTTP/1.1 200"), Not(HasSubstr("Content-Length: 0"))))
        << path;
    EXPECT_THAT(rest.client.call("PATCH", path).headers["Allow"], StartsWith("GET, HEAD")) << path;
  }
  EXPECT_EQ(rest.client.call("PUT", cursor).headers["Allow"], "GET, HEAD, DELETE");
}

TEST(Wire, AMessageMayComeInFragmentsAroundAPing) {
  const ServerProcess server;
  RawClient client(server.port());
  EXPECT_THAT(client.open_session(), HasSubstr("s3pPLMBiTxaQ9kYGzzhZRbK+xOo="));
  client.send(frame(0x01, "{\"op\":\"solve\",\"goal\":\"X = '\xC3") + frame(0x89, "knock") +
              frame(0x00, "") + frame(0x80, "\xA9'\"}"));
  EXPECT_THAT(client.receive(R"("end")"),
              AllOf(HasSubstr("\x8A\x05knock"), HasSubstr("{\"X\":\"\xC3\xA9\"}")));
  client.send(frame(0x02, "a") + frame(0x80, "b") + frame(0x81, R"({"id":7,"op":"reset"})"));
  EXPECT_THAT(client.receive(R"({"id":7,"seq":4,)"), HasSubstr("must be a text frame"));
  client.send(frame(0x88, "\x03\xE8"));
  EXPECT_THAT(client.receive(), EndsWith("\x88\x02\x03\xE8"));
}

TEST(Wire, ABrokenFrameGetsItsCloseCode) {
  const ServerProcess server;
  const std::vector<std::pair<std::string, char>> cases = {
      {frame(0x81, "\xFF"), '\xEF'},  // 1007
      {"\x81\x02{}", '\xEA'},         // 1002, since it has no mask
      {frame(0x80, "{}"), '\xEA'},    // it continues nothing
      {frame(0x83, ""), '\xEA'},      // no such opcode
  };
  for (const auto& [bytes, code] : cases) {
    RawClient client(server.port());
    client.open_session();
    client.send(bytes);
    EXPECT_THAT(client.receive(), EndsWith("\x88\x02\x03"s + code));
  }
}

TEST(SlowPeers, ARequestThatTricklesGets408) {
  const ServerProcess server({"--max-stall-ms", "100"});
  for (const std::string start : {"GET /healthz HTTP/1.1\r\nSlow: ",
                                  "POST /v1/solve HTTP/1.0\r\nContent-Length: 1000000\r\n\r\n"}) {
    RawClient client(server.port());
    client.send(start);
    const std::jthread trickle([&](const std::stop_token& stop) {
      while (!stop.stop_requested() && client.send(" ")) std::this_thread::sleep_for(20ms);
    });
    EXPECT_THAT(client.receive(), AllOf(StartsWith("HTTP/1.1 408"), HasSubstr("--max-stall-ms")));
  }
}

TEST(SlowPeers, AMessageThatNeverEndsClosesItsSession) {
  const ServerProcess server({"--max-stall-ms", "50"});
  RawClient client(server.port());
  client.open_session();
  client.send(frame(0x01, "{"));
  const std::jthread pings([&](const std::stop_token& stop) {
    while (!stop.stop_requested() && client.send(frame(0x8A, "")))
      std::this_thread::sleep_for(20ms);
  });
  EXPECT_THAT(client.receive("--max-stall-ms"), HasSubstr("\x03\xF0"));  // 1008
}

TEST(SlowPeers, ASilentSessionIsPingedAndThenDropped) {
  const ServerProcess server({"--connection-idle-ms", "400"});
  RawClient client(server.port());
  client.open_session();
  EXPECT_THAT(client.receive(), EndsWith("\x89\x00"s));
}

TEST(Access, TheQueryTokenNeitherWritesNorManages) {
  const Scratch folder;
  std::ofstream(folder / "full") << "\xEF\xBB\xBFsesame\r\n";
  std::ofstream(folder / "query") << "guest";
  const ServerProcess server(
      {"--token-file", folder / "full", "--query-token-file", folder / "query"});
  struct Case {
    std::string method;
    std::string path;
    std::string body;
    std::array<unsigned, 3> statuses;  // with a wrong token, the query token and the full one
  };
  const std::vector<Case> cases = {
      {"PUT", "/v1/theories/t", "{}", {401, 403, 200}},
      {"POST", "/v1/theories/t/facts", R"({"add":{"p":[[1]]}})", {401, 403, 200}},
      {"GET", "/v1/theories/t", "", {401, 200, 200}},
      {"POST", "/v1/solve", R"({"use":"t"})", {401, 200, 200}},
      {"DELETE", "/v1/theories/t", "", {401, 403, 204}},
      {"GET", "/metrics", "", {401, 200, 200}},
      {"GET", "/v1/queries", "", {401, 403, 200}},
      {"DELETE", "/v1/queries/1", "", {401, 403, 404}},
      {"GET", "/readyz", "", {200, 200, 200}},
      {"GET", "/readyz", "a body", {401, 200, 200}},
  };
  for (const Case& each : cases) {
    const auto status = [&](const std::string& token) {
      return HttpClient(server.port())
          .call(each.method, each.path, each.body, {{"Authorization", "Bearer " + token}})
          .status;
    };
    EXPECT_EQ((std::array{status(""), status("guest"), status("sesame")}), each.statuses)
        << each.method << ' ' << each.path;
  }
  SocketClient session(server.port(), {{"Sec-WebSocket-Protocol", "resolvent, bearer.guest"}});
  EXPECT_THAT(session.receive(), HasSubstr("hello"));
}

TEST(Access, UnsafeOrUnusableOptionsStopTheStart) {
  const Scratch folder;
  std::ofstream(folder / "empty") << "\n";
  std::ofstream(folder / "two") << "one\ntwo\n";
  make_certificate(folder / "cert", folder / "key");
  make_certificate(folder / "other-cert", folder / "other-key");
  for (const Words& options : std::vector<Words>{
           {"--token-file", folder / "missing"},
           {"--token-file", folder / "empty"},
           {"--token-file", folder / "two"},
           {"--token", "same", "--query-token", "same"},
           {"--no-auth", "--query-token", "guest"},
           {"--cors-origin", "*"},
           {"--cors-origin", "https://app.example.test/"},
           {"--cors-origin", "null"},
           {"--tls-cert", folder / "cert"},
           {"--tls-cert", folder / "missing", "--tls-key", folder / "key"},
           {"--tls-cert", folder / "cert", "--tls-key", folder / "other-key"},
       }) {
    EXPECT_FALSE(starts(options)) << testing::PrintToString(options);
  }
  EXPECT_TRUE(starts({"--cors-origin", "*", "--token", "sesame"}));
}

TEST(Cors, OnlyAListedOriginIsLetIn) {
  const std::string app = "https://app.example.test";
  const std::string allow = "Access-Control-Allow-Origin";
  for (const bool has_token : {false, true}) {
    const ServerProcess server({"--cors-origin", "http://localhost:3000," + app},
                               has_token ? Words{"RESOLVENT_TOKEN=sesame"} : Words{});
    const auto call = [&](const std::string& method, const std::string& origin) {
      return HttpClient(server.port())
          .call(method, "/v1/theories", "",
                {{"Origin", origin}, {"Access-Control-Request-Method", "GET"}});
    };
    HttpReply reply = call("OPTIONS", app);
    EXPECT_EQ(reply.status, 204);
    EXPECT_EQ(reply.headers[allow], app);
    EXPECT_THAT(reply.headers["Access-Control-Allow-Headers"], HasSubstr("Authorization"));
    reply = call("GET", app);
    EXPECT_EQ(reply.status, has_token ? 401 : 200);
    EXPECT_EQ(reply.headers[allow], app);
    EXPECT_EQ(reply.headers["Vary"], "Origin");
    for (const std::string method : {"OPTIONS", "GET"}) {
      reply = call(method, app + ".other.test");
      EXPECT_EQ(reply.status, has_token && method == "GET" ? 401 : 403);
      EXPECT_FALSE(reply.headers.contains(allow));
    }
  }
}

TEST(Tls, CarriesRequestsAndSessionsOfAnySize) {
  const Scratch folder;
  make_certificate(folder / "cert", folder / "key");
  ServerProcess server(
      {"--tls-cert", folder / "cert", "--tls-key", folder / "key", "--io-threads", "2"});
  EXPECT_THAT(head_for(server, http_request("GET", "/healthz")), Not(HasSubstr("HTTP")));

  RawClient client(server.port(), folder / "cert");
  const std::string text(3'000'000, 'x');
  client.send(
      http_request("POST", "/v1/solve", R"({"goal":"X = Y","bindings":{"Y":")" + text + "\"}}") +
      http_request("GET", "/healthz"));
  EXPECT_NE(client.receive("}}\n").find("\"X\":\"" + text + "\",\"Y\":\"" + text + '"'),
            std::string::npos);
  EXPECT_THAT(client.receive("}\n"), EndsWith("{\"status\":\"ok\"}\n"));

  EXPECT_THAT(client.open_session(), StartsWith("HTTP/1.1 101"));
  client.send(frame(0x81, R"j({"op":"solve","goal":"between(1, 20000, X)","limit":99999})j"));
  EXPECT_TRUE(client.receive(R"("status":"done")").contains(R"({"X":20000})"));
  client.send(frame(0x88, "\x03\xE8"));
  EXPECT_THAT(client.receive(), EndsWith("\x88\x02\x03\xE8"));

  const RawClient mute(server.port());
  server.terminate();
  EXPECT_EQ(server.wait(), 0);
}

}  // namespace
}  // namespace resolvent::e2e
