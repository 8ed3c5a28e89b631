// format/2,3 take any pattern, which is the first line, and any arguments, which are the rest.
#include "engine/syntax/token_format.hpp"
#include "engine/term/utf8.hpp"
#include "tests/fuzz/fuzzing.hpp"
#include "tests/fuzz/sandbox.hpp"

namespace resolvent {

void fuzz(std::string_view input) {
  input = input.substr(0, find_invalid_utf8(input));
  const std::size_t line_end = std::min(input.find('\n'), input.size());
  std::string arguments = "\"";
  append_escaped(arguments, input.substr(0, line_end), '"', false);
  arguments.append("\", [").append(input.substr(line_end)).append("])");
  with_small_limits([&](const SessionOptions& options) {
    Session session(built_in_program(), options);
    session.set_output_limit(options.memory_limit / 4);
    run_briefly(session, "format(" + arguments);
    run_briefly(session, "format(string(Text), " + arguments);
  });
}

}  // namespace resolvent
