// Reads lines from a terminal, with line editing and a persistent history. Not thread-safe.
#pragma once

#include <histedit.h>

#include <memory>
#include <string>

namespace resolvent::cli {

class LineEditor {
 public:
  LineEditor();
  LineEditor(const LineEditor&) = delete;
  LineEditor& operator=(const LineEditor&) = delete;

  // Returns the line including its terminator, or "" after Ctrl-D or Ctrl-C.
  std::string read_line(std::string prompt);
  void add_to_history(const std::string& entry);

 private:
  static char* get_prompt(EditLine* editor);

  std::unique_ptr<History, void (*)(History*)> history_;
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_;
  std::string history_file_;
  std::string prompt_;
};

}  // namespace resolvent::cli
