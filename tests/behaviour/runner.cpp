// Runs each *.cases file of this folder through the solver, once in each mode.
//
//   % A comment.
//   == A title starts a group. Its first lines are its theory.
//   p(1). p(2).
//   ?- p(X).
//      X = 1
//      X = 2
//   ?- p(3).  ~> false
//
// A goal starts with "?- ", and goes on in lines that start with "| ". Its expected transcript
// follows, each line indented or after " ~> ". In an expected line, "..." stands for any text. Each
// goal gets a new session on the loaded theory.
//
//   X = 1, Y = f(_A)     a solution, and after its bindings its constraints; "true" if it has none
//   false                there was no solution
//   more                 there are more than 20
//   choice point         the last solution left one; shown only for a goal that starts with "?! "
//   error: Formal        error(Formal, _) was not caught
//   throw: Ball          nor was another ball
//   halt: Code           timeout, memory_limit, output_limit, or the status of halt/1
//   refused: Kind        syntax, load or bad_request, and then for each fault:
//   fault: theory:1:5: Message
//   output: "text\n"     these come last, in this order
//   warning: Message
//   effect: Term
//
// A line that starts with "@" sets something for the rest of the group.
//
//   @flag iso true       a flag of the next load
//   @file name.pl        the lines that follow are this file
//   @theory              the lines that follow are the theory; after a goal, of one more load
//   @load                loads here, and expects a transcript as a goal does; otherwise a load
//                        must not be refused, and its output and warnings are ignored
//   @session             goals and loads share one session
//   @input text          one more line on user_input
//   @effects             shows effects
//   @messages            shows "message: Text" after each error or halt
//   @memory_mb 16        the session's limit
//   @timeout_ms 50       the time for each goal
//   @skip stress         not in a mode whose name has this word
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "tests/support/modes.hpp"

namespace resolvent {
namespace {

constexpr std::string_view kArrow = " ~> ";
constexpr std::string_view kAnyText = "...";

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return text.substr(0, text.find_last_not_of(' ') + 1);
}

// Removes and returns the text before a separator, or all of it.
std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + separator.size(), text.size()));
  return taken;
}

bool line_matches(std::string_view expected, std::string_view actual) {
  const std::size_t wildcard = expected.find(kAnyText);
  if (wildcard == std::string_view::npos) return expected == actual;
  if (!actual.starts_with(expected.substr(0, wildcard))) return false;
  for (std::size_t at = wildcard; at <= actual.size(); ++at) {
    if (line_matches(expected.substr(wildcard + kAnyText.size()), actual.substr(at))) return true;
  }
  return false;
}

std::string indented(const Transcript& lines) {
  std::string text;
  for (const std::string& line : lines) text += "   " + line + "\n";
  return text;
}

// One group's state, as its lines go by.
class Group {
 public:
  Group(Stage stage, std::string path) : stage_(std::move(stage)), path_(std::move(path)) {}

  void add_line(std::string_view line, int number) {
    if (check_ && line.starts_with("| ")) return add_to_check(line.substr(1));
    if (check_ && line.starts_with(' ')) return add_expected(line);
    finish();
    if (skipped_) return;
    if (line.starts_with("?- ") || line.starts_with("?! ") || line.starts_with("@load")) {
      check_ = {.line = number, .kind = line[1]};
      add_to_check(line.substr(line.starts_with('@') ? 5 : 3));
    } else if (line.starts_with('@')) {
      set(line.substr(1), number);
    } else if (text_ != nullptr) {
      text_->append(line).push_back('\n');
    } else if (!line.empty() && !line.starts_with('%')) {
      ADD_FAILURE_AT(path_.c_str(), number) << "a clause after a goal needs @theory";
    }
  }

  // Runs the goal or the load that is in hand.
  void finish() {
    if (!check_) return;
    const Check check = *std::exchange(check_, std::nullopt);
    const Transcript actual = check.kind == 'l' ? load() : solve(check);
    if (std::ranges::equal(check.expected, actual, line_matches)) return;
    ADD_FAILURE_AT(path_.c_str(), check.line) << "?- " << check.goal << "\nexpected:\n"
                                              << indented(check.expected) << "actual:\n"
                                              << indented(actual);
  }

 private:
  struct Check {
    int line;
    // The second character of its first line.
    char kind;
    std::string goal;
    Transcript expected;
  };

