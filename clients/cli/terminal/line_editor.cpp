#include "clients/cli/terminal/line_editor.hpp"

#include <clocale>

#include "server/util/data_directory.hpp"

namespace resolvent::cli {
namespace {

constexpr int kMaxHistoryEntries = 1000;

EditLine* create_editor() {
  // libedit takes its encoding from the locale, and Prolog text is always UTF-8.
  std::setlocale(LC_CTYPE, "C.UTF-8");
  return el_init("resolvent", stdin, stdout, stderr);
}

}  // namespace

LineEditor::LineEditor() : history_(history_init(), history_end), editor_(create_editor(), el_end) {
  if (!history_ || !editor_) throw std::bad_alloc();
  const std::filesystem::path directory = server::get_data_directory("");
  try {
    server::create_private_directory(directory);
    history_file_ = directory / "history";
  } catch (const std::filesystem::filesystem_error&) {
    // The history is then not persisted.
  }
  HistEvent event;
  history(history_.get(), &event, H_SETSIZE, kMaxHistoryEntries);
  history(history_.get(), &event, H_SETUNIQUE, 1);
  history(history_.get(), &event, H_LOAD, history_file_.c_str());
  el_set(editor_.get(), EL_CLIENTDATA, this);
  el_set(editor_.get(), EL_PROMPT, get_prompt);
  el_set(editor_.get(), EL_EDITOR, "emacs");
  el_set(editor_.get(), EL_SIGNAL, 1);
  el_set(editor_.get(), EL_HIST, history, history_.get());
  el_set(editor_.get(), EL_BIND, "^R", "em-inc-search-prev", nullptr);
  el_set(editor_.get(), EL_BIND, "^W", "ed-delete-prev-word", nullptr);
  el_set(editor_.get(), EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
  el_source(editor_.get(), nullptr);
}

char* LineEditor::get_prompt(EditLine* editor) {
  void* self = nullptr;
  el_get(editor, EL_CLIENTDATA, &self);
  return static_cast<LineEditor*>(self)->prompt_.data();
}

std::string LineEditor::read_line(std::string prompt) {
  prompt_ = std::move(prompt);
  int count = 0;
  const char* line = el_gets(editor_.get(), &count);
  return line != nullptr ? line : "";
}

void LineEditor::add_to_history(const std::string& entry) {
  HistEvent event;
  history(history_.get(), &event, H_ENTER, entry.c_str());
  history(history_.get(), &event, H_SAVE, history_file_.c_str());
}

}  // namespace resolvent::cli
