#pragma once

#include <gtest/gtest.h>

#include "engine/syntax/reader.hpp"
#include "engine/syntax/writer.hpp"

namespace resolvent {

class Syntax : public testing::Test {
 public:
  // The term as writeq/1 prints it, with the text's variable names; or the kind of fault.
  std::string rewritten(std::string_view text, WriteOptions options = {.quoted = true}) {
    Reader reader(heap, operators, flags, text);
    if (reader.read_whole() == ReadStatus::Fault) {
      return "fault: " + show_term(heap, operators, reader.fault().kind);
    }
    options.name_variable = [&](Cell var) {
      for (const NamedVariable& named : reader.variables()) {
        if (named.var == var) return named.name;
      }
      return std::string_view("_");
    };
    return written(reader.term(), options);
  }
  std::string canonical(std::string_view text) {
    return rewritten(text, {.quoted = true, .ignore_ops = true});
  }
  std::string written(Cell term, WriteOptions options = {.quoted = true}) {
    std::string text;
    options.iso = flags.iso;
    write_term(heap, operators, term, options, text);
    return text;
  }
  // kNoCell after a fault.
  Cell parsed(std::string_view text) {
    Reader reader(heap, operators, flags, text);
    return reader.read_whole() == ReadStatus::Term ? reader.term() : kNoCell;
  }

  MemoryAccount account;
  Symbols symbols{account};
  Heap heap{symbols, account};
  Operators operators = Operators::standard(symbols);
  SyntaxFlags flags;
};

using Rows = std::initializer_list<std::pair<std::string_view, std::string_view>>;

}  // namespace resolvent
