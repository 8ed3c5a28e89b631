// Loads each NAME.pl of this folder, with NAME.in as its input, once in each mode. It must print
// NAME.out, which regenerate.sh has taken from SWI-Prolog.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "tests/support/modes.hpp"

namespace resolvent {
namespace {

using std::filesystem::path;

// These keep so much alive, for so many calls, that collecting at each call takes seconds or more.
const std::set<std::string> kTooLongForStress{"puzzle_hanoi", "puzzle_sudoku", "puzzle_tic_tac_toe",
                                              "puzzle_twenty_four", "script_long_loops"};

// Empty if there is no such file.
std::string text_of(path file, const char* extension) {
  std::ostringstream text;
  text << std::ifstream(file.replace_extension(extension)).rdbuf();
  return text.str();
}

std::vector<std::string> program_names() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(RESOLVENT_PROGRAMS_FOLDER)) {
    if (entry.path().extension() == ".pl") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

using Programs = testing::TestWithParam<std::string>;

TEST_P(Programs, PrintWhatSwiPrologPrints) {
  const path file = path(RESOLVENT_PROGRAMS_FOLDER) / GetParam();
  for (const Mode& mode : kModes) {
    if (mode.session.stress && kTooLongForStress.contains(GetParam())) continue;
    // These run as directives, and a load is not traced.
    if (mode.transcript.traces) continue;
    SCOPED_TRACE(mode.name);
    Stage stage(mode);
    Session session = stage.new_session();
    session.set_input(text_of(file, ".in"));
    std::ostringstream output;
    TranscriptOptions options = stage.options();
    options.output = &output;
    const Transcript complaints =
        transcribe_load(session, {.theory = text_of(file, ".pl")}, options);
    EXPECT_EQ(complaints, Transcript{});
    ASSERT_EQ(output.str(), text_of(file, ".out"));
  }
}

INSTANTIATE_TEST_SUITE_P(, Programs, testing::ValuesIn(program_names()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace resolvent
