#include "engine/syntax/parser.hpp"

#include "engine/syntax/characters.hpp"

namespace resolvent {

Cell Parser::parse() {
  State state = State::NeedTerm;
  while (state < State::Finished) state = state == State::NeedTerm ? start_term() : extend_term();
  return state == State::Finished ? term_ : kNoCell;
}

void Parser::push_frame(Frame frame) {
  for (const Cell word : std::bit_cast<std::array<Cell, 3>>(frame_)) stack_.push(word);
  frame_ = frame;
  frame_.base = stack_.size();
}

// Unless `iso_` is set, an argument or a list element may have any priority.
void Parser::enter_sequence(Context context, Cell name) {
  Frame frame{.name = name, .context = context, .comma_separates = true};
  frame.max_priority = iso_ ? kArgumentPriority : kMaxPriority;
  frame.bar_separates = context == Context::List;
  push_frame(frame);
}

void Parser::enter_operand(Cell name, int priority, int max_priority) {
  Frame frame = frame_;
  frame.name = name;
  frame.context = Context::Operand;
  frame.priority = priority;
  frame.max_priority = max_priority;
  push_frame(frame);
}

// Call when the term's prefix operator or opening bracket is the previous token.
void Parser::record_open_term() {
  if (source_layout_ != nullptr) source_layout_->open_term(term_start_, previous_end_);
}

void Parser::record_close_term() {
  using enum SourceLayout::Shape;
  SourceLayout::Shape shape = Compound;
  if (frame_.context == Context::Brackets) shape = Parentheses;
  if (frame_.context == Context::Curly) shape = Braces;
  if (frame_.context == Context::List) shape = List;
  if (frame_.context == Context::Tail) shape = ListWithTail;
  source_layout_->close_term(shape, previous_end_);
}

Parser::State Parser::pop_frame(Cell term) {
  if (source_layout_ != nullptr) record_close_term();
  term_ = term;
  priority_ = frame_.priority;
  const std::size_t saved = frame_.base - 3;
  frame_ = std::bit_cast<Frame>(std::array{stack_[saved], stack_[saved + 1], stack_[saved + 2]});
  stack_.truncate(saved);
  return State::HaveTerm;
}

Parser::State Parser::accept_leaf(Cell term) {
  if (source_layout_ != nullptr) source_layout_->add_leaf(term_start_, previous_end_);
  term_ = term;
  priority_ = 0;
  return State::HaveTerm;
}

Parser::State Parser::start_term() {
  if (!token_.starts_term()) return report_missing_term();
  const Token first = token_;
  term_start_ = first.start;
  advance();
  switch (first.kind) {
    case TokenKind::Name: return start_name(first);
    case TokenKind::Variable: {
      const std::string_view name = lexer_.get_token_text(first);
      if (lexer_.is_followed_by_open_paren(first)) {
        return report_error(
            first, "operator_expected",
            "The variable " + describe_token(first) +
                " cannot take arguments: start the name in lower case, or use call/N");
      }
      return accept_leaf(name == "_" ? heap_.new_var() : variables_.use(name));
    }
    case TokenKind::Open:
      record_open_term();
      push_frame({.context = Context::Brackets});
      return State::NeedTerm;
    case TokenKind::OpenList: return start_bracketed(Context::List, TokenKind::CloseList, kNil);
    case TokenKind::OpenCurly:
      return start_bracketed(Context::Curly, TokenKind::CloseCurly, "{}"_atom);
    default: return accept_leaf(first.value);
  }
}

Parser::State Parser::start_bracketed(Context context, TokenKind closing_kind, Cell empty_atom) {
  if (token_.kind == closing_kind) {
    Token name = token_;
    name.value = empty_atom;
    advance();
    return start_name(name);
  }
  record_open_term();
  if (context == Context::List) {
    enter_sequence(context, kNoCell);
  } else {
    push_frame({.name = empty_atom, .context = context});
  }
  return State::NeedTerm;
}

Parser::State Parser::start_name(const Token& name) {
  if (lexer_.is_followed_by_open_paren(name)) {
    advance();
    // SWI-Prolog reads the head or goal name() as name.
    if (!iso_ && token_.kind == TokenKind::Close) {
      advance();
      return accept_leaf(name.value);
    }
    if (source_layout_ != nullptr) source_layout_->open_term(term_start_, name.end);
    enter_sequence(Context::Arguments, name.value);
    return State::NeedTerm;
  }
  if (name.value == "-"_atom && token_.kind == TokenKind::Number &&
      (iso_ || token_.start == name.start + 1)) {
    const Cell number = negated(heap_, token_.value);
    advance();
    return accept_leaf(number);
  }
  if (is_at_subterm_end()) return accept_leaf(name.value);
  const OperatorUses& uses = operators_.find(name.value);
  return uses.any() ? start_operator(name, uses) : accept_leaf(name.value);
}

Parser::State Parser::start_operator(const Token& name, const OperatorUses& uses) {
  const bool strict = iso_ && !uses.extension && name.value != ","_atom;
  // Unless `iso_` is set, unnecessary quotes make an operator an ordinary atom.
  if (!iso_ && lexer_.is_quoted(name) && !needs_quotes(heap_, heap_.atom_text(name.value))) {
    return accept_leaf(name.value);
  }
  const Operator prefix = uses.prefix();
  if (prefix && token_.starts_term() && (strict || operand_follows())) {
    const int max_priority = frame_.max_priority;
    if (prefix.priority > max_priority && iso_) {
      return report_error(
          name, "operator_clash",
          "The priority of " + describe_token(name) + " is too high here: add brackets");
    }
    record_open_term();
    enter_operand(name.value, std::min<int>(prefix.priority, max_priority),
                  std::min(prefix.right(), max_priority));
    return State::NeedTerm;
  }
  if (!strict) return accept_leaf(name.value);
  return report_error(
      name, "operator_clash",
      "The operator " + describe_token(name) + " lacks an operand, or needs brackets to be one");
}

bool Parser::is_infix_only(const Lexer& lexer, const Token& token) const {
  if (token.kind != TokenKind::Name) return false;
  const OperatorUses& uses = operators_.find(token.value);
  return uses.infix() && !uses.prefix() && !lexer.is_followed_by_open_paren(token);
}

// Call after a prefix operator. A sequence of infix operators there alternates between operators
// and atoms, and the token after it determines which is first: compare `- = a` and `dynamic mod/2`.
bool Parser::operand_follows() const {
  if (!is_infix_only(lexer_, token_)) return true;
  Lexer lookahead = lexer_;
  Token token = token_;
  bool is_odd_count = false;
  for (; is_infix_only(lookahead, token); lookahead.next(token)) is_odd_count = !is_odd_count;
  return is_odd_count != token.starts_term();
}

bool Parser::term_follows_token() const {
  Lexer lookahead = lexer_;
  Token token;
  lookahead.next(token);
  return token.starts_term() && !is_infix_only(lookahead, token);
}

// Whether the current term is a complete argument, list element, bracketed term or clause.
bool Parser::is_at_subterm_end() const {
  if (frame_.context == Context::Operand || token_.starts_term()) return false;
  if (token_.kind == TokenKind::Comma) return frame_.comma_separates;
  return token_.kind != TokenKind::Bar || frame_.bar_separates;
}

Parser::State Parser::extend_term() {
  if (token_.kind == TokenKind::Name && !(iso_ && token_.value == ","_atom)) {
    return apply_operator(token_.value);
  }
  if (token_.kind == TokenKind::Comma && !frame_.comma_separates) return apply_operator(","_atom);
  if (token_.kind == TokenKind::Bar && !frame_.bar_separates) return apply_operator("|"_atom);
  return finish_subterm();
}

Parser::State Parser::apply_operator(Cell name) {
  const auto is_applicable = [&](Operator op) {
    return op && op.priority <= frame_.max_priority && priority_ <= op.left();
  };
  const OperatorUses& uses = operators_.find(name);
  if (const Operator infix = uses.infix();
      is_applicable(infix) && (!uses.postfix() || term_follows_token())) {
    if (source_layout_ != nullptr) source_layout_->open_operation(token_.start, token_.end);
    enter_operand(name, infix.priority, infix.right());
    stack_.push(term_);
    advance();
    return State::NeedTerm;
  }
  if (!is_applicable(uses.postfix())) return finish_subterm();
  if (source_layout_ != nullptr) {
    source_layout_->open_operation(token_.start, token_.end);
    source_layout_->close_term(SourceLayout::Shape::Compound, token_.end);
  }
  term_ = heap_.make(name, {term_});
  priority_ = uses.postfix().priority;
  advance();
  return State::HaveTerm;
}

Parser::State Parser::finish_subterm() {
  switch (frame_.context) {
    case Context::Clause: return token_.ends_clause() ? State::Finished : report_unexpected_token();
    case Context::Brackets: return close_bracket(TokenKind::Close, term_);
    case Context::Curly:
      return close_bracket(TokenKind::CloseCurly, heap_.make(frame_.name, {term_}));
    case Context::Tail:
      return close_bracket(TokenKind::CloseList, heap_.make_list(get_subterms(), term_));
    case Context::Operand:
      stack_.push(term_);
      return pop_frame(heap_.make(frame_.name, get_subterms()));
    case Context::Arguments:
    case Context::List: break;
  }
  stack_.push(term_);
  const bool in_list = frame_.context == Context::List;
  if (in_list && token_.kind == TokenKind::Bar) {
    frame_.context = Context::Tail;
  } else if (token_.kind != TokenKind::Comma) {
    if (in_list) return close_bracket(TokenKind::CloseList, heap_.make_list(get_subterms()));
    if (get_subterms().size() > kMaxArity)
      return report_error(token_, "max_arity", "Too many arguments");
    return close_bracket(TokenKind::Close, heap_.make(frame_.name, get_subterms()));
  }
  advance();
  return State::NeedTerm;
}

Parser::State Parser::close_bracket(TokenKind closing_kind, Cell term) {
  if (token_.kind != closing_kind) return report_unexpected_token();
  advance();
  return pop_frame(term);
}

}  // namespace resolvent