  void add_to_check(std::string_view line) {
    check_->goal.append(take_until(line, kArrow)).push_back('\n');
    add_expected(line);
  }

  void add_expected(std::string_view line) {
    while (!line.empty()) {
      const std::string_view expected = trimmed(take_until(line, kArrow));
      if (!expected.empty()) check_->expected.emplace_back(expected);
    }
  }

  void set(std::string_view line, int number) {
    const std::string_view name = take_until(line, " ");
    const std::string value(line);
    if (name == "flag" || name == "file" || name == "theory") has_source_ = true;
    if (name == "flag") {
      const std::string_view flag = take_until(line, " ");
      source_.flags.emplace_back(flag, line);
    } else if (name == "file") {
      text_ = &source_.files.emplace_back(value, "").second;
    } else if (name == "theory") {
      text_ = &source_.theory;
    } else if (name == "session") {
      shares_session_ = true;
    } else if (name == "input") {
      input_ += value + "\n";
    } else if (name == "effects") {
      query_options_.record_effects = true;
    } else if (name == "messages") {
      stage_.mode.transcript.shows_messages = true;
    } else if (name == "memory_mb") {
      stage_.mode.session.memory_limit = std::stoul(value) << 20;
    } else if (name == "timeout_ms") {
      stage_.mode.transcript.timeout = std::chrono::milliseconds(std::stol(value));
    } else if (name == "skip") {
      skipped_ = std::string_view(stage_.mode.name).contains(value);
    } else {
      ADD_FAILURE_AT(path_.c_str(), number) << "unknown setting @" << name;
    }
  }

  Session& session() {
    if (!session_ || !shares_session_) {
      session_ = stage_.new_session();
      session_->set_input(input_);
    }
    return *session_;
  }

  Transcript load() {
    has_source_ = false;
    text_ = nullptr;
    Transcript lines = transcribe_load(session(), std::exchange(source_, {}), stage_.options());
    if (!shares_session_) stage_.keep(*std::exchange(session_, std::nullopt));
    return lines;
  }

  Transcript solve(const Check& check) {
    if (has_source_) {
      Transcript lines = load();
      const bool loaded =
          lines.empty() || lines[0].starts_with("output") || lines[0].starts_with("warning");
      if (!loaded) return lines;
    }
    TranscriptOptions options = stage_.options();
    options.shows_choice_points = check.kind == '!';
    // Whether alternatives are open is not known while other branches are at work, and a traced
    // query tries clauses that indexing would skip.
    if (options.shows_choice_points) {
      options.workers = 0;
      options.traces = options.explains = false;
    }
    return transcribe(session(), check.goal, options, query_options_);
  }

  Stage stage_;
  std::string path_;
  QueryOptions query_options_;
  std::optional<Session> session_;
  Source source_;
  // Where a line of Prolog text goes.
  std::string* text_ = &source_.theory;
  std::string input_;
  std::optional<Check> check_;
  bool has_source_ = true;
  bool shares_session_ = false;
  bool skipped_ = false;
};

class CaseFile : public testing::Test {
 public:
  CaseFile(std::string path, const Mode& mode) : path_(std::move(path)), mode_(mode) {}

  void TestBody() override {
    const Stage stage(mode_);
    std::ifstream file(path_);
    std::optional<Group> group;
    int number = 0;
    for (std::string line; std::getline(file, line);) {
      ++number;
      if (line.starts_with("== ")) {
        if (group) group->finish();
        group.emplace(stage, path_);
      } else if (group) {
        group->add_line(line, number);
      } else if (!line.empty() && !line.starts_with('%')) {
        ADD_FAILURE_AT(path_.c_str(), number) << "this line is in no group";
      }
    }
    ASSERT_TRUE(group) << path_ << " has no group";
    group->finish();
  }

 private:
  std::string path_;
  Mode mode_;
};

}  // namespace
}  // namespace resolvent

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  for (const auto& entry : std::filesystem::directory_iterator(RESOLVENT_CASES_FOLDER)) {
    if (entry.path().extension() != ".cases") continue;
    const std::string path = entry.path();
    for (const resolvent::Mode& mode : resolvent::kModes) {
      testing::RegisterTest(
          entry.path().stem().c_str(), mode.name, nullptr, nullptr, path.c_str(), 1,
          [=]() -> testing::Test* { return new resolvent::CaseFile(path, mode); });
    }
  }
  return RUN_ALL_TESTS();
}
