#include "clients/cli/terminal/terminal.hpp"

#include <termios.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <utility>

#include "clients/cli/commands/options.hpp"

namespace resolvent::cli {
namespace {

constexpr std::size_t kBufferBytes = 65'536;

// Global because a signal handler has no context argument.
std::atomic<bool> interrupted;

void on_interrupt(int /*signal*/) {
  if (interrupted.exchange(true)) _exit(kExitInterrupted);
}

bool write_all(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written_bytes = write(descriptor, text.data(), text.size());
    if (written_bytes < 0 && errno != EINTR) return false;
    if (written_bytes > 0) text.remove_prefix(written_bytes);
  }
  return true;
}

}  // namespace

std::atomic<bool>& install_interrupt_handler() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  sigaction(SIGINT, &action, nullptr);
  return interrupted;
}

void write_error(std::string_view text) { write_all(STDERR_FILENO, text); }

void StandardOutput::write(std::string_view text) {
  if (text.empty()) return;
  buffer_ += text;
  is_line_empty_ = text.back() == '\n';
  if (buffer_.size() >= kBufferBytes) flush();
}

void StandardOutput::start_line() {
  if (!is_line_empty_) write("\n");
}

void StandardOutput::flush() {
  if (write_all(STDOUT_FILENO, buffer_)) return buffer_.clear();
  // Exit silently if the reader has closed the pipe, as head(1) does.
  if (errno == EPIPE) _exit(128 + SIGPIPE);
  write_error("resolvent: cannot write the output: " + std::string(std::strerror(errno)) + "\n");
  _exit(kExitError);
}

bool StandardInput::is_terminal() { return isatty(STDIN_FILENO) != 0; }

char StandardInput::read_key() {
  termios saved_mode{};
  tcgetattr(STDIN_FILENO, &saved_mode);
  termios raw_mode = saved_mode;
  raw_mode.c_lflag &= ~(ICANON | ECHO | ISIG);
  raw_mode.c_cc[VMIN] = 1;
  raw_mode.c_cc[VTIME] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &raw_mode);
  char key = 0;
  const bool has_key = read(STDIN_FILENO, &key, 1) == 1;
  tcsetattr(STDIN_FILENO, TCSANOW, &saved_mode);
  return has_key ? key : '\0';
}

std::string_view StandardInput::peek_line() {
  std::size_t end = buffer_.find('\n', read_offset_);
  if (end == std::string::npos) buffer_.erase(0, std::exchange(read_offset_, 0));
  while (end == std::string::npos) {
    std::array<char, kBufferBytes> chunk;
    const ssize_t byte_count = read(STDIN_FILENO, chunk.data(), chunk.size());
    if (byte_count < 0) return {};
    if (byte_count == 0) return buffer_;
    buffer_.append(chunk.data(), byte_count);
    end = buffer_.find('\n', buffer_.size() - byte_count);
  }
  return std::string_view(buffer_).substr(read_offset_, end + 1 - read_offset_);
}

std::string StandardInput::read_line() { return consume_bytes(peek_line().size()); }

std::string StandardInput::read_available_lines() {
  const std::string_view first_line = peek_line();
  return consume_bytes(first_line.ends_with('\n') ? buffer_.rfind('\n') + 1 - read_offset_
                                                  : first_line.size());
}

std::string StandardInput::consume_bytes(std::size_t byte_count) {
  read_offset_ += byte_count;
  return buffer_.substr(read_offset_ - byte_count, byte_count);
}

}  // namespace resolvent::cli
