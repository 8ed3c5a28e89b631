// How the Store classifies and reports database errors.
#include <gmock/gmock.h>
#include <sqlite3.h>

#include <future>

#include "server/store/store_factory.hpp"
#include "tests/e2e/services.hpp"

namespace resolvent::server {
namespace {

using testing::HasSubstr;

// While it exists, it is SQLite's default VFS, and injects errors into writes and syncs of WAL
// files.
class FaultInjectingVfs : private sqlite3_vfs {
 public:
  FaultInjectingVfs() : sqlite3_vfs(*sqlite3_vfs_find("unix")) {
    zName = "fault_injecting";
    xOpen = open_file;
    sqlite3_vfs_register(this, 1);
  }
  FaultInjectingVfs(const FaultInjectingVfs&) = delete;
  FaultInjectingVfs& operator=(const FaultInjectingVfs&) = delete;
  ~FaultInjectingVfs() { sqlite3_vfs_unregister(this); }

  std::atomic<bool> is_sync_failing = false;
  std::atomic<bool> is_disk_full = false;

 private:
  static FaultInjectingVfs& get_instance() {
    return *static_cast<FaultInjectingVfs*>(sqlite3_vfs_find("fault_injecting"));
  }

  static int open_file(sqlite3_vfs* vfs, const char* name, sqlite3_file* file, int flags,
                       int* out_flags) {
    const int result = sqlite3_vfs_find("unix")->xOpen(vfs, name, file, flags, out_flags);
    if (result != SQLITE_OK || (flags & SQLITE_OPEN_WAL) == 0) return result;
    FaultInjectingVfs& self = get_instance();
    self.real_methods_ = file->pMethods;
    self.methods_ = *file->pMethods;
    self.methods_.xSync = [](sqlite3_file* wal, int sync_flags) {
      return get_instance().is_sync_failing ? SQLITE_IOERR_FSYNC
                                            : get_instance().real_methods_->xSync(wal, sync_flags);
    };
    self.methods_.xWrite = [](sqlite3_file* wal, const void* data, int size, sqlite3_int64 offset) {
      if (!get_instance().is_disk_full)
        return get_instance().real_methods_->xWrite(wal, data, size, offset);
      errno = ENOSPC;
      return SQLITE_FULL;
    };
    file->pMethods = &self.methods_;
    return result;
  }

  const sqlite3_io_methods* real_methods_ = nullptr;
  sqlite3_io_methods methods_{};
};

class StoreErrorTest : public testing::Test {
 protected:
  void open(const std::string& location) {
    options_.store = location;
    store_ = open_store(options_, 0, log_);
  }

  std::future<Store::Failure> submit(Store::Work work) {
    const auto result = std::make_shared<std::promise<Store::Failure>>();
    store_->submit(std::move(work),
                   [result](const Store::Failure& failure) { result->set_value(failure); });
    return result->get_future();
  }

  Store::Error expect_error(Store::Work work) {
    const Store::Failure failure = submit(std::move(work)).get();
    EXPECT_TRUE(failure);
    return failure.value_or(Store::Error{});
  }

  // Runs `work` in one transaction with another write, and checks that neither is run again.
  void expect_unknown_commit(const Store::Work& work) {
    std::promise<void> started;
    std::promise<void> released;
    submit([&](SqlConnection& /*sql*/) {
      started.set_value();
      released.get_future().wait();
    });
    started.get_future().wait();
    int run_count = 0;
    std::array results = {submit([&](SqlConnection& sql) {
                            ++run_count;
                            write_record(sql, {"key"});
                          }),
                          submit(work)};
    released.set_value();
    for (auto& result : results)
      EXPECT_TRUE(result.get().value_or(Store::Error{}).is_commit_unknown);
    EXPECT_EQ(run_count, 1);
  }

  FaultInjectingVfs vfs_;
  e2e::Scratch directory_;
  Options options_;
  Log log_{"off"};
  std::unique_ptr<Store> store_;
};

TEST_F(StoreErrorTest, FailedFsyncIsAnUnknownCommit) {
  open(directory_ / "store.db");
  expect_unknown_commit([this](SqlConnection& /*sql*/) { vfs_.is_sync_failing = true; });
}

TEST_F(StoreErrorTest, PostgresCommitIsUnknownOnlyWithoutAReply) {
  const e2e::PostgresServer database;
  ASSERT_TRUE(database.execute(
      "CREATE TABLE checked (n BIGINT UNIQUE DEFERRABLE INITIALLY DEFERRED);"
      "CREATE TABLE fatal (n BIGINT);"
      "CREATE FUNCTION terminate() RETURNS trigger LANGUAGE plpgsql AS "
      "'BEGIN PERFORM pg_terminate_backend(pg_backend_pid()), pg_sleep(10); RETURN NULL; END';"
      "CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON fatal INITIALLY DEFERRED "
      "FOR EACH ROW EXECUTE FUNCTION terminate()"));
  open(database.url());
  for (const char* statement : {"INSERT INTO checked VALUES (1), (1)",
                                "SELECT pg_terminate_backend(pg_backend_pid()), pg_sleep(10)"}) {
    EXPECT_FALSE(expect_error([&](SqlConnection& sql) { sql.run(statement); }).is_commit_unknown)
        << statement;
  }
  expect_unknown_commit([](SqlConnection& sql) { sql.run("INSERT INTO fatal VALUES (1)"); });
}

TEST_F(StoreErrorTest, FullDiskIsDistinguishedFromSizeLimit) {
  options_.limits.store_mb = 1;
  open(directory_ / "store.db");
  const auto write_bytes = [this](std::size_t size) {
    return expect_error(
        [size](SqlConnection& sql) { write_record(sql, {"key", 0, std::string(size, 'x')}); });
  };
  EXPECT_THAT(write_bytes(2'000'000).message, HasSubstr("1 MiB: --max-store-mb"));
  vfs_.is_disk_full = true;
  const Store::Error error = write_bytes(1000);
  EXPECT_THAT(error.message, HasSubstr("the disk is full"));
  EXPECT_THAT(error.message, testing::Not(HasSubstr("--max-store-mb")));
  EXPECT_FALSE(error.is_commit_unknown);
}

TEST_F(StoreErrorTest, ReadOnlyPostgresHostIsSkipped) {
  const e2e::PostgresServer standby;
  const e2e::PostgresServer primary;
  ASSERT_TRUE(standby.execute("ALTER DATABASE postgres SET default_transaction_read_only = on"));
  const std::string standby_url = standby.url();
  const std::string primary_url = primary.url();
  open(standby_url.substr(0, standby_url.rfind('/')) + "," +
       primary_url.substr(primary_url.find('@') + 1));
  EXPECT_TRUE(primary.execute("SELECT * FROM records"));
}

}  // namespace
}  // namespace resolvent::server
