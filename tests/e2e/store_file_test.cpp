// The store's file: where it is, who may use it, and what happens when it is damaged or full.
#include <sys/resource.h>

#include <fstream>

#include "server/store/records.hpp"
#include "server/store/sqlite.hpp"
#include "tests/e2e/durable.hpp"

namespace resolvent::e2e {
namespace {

namespace fs = std::filesystem;

const std::string kCountingRequest =
    R"j({"theory":"p(X) :- between(1, inf, X).","goal":"p(X)","limit":1,"keep":true})j";

class StoreFile : public OnAFile {
 protected:
  // No file of the server's can then be written, as on a disk that is full.
  void set_full(bool is_full) {
    const rlimit size{is_full ? 0 : RLIM_INFINITY, RLIM_INFINITY};
    ASSERT_EQ(prlimit(rest_->server.pid(), RLIMIT_FSIZE, &size, nullptr), 0);
  }
};

TEST_F(StoreFile, TheDefaultIsPrivateAndEachPortFindsItsOwnAgain) {
  const Words by_default = {"RESOLVENT_STORE=", "XDG_DATA_HOME=" + folder_ / "data"};
  const auto on_port = [&](std::uint16_t port) {
    return std::make_unique<Rest>(Words{"--port", std::to_string(port)}, by_default);
  };
  auto first = on_port(free_port());
  auto second = on_port(free_port());
  const std::uint16_t second_port = second->server.port();
  const std::array pages = {first->solve(kCountingRequest), second->solve(kCountingRequest)};
  const fs::path data = folder_ / "data/resolvent";
  EXPECT_TRUE(fs::exists(data / "store.db"));
  EXPECT_EQ(fs::status(data).permissions(), fs::perms::owner_all);
  for (const fs::directory_entry& file : fs::directory_iterator(data)) {
    EXPECT_EQ(file.status().permissions(), fs::perms::owner_read | fs::perms::owner_write) << file;
  }
  first.reset();
  second.reset();
  second = on_port(second_port);
  EXPECT_EQ(values_of(second->next(pages[1])), Json({2}));
  EXPECT_EQ(values_of(on_port(free_port())->next(pages[0])), Json({2}));
}

TEST_F(StoreFile, OneThatCannotBeUsedIsRefusedByName) {
  const auto refusal = [](const std::string& store) {
    testing::internal::CaptureStderr();
    const int status = ServerProcess({"--store", store}).wait();
    return std::to_string(status) + " " + testing::internal::GetCapturedStderr();
  };
  start();
  EXPECT_THAT(refusal(file_),
              HasSubstr("1 resolvent: cannot open the store " + file_ + ": another server is"));
  EXPECT_THAT(rest_->solve(kCountingRequest), Has(R"({"status":"more"})"));
  const std::string notes = folder_ / "notes.txt";
  std::ofstream(notes) << std::string(1000, 'x');
  EXPECT_THAT(refusal(notes), HasSubstr(notes + ": file is not a database"));
  EXPECT_EQ(fs::file_size(notes), 1000U);
  EXPECT_THAT(refusal("mysql://user:secret@127.0.0.1/"), Not(HasSubstr("secret")));
}

TEST_F(StoreFile, ADamagedStateIsGone) {
  start();
  const Json page = rest_->solve(kCountingRequest);
  talk_.connect(port());
  talk_.solve("forall(between(1, 2000, N), assertz(p(N)))");
  rest_.reset();
  const std::string sound = folder_ / "sound.db";
  fs::copy(file_, sound);

  using Harm = std::function<void(server::SqlConnection&)>;
  const auto statement = [](const char* text) -> Harm {
    return [text](server::SqlConnection& sql) { sql.run(text); };
  };
  // Cut short, under a checksum that fits.
  const Harm rewrite = [&](server::SqlConnection& sql) {
    for (const std::string& key :
         {"cursor/" + page["cursor"].get<std::string>().substr(0, 24), "session/" + talk_.id}) {
      const server::Record record = read_record(sql, key).value();
      write_record(sql, {key, record.version, record.body.substr(0, record.body.size() - 9)});
    }
  };
  for (const Harm& harm :
       {statement("UPDATE records SET body = substr(body, 1, 40)"),
        statement("UPDATE records SET body = zeroblob(length(body))"),
        statement("UPDATE parts SET body = substr(body, 2)"), statement("DELETE FROM parts"),
        statement("DELETE FROM uses"), rewrite}) {
    rest_.reset();
    fs::copy(sound, file_, fs::copy_options::overwrite_existing);
    harm(*server::open_sqlite_file(file_, 0));
    start();
    EXPECT_THAT(rest_->next(page), Has(kGone));
    EXPECT_EQ(talk_.connect(port()), 410U);
    EXPECT_EQ(rest_->client.call("GET", "/readyz").status, 200U);
  }
}

TEST_F(StoreFile, AFullDiskFailsReadinessAndLosesNothingInMemory) {
  start({"--save-after-ms", "10", "--evict-after-ms", "10"});
  set_full(true);
  Json page = rest_->solve(kCountingRequest);
  talk_.connect(port());
  talk_.solve("assertz(p(1))");
  rest_->await_readiness(false);
  EXPECT_THAT(json_of(rest_->client.call("GET", "/readyz")),
              Has(R"({"http":503,"error":{"message":"~the store is failing"}})"));
  page = rest_->next(page);
  EXPECT_EQ(values_of(page), Json({2}));
  EXPECT_EQ(values_of(talk_.solve("p(X)")), Json({1}));
  set_full(false);
  rest_->await_readiness(true);
  start();
  talk_.connect(port());
  EXPECT_EQ(values_of(rest_->next(page)), Json({3}));
  EXPECT_EQ(values_of(talk_.solve("p(X)")), Json({1}));
}

TEST_F(StoreFile, AReplyThatCannotBeSavedFirstIsAnErrorAndCanBeRetried) {
  start();
  const Json page = rest_->solve(kCountingRequest);
  talk_.connect(port());
  set_full(true);
  const auto failing = Has(R"({"http":503,"error":{"message":"~the store is failing"}})");
  EXPECT_THAT(rest_->next(page), failing);
  EXPECT_THAT(rest_->solve(kCountingRequest), failing);
  EXPECT_EQ(values_of(rest_->solve(R"({"goal":"X = 1"})")), Json({1}));
  talk_.socket->send(R"j({"op":"solve","goal":"X = 1, assertz(p(X))"})j");
  EXPECT_EQ(talk_.socket->receive(), "");
  EXPECT_EQ(talk_.socket->close_code(), 1013U);
  set_full(false);
  EXPECT_EQ(values_of(rest_->next(page)), Json({2}));
  ASSERT_EQ(talk_.connect(port()), 101U);
  EXPECT_EQ(values_of(talk_.events()), Json({1}));
  EXPECT_EQ(values_of(talk_.solve("p(X)")), Json({1}));
}

// golden_stores/ has a file from each release, and beside it what its clients held. None is ever
// changed.
const fs::path kReleasedStores = fs::path(RESOLVENT_E2E_FOLDER) / "golden_stores";

TEST_F(StoreFile, DISABLED_WriteThisRelease) {
  start({"--cursor-idle-ms", std::to_string(1LL << 40)});
  rest_->put(":- op(700, xfx, is_a). :- dynamic p/1. p(1). p(2). cat is_a animal.");
  rest_->update(R"({"add":{"p":[[3],[4]]},"remove":{"p":[[1]]}})");
  const Json first = rest_->solve(
      R"j({"use":"t","theory":"q(X) :- p(Y), X is Y * 10.","goal":"q(X)","limit":1,"keep":true})j");
  const Json second = rest_->next(first);
  talk_.connect(port());
  talk_.ask(R"j({"op":"consult","use":"t","flags":{"double_quotes":"atom"},
    "theory":":- op(200, xfy, and). r(X and Y) :- X is_a Y."})j");
  talk_.ask(R"j({"op":"solve","limit":1,"goal":
    "forall(between(1, 2000, N), assertz(n(N))), B is 2 ** 70, assertz(odd(B, 0.5, 'é')), n(X)"})j");
  rest_->update(R"({"add":{"p":[[5]]}})");
  rest_.reset();
  server::open_sqlite_file(file_, 0)->run("VACUUM");
  fs::create_directories(kReleasedStores);
  const std::string name = kReleasedStores / RESOLVENT_VERSION;
  fs::copy(file_, name + ".db", fs::copy_options::overwrite_existing);
  std::ofstream(name + ".json") << Json{{"used", {{"cursor", first["cursor"]}}},
                                        {"unused", {{"cursor", second["cursor"]}}},
                                        {"session", talk_.id}}
                                       .dump(2)
                                << '\n';
}

