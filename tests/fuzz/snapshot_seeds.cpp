// snapshot_seeds FROM TO: runs each of the program target's seeds. It writes the session and the
// query at an early pause, and the session and the program that are left, less their checksums.
#include <filesystem>
#include <fstream>

#include "engine/solver/snapshot.hpp"
#include "tests/fuzz/sandbox.hpp"

namespace resolvent {
namespace {

std::string unsealed(std::string bytes) {
  bytes.resize(bytes.size() - sizeof(std::uint64_t));
  return bytes;
}

void write_seeds(const TheoryAndGoal& given, const std::string& path,
                 const SessionOptions& options) {
  Session session(built_in_program(), options);
  transcribe_load(session, {.theory = given.theory}, {.timeout = kFuzzTimeout});
  try {
    Query query = session.solve(given.goal);
    const Slice slice{.deadline = Clock::now() + kFuzzTimeout, .calls = 1 + given.goal.size() / 4};
    if (query.run(slice) == Progress::Paused) {
      std::ofstream(path + ".query")
          << unsealed(save_session(session)) << unsealed(save_query(query));
    }
  } catch (const Refusal&) {
    // A goal that cannot be read has no image.
  }
  run_briefly(session, given.goal);
  std::ofstream(path + ".session") << unsealed(save_session(session));
  std::ofstream(path + ".program") << unsealed(save_program(std::move(session).freeze()));
}

}  // namespace
}  // namespace resolvent

int main(int argc, char** argv) {
  using namespace resolvent;
  if (argc != 3) return 2;
  for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
    std::string text;
    std::getline(std::ifstream(entry.path()), text, '\0');
    with_small_limits([&](const SessionOptions& options) {
      write_seeds(TheoryAndGoal(text), argv[2] / entry.path().filename(), options);
    });
  }
}
