// The standard streams and SIGINT handling. The classes are not thread-safe.
#pragma once

#include <atomic>
#include <string>
#include <string_view>

namespace resolvent::cli {

// Installs a SIGINT handler, and returns the flag that it sets. SIGINT also interrupts blocking
// reads. A second SIGINT while the flag is set exits the process.
std::atomic<bool>& install_interrupt_handler();

// Writes `text` to standard error, unbuffered.
void write_error(std::string_view text);

// Buffered standard output. A write error exits the process.
class StandardOutput {
 public:
  StandardOutput() = default;
  StandardOutput(const StandardOutput&) = delete;
  StandardOutput& operator=(const StandardOutput&) = delete;
  ~StandardOutput() { flush(); }

  void write(std::string_view text);
  // Writes a newline unless the current line is empty.
  void start_line();
  void flush();

 private:
  std::string buffer_;
  bool is_line_empty_ = true;
};

// Standard input, read on demand. Results include line terminators, and are empty at end of input
// or when SIGINT interrupts the read.
class StandardInput {
 public:
  static bool is_terminal();
  // Reads one key press from the terminal without echo.
  static char read_key();

  // The result is valid until the next call.
  std::string_view peek_line();
  std::string read_line();
  // Returns all complete buffered lines. Blocks until there is at least one.
  std::string read_available_lines();

 private:
  std::string consume_bytes(std::size_t byte_count);

  std::string buffer_;
  std::size_t read_offset_ = 0;
};

}  // namespace resolvent::cli
