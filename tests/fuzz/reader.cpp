// Any text is read to its end, and each term in it reads back from what writeq/1 makes of it.
#include "engine/syntax/reader.hpp"

#include <map>

#include "engine/syntax/writer.hpp"
#include "engine/term/utf8.hpp"
#include "tests/fuzz/fuzzing.hpp"

namespace resolvent {
namespace {

class RoundTrip {
 public:
  explicit RoundTrip(SyntaxFlags flags) : flags_(std::move(flags)) {}

  void check_each(std::string_view text) {
    Reader reader(heap_, operators_, flags_, text);
    for (ReadStatus status = reader.read(); status != ReadStatus::EndOfText;
         status = reader.read()) {
      if (status == ReadStatus::Term) {
        check(reader.term());
      } else {
        require(reader.fault().position.offset <= text.size(), "a fault lies in the text");
        require(find_invalid_utf8(reader.fault().message) == std::string_view::npos,
                "a message is UTF-8");
      }
    }
  }

 private:
  static Operators with_postfix(Symbols& symbols) {
    Operators operators = Operators::standard(symbols);
    operators.define(ascii_atom('~'), 300, OperatorType::Yf);
    return operators;
  }

  std::string written(Cell term, bool ignore_ops) {
    std::map<Cell, std::string> names;
    const auto name = [&](Cell var) -> std::string_view {
      return names.try_emplace(var, "V" + std::to_string(names.size())).first->second;
    };
    std::string text;
    write_term(heap_, operators_, term,
               {.iso = flags_.iso, .quoted = true, .ignore_ops = ignore_ops, .name_variable = name},
               text);
    return text;
  }

  void check(Cell term) {
    const std::string text = written(term, false);
    Reader reader(heap_, operators_, flags_, text);
    require(reader.read_whole() == ReadStatus::Term, "what is written can be read", text);
    require(written(reader.term(), true) == written(term, true), "it is the same term", text);
  }

  SyntaxFlags flags_;
  MemoryAccount account_;
  Symbols symbols_{account_};
  Heap heap_{symbols_, account_};
  Operators operators_ = with_postfix(symbols_);
};

}  // namespace

void fuzz(std::string_view input) {
  const std::string_view text = input.substr(0, find_invalid_utf8(input));
  RoundTrip({}).check_each(text);
  RoundTrip({.iso = true, .double_quotes = DoubleQuotes::Codes}).check_each(text);
}

}  // namespace resolvent
