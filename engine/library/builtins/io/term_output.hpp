// Term output for write_term/2, format/2 and related built-ins. A TermOutput borrows its Request,
// and lives within one call of a primitive.
#pragma once

#include <unordered_map>

#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/library/builtins/io/streams.hpp"
#include "engine/syntax/writer.hpp"

namespace resolvent {

enum class WriteStyle : std::uint8_t { Plain, Write, Quoted, Print, Canonical };

class TermOutput {
 public:
  TermOutput(const Request& request, WriteStyle style);

  // `options` is an option list of write_term/2.
  void read_options(Cell options);
  // The text will be written to `stream`, which may be null, after `earlier_text`.
  void set_destination(const Stream* stream, std::string_view earlier_text = "");
  // Whether a hook such as portray/1 must run. That requires calling a goal: see '$portray'/3.
  bool needs_portray() const;
  void append(Cell term, std::string& out, std::size_t max_bytes);

 private:
  void apply_option(const Option& option);
  bool apply_text_option(const Option& option);
  bool apply_hook_option(const Option& option);
  std::string_view name_variable(Cell var);
  void read_variable_names(const Option& option, bool allows_any_name);
  void assign_letter_names(Cell term);

  const Request& request_;
  Heap& heap_;
  WriteOptions options_;
  bool canonical_;
  bool portray_;
  bool has_portray_goal_ = false;
  bool is_partial_ = false;
  bool allows_cycles_ = true;
  // nullopt unless the option was specified. With a portray hook, the default is true.
  std::optional<bool> numbervars_;
  AttributeStyle attributes_;
  char32_t preceding_code_ = ' ';
  // Owns the string that name_variable() last returned for an attributed variable.
  std::string attributed_name_;
  bool full_stop_ = false;
  bool new_line_ = false;
  std::unordered_map<Cell, std::string> variable_names_;
  Charge reservation_;
};

}  // namespace resolvent
