// Tokens to one term, by operator precedence on an explicit stack.
#pragma once

#include "engine/syntax/lexer.hpp"
#include "engine/syntax/operators.hpp"
#include "engine/syntax/variable_table.hpp"

namespace resolvent {

// Not thread-safe. The constructor's arguments must outlive the parser.
class Parser {
 public:
  Parser(Heap& heap, const Operators& operators, bool iso, Lexer& lexer, VariableTable& variables)
      : heap_(heap),
        operators_(operators),
        iso_(iso),
        lexer_(lexer),
        variables_(variables),
        source_layout_(lexer.get_source_layout()),
        stack_(heap) {
    lexer_.next(token_);
  }

  // Stops at the end token or at the end of the text. Returns kNoCell after reporting an error to
  // the lexer.
  Cell parse();
  // The first token that is not yet part of the term.
  const Token& token() const { return token_; }
  std::size_t get_previous_token_end() const { return previous_end_; }
  void advance() {
    previous_end_ = token_.end;
    lexer_.next(token_);
  }

 private:
  enum class Context : std::uint8_t { Clause, Brackets, Curly, Arguments, List, Tail, Operand };
  enum class State : std::uint8_t { NeedTerm, HaveTerm, Finished, Failed };

  // An incomplete term. Its finished subterms are on `stack_`, starting at `base`.
  struct Frame {
    Cell name = kNoCell;
    std::size_t base = 0;
    std::uint16_t max_priority = kMaxPriority;  // of the next subterm
    std::uint16_t priority = 0;                 // of the complete term
    Context context = Context::Clause;
    // Whether `,` and `|` separate subterms, and so are not operators.
    bool comma_separates = false;
    bool bar_separates = false;
  };

  void push_frame(Frame frame);
  void enter_sequence(Context context, Cell name);
  void enter_operand(Cell name, int priority, int max_priority);
  State pop_frame(Cell term);
  State accept_leaf(Cell term);
  void record_open_term();
  void record_close_term();
  std::span<Cell> get_subterms() { return stack_.cells().subspan(frame_.base); }

  State start_term();
  State start_bracketed(Context context, TokenKind closing_kind, Cell empty_atom);
  State start_name(const Token& name);
  State start_operator(const Token& name, const OperatorUses& uses);
  bool is_infix_only(const Lexer& lexer, const Token& token) const;
  bool operand_follows() const;
  bool term_follows_token() const;
  bool is_at_subterm_end() const;

  State extend_term();
  State apply_operator(Cell name);
  State finish_subterm();
  State close_bracket(TokenKind closing_kind, Cell term);

  State report_error(const Token& token, std::string_view kind, std::string message);
  State report_missing_term();
  State report_unexpected_token();
  std::string describe_token(const Token& token) const;

  Heap& heap_;
  const Operators& operators_;
  bool iso_;
  Lexer& lexer_;
  VariableTable& variables_;
  // Null unless the positions of subterms are recorded.
  SourceLayout* source_layout_;
  WorkStack stack_;
  Token token_;
  std::size_t previous_end_ = 0;
  // The offset of the token with which start_term() last began.
  std::size_t term_start_ = 0;
  Frame frame_;
  Cell term_ = kNoCell;
  int priority_ = 0;
};

}  // namespace resolvent