TEST_F(StoreFile, ThoseOfEarlierReleasesOpen) {
  int opened = 0;
  for (fs::path file : fs::directory_iterator(kReleasedStores)) {
    if (file.extension() != ".db") continue;
    SCOPED_TRACE(file);
    fs::copy(file, file_, fs::copy_options::overwrite_existing);
    const Json held = Json::parse(std::ifstream(file.replace_extension(".json")));
    start();
    EXPECT_EQ(rest_->all("p(X) ; X is_a _"), Json({2, 3, 4, 5, "cat"}));
    EXPECT_EQ(values_of(rest_->next(held["used"])), Json({30}));
    EXPECT_EQ(values_of(rest_->next(held["unused"], R"({"limit":9})")), Json({40}));
    ResumingClient client{.id = held["session"]};
    ASSERT_EQ(client.connect(port()), 101U);
    while (client.sequence < client.owed_until) client.event();
    EXPECT_EQ(values_of(client.solve("p(X) ; r(_ and X) ; aggregate_all(sum(N), n(N), X) ; "
                                     "odd(B, 0.5, \"é\"), X is B >> 69")),
              Json({2, 3, 4, 5, "animal", 2'001'000, 2}));
    rest_.reset();
    ++opened;
  }
  EXPECT_GT(opened, 0);
}

}  // namespace
}  // namespace resolvent::e2e
