// The Store, on each of its databases.
#include <gmock/gmock.h>

#include <future>

#include "server/store/store_factory.hpp"
#include "tests/e2e/services.hpp"

namespace resolvent::server {
namespace {

using namespace std::chrono_literals;

Part part(const std::string& name, const std::string& bytes) {
  return {name, std::make_shared<const std::string>(bytes)};
}

class EachStore : public testing::TestWithParam<std::string> {
 protected:
  EachStore() {
    options_.store = GetParam() == "PostgreSQL" ? database_.emplace().url() : folder_ / "store.db";
    reopen();
  }

  void reopen() {
    store_.reset();
    store_ = open_store(options_, 0, log_);
  }
  std::future<Store::Failure> submit(Store::Work work) {
    const auto outcome = std::make_shared<std::promise<Store::Failure>>();
    store_->submit(std::move(work),
                   [outcome](const Store::Failure& failure) { outcome->set_value(failure); });
    return outcome->get_future();
  }
  void run(Store::Work work) { EXPECT_EQ(submit(std::move(work)).get(), std::nullopt); }
  bool write(const RecordUpdate& change) {
    bool is_written = false;
    run([&](SqlConnection& sql) { is_written = write_record(sql, change); });
    return is_written;
  }
  std::optional<Record> read(const std::string& key) {
    std::optional<Record> record;
    run([&](SqlConnection& sql) { record = read_record(sql, key); });
    return record;
  }
  std::string part_names() {
    std::string names;
    run([&](SqlConnection& sql) {
      sql.run("SELECT name FROM parts ORDER BY name", {},
              [&](const SqlRow& row) { names += row.bytes(0); });
    });
    return names;
  }

  void swaps_only_the_version_that_it_replaces() {
    const std::string bytes("\0\xff'$1", 5);
    EXPECT_TRUE(write({"k", 0, "first"}));
    EXPECT_FALSE(write({"k", 0, "again"}));
    EXPECT_TRUE(write({"k", 1, bytes}));
    EXPECT_FALSE(write({"k", 1, "stale", {part("x", "")}}));
    EXPECT_FALSE(write({"missing", 1, ""}));
    run([](SqlConnection& sql) { erase_record(sql, "k", 1); });
    reopen();
    EXPECT_EQ(read("k").value().body, bytes);
    EXPECT_EQ(part_names(), "");
    run([](SqlConnection& sql) { erase_record(sql, "k", 2); });
    EXPECT_FALSE(read("k"));
  }

  void keeps_a_part_while_any_record_uses_it() {
    write({"one", 0, "", {part("a", "A"), part("b", "B")}});
    write({"two", 0, "", {part("b", "B")}});
    write({"one", 1, "", {{"a"}, part("c", "")}});
    EXPECT_EQ(part_names(), "abc");
    EXPECT_EQ(*read("one").value().parts.at("a"), "A");
    run([](SqlConnection& sql) { erase_record(sql, "two"); });
    EXPECT_EQ(part_names(), "ac");
    EXPECT_FALSE(read("one").value().is_damaged);
    run([](SqlConnection& sql) { sql.run("UPDATE parts SET body = $1", {Blob{"other"}}); });
    EXPECT_TRUE(read("one").value().is_damaged);
    run([](SqlConnection& sql) { erase_record(sql, "one"); });
  }

  void sweeps_what_has_expired() {
    const WallClock::time_point now = WallClock::now();
    write({"old", 0, "", {part("a", "")}, now - 1s});
    write({"renewed", 0, "", {part("b", "")}, now - 1s});
    run([&](SqlConnection& sql) {
      renew_record(sql, "renewed", now + 1s);
      sweep_records(sql, now);
    });
    run([](SqlConnection& sql) {
      sql.run("INSERT INTO parts VALUES ('unused', 0, $1)", {Blob{}});
      sweep_parts(sql);
    });
    EXPECT_FALSE(read("old"));
    EXPECT_EQ(part_names(), "b");
  }

  void undoes_only_the_work_that_fails() {
    std::promise<void> gate;
    submit([open = gate.get_future().share()](SqlConnection& /*sql*/) { open.wait(); });
    submit([](SqlConnection& sql) { write_record(sql, {"before"}); });
    std::future<Store::Failure> failure = submit([](SqlConnection& sql) {
      write_record(sql, {"undone"});
      sql.run("SELECT * FROM no_such_table");
    });
    submit([](SqlConnection& sql) { write_record(sql, {"after"}); });
    gate.set_value();
    EXPECT_THAT(failure.get().value_or(Store::Error{}).message,
                testing::HasSubstr("no_such_table"));
    // SQLite is probed, and found healthy.
    EXPECT_EQ(store_->failure().has_value(), store_->is_shared());
    EXPECT_TRUE(read("before") && read("after") && !read("undone"));
  }

  void refuses_the_tables_of_a_later_release() {
    const auto statements = std::to_array<std::string_view>(
        {"CREATE TABLE first (n BIGINT)", "CREATE TABLE second (n {blob})"});
    const auto migrate_to = [&](std::size_t count) {
      return submit([&](SqlConnection& sql) { migrate(sql, "test", {statements.data(), count}); })
          .get();
    };
    EXPECT_FALSE(migrate_to(1));
    EXPECT_FALSE(migrate_to(2));
    EXPECT_THAT(migrate_to(1).value_or(Store::Error{}).message,
                testing::HasSubstr("later release"));
  }

  void reads_one_version_while_another_server_writes() {
    write({"moving", 0, "1", {part("1a", ""), part("1b", "")}});
    const std::unique_ptr<Store> other = open_store(options_, 0, log_);
    std::optional<Record> record;
    run([&](SqlConnection& sql) {
      record = read_record(sql, "moving", [&](std::string_view name) {
        if (name != "1a") return true;
        other->submit(
            [](SqlConnection& its) { write_record(its, {"moving", 1, "2", {part("2", "")}}); });
        other->stop();
        return true;
      });
    });
    EXPECT_EQ(record.value().body, "2");
    EXPECT_FALSE(record.value().is_damaged);
  }

 private:
  e2e::Scratch folder_;
  std::optional<e2e::PostgresServer> database_;
  Options options_;
  Log log_{"off"};
  std::unique_ptr<Store> store_;
};

INSTANTIATE_TEST_SUITE_P(Stores, EachStore, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& store) { return store.param; });

// One test, since making a PostgreSQL database takes seconds.
TEST_P(EachStore, KeepsItsContract) {
  swaps_only_the_version_that_it_replaces();
  keeps_a_part_while_any_record_uses_it();
  sweeps_what_has_expired();
  undoes_only_the_work_that_fails();
  refuses_the_tables_of_a_later_release();
  if (GetParam() == "PostgreSQL") reads_one_version_while_another_server_writes();
}

}  // namespace
}  // namespace resolvent::server
