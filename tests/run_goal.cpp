// run_goal FILE GOAL...: loads a Prolog file, runs each goal, and prints what happens.
// RESOLVENT_NATIVE chooses the tier, as it does for the server.
#include <fstream>
#include <iostream>
#include <sstream>

#include "tests/support/transcript.hpp"

int main(int argc, char** argv) {
  using namespace resolvent;
  std::ifstream file(argc > 1 ? argv[1] : "");
  if (argc < 3 || !file) {
    std::cerr << "usage: run_goal FILE GOAL...   (FILE may be /dev/null)\n";
    return 2;
  }
  std::ostringstream theory;
  theory << file.rdbuf();

  constexpr std::size_t kMemoryLimit = std::size_t{2} << 30;
  const TranscriptOptions options{
      .shows_choice_points = true, .shows_messages = true, .output = &std::cout};
  const char* asked = std::getenv("RESOLVENT_NATIVE");
  const std::string_view tier = asked != nullptr ? asked : "auto";
  const Native native = tier == "off"      ? Native::Off
                        : tier == "always" ? Native::Always
                                           : Native::Auto;
  Session session(Program::built_in(native), {.memory_limit = kMemoryLimit});
  const auto print = [](const Transcript& lines) {
    for (const std::string& line : lines) std::cout << line << "\n";
  };
  print(transcribe_load(session, {.theory = theory.str()}, options));
  for (const char* goal : std::span(argv + 2, argv + argc))
    print(transcribe(session, goal, options));
}
