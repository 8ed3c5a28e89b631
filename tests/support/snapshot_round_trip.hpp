// Saves and restores running queries.
#pragma once

#include <array>
#include <random>

#include "engine/solver/snapshot.hpp"

namespace resolvent {

// Keeps two restored copies of a program, one in bytecode and one in native code. Each move takes a
// session and its query from one to the other.
class Relocator {
 public:
  explicit Relocator(Program bytecode = Program::built_in(Native::Off),
                     Program native = Program::built_in(Native::Always))
      : programs_{std::move(bytecode), std::move(native)} {}

  const Program& program() const { return programs_.at(moves_ % 2); }

  // `frozen` lies on program(), and takes its place.
  void adopt(const Program& frozen) {
    const std::string bytes = save_program(frozen);
    for (Program& program : programs_) program = restore_program(bytes, program);
  }

  void move(Session& session, Query& query, const SessionOptions& session_options,
            const QueryOptions& query_options) {
    save(session);
    const std::string image = save_query(query);
    discard(std::move(query));
    ++moves_;
    session = restore_session(session_bytes_, program(), session_options);
    for (const std::string& record : change_records_) restore_session_changes(record, session);
    query = restore_query(image, session, query_options);
  }

  // How many calls to run before a query's next move. The gaps widen, so that a long run with much
  // data is moved only dozens of times.
  std::size_t next_gap(std::size_t calls_so_far) {
    constexpr std::size_t kFirstGaps = 5;
    return 1 + random_() % (kFirstGaps + calls_so_far / 2);
  }

 private:
  // Appends a change record if it can, and saves in full after every few.
  void save(Session& session) {
    constexpr std::size_t kMaxRecordCount = 3;
    std::optional<std::string> record;
    if (change_records_.size() < kMaxRecordCount) record = save_session_changes(session);
    if (record) {
      change_records_.push_back(std::move(*record));
    } else {
      session_bytes_ = save_session(session);
      change_records_.clear();
    }
  }

  std::string session_bytes_;
  std::vector<std::string> change_records_;
  std::array<Program, 2> programs_;
  std::size_t moves_ = 0;
  std::minstd_rand random_;
};

}  // namespace resolvent
