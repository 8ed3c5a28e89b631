#include <gmock/gmock.h>

#include <filesystem>

#include "engine/solver/session.hpp"
#include "server/auth/authorizer.hpp"
#include "server/server.hpp"
#include "tests/e2e/services.hpp"

namespace resolvent::e2e {
namespace {

namespace fs = std::filesystem;

TEST(Embedding, AServerRunsOnTheCallersProgram) {
  Session session(Program::built_in());
  ASSERT_EQ(session.consult({.theory = "answer(42)."}).run(), Progress::Done);
  const server::Server server(std::move(session).freeze(), {.port = 0, .log_level = "error"});
  EXPECT_THAT(HttpClient(server.port()).call("POST", "/v1/solve", R"j({"goal":"answer(X)"})j").body,
              testing::HasSubstr(R"({"X":42})"));
}

TEST(Access, OffLoopbackATokenIsMadeAndKeptPrivately) {
  const Scratch scratch;
  const fs::path folder = scratch / "data";
  const server::Log log("error");
  const server::Options options{.data_dir = folder};
  EXPECT_EQ(server::Authorizer(options, true, log).get_token(), "");
  EXPECT_EQ(server::Authorizer({.no_auth = true, .data_dir = folder}, false, log).get_token(), "");

  const std::string token = server::Authorizer(options, false, log).get_token();
  EXPECT_EQ(token.size(), 32);
  EXPECT_EQ(server::Authorizer(options, false, log).get_token(), token);
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(folder / "token").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

}  // namespace
}  // namespace resolvent::e2e
