// Interprets the directives of format/2. A Formatter borrows its arguments, and lives within one
// call of a primitive.
#pragma once

#include "engine/library/builtins/io/column_text.hpp"
#include "engine/library/builtins/io/term_output.hpp"

namespace resolvent {

class Formatter {
 public:
  // An argument whose text requires running a goal: ~@, or a term that portray/1 may write.
  struct PendingArgument {
    std::size_t position;
    Cell goal;
  };

  // `stream` is the destination of `out`, or null if the output becomes a term.
  Formatter(const Request& request, std::span<const Cell> arguments, const Stream* stream,
            ColumnText& out)
      : request_(request),
        heap_(request.heap()),
        arguments_(arguments),
        stream_(stream),
        out_(out) {}

  // Stops at the first pending argument, and returns it. To continue, replace that argument with
  // make_captured_text() and run again. `format` must not point into the heap.
  std::optional<PendingArgument> run(std::string_view format);
  static Cell make_captured_text(Heap& heap, Cell string) {
    return heap.make(kInternalModule, {string});
  }

 private:
  using Count = std::optional<std::size_t>;

  Count read_count(std::string_view format, std::size_t& offset);
  void apply_directive(char32_t directive, Count count);
  Cell consume_argument();
  PrologError make_format_error(std::string_view message) const;
  PrologError make_argument_error(char directive, Cell argument) const;

  bool put_captured(Cell argument);
  void put_term(Cell term, WriteStyle style, Cell options = kNil);
  void put_goal(Cell goal);
  void put_text(char directive, Count max_length = std::nullopt);
  void put_character(std::size_t count);
  Cell consume_integer(char directive);
  void put_decimal(char directive, std::size_t decimals, std::size_t group_size, char separator);
  void put_radix(char directive, std::size_t radix);
  void put_float(char directive, std::size_t digits);

  const Request& request_;
  Heap& heap_;
  std::span<const Cell> arguments_;
  std::size_t next_index_ = 0;
  const Stream* stream_;
  ColumnText& out_;
  std::optional<PendingArgument> pending_;
};

}  // namespace resolvent
