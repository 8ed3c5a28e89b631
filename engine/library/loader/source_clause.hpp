// Classifies and translates the terms of a Prolog text.
#pragma once

#include "engine/library/builtins/database/ssu_rules.hpp"
#include "engine/library/loader/dcg_translation.hpp"

namespace resolvent {

// Returns Goal for :- Goal or ?- Goal, and otherwise kNoCell.
inline Cell get_directive_goal(const Heap& heap, Cell term) {
  const bool directive = heap.has_functor(term, functor(":-"_atom, 1)) ||
                         heap.has_functor(term, functor("?-"_atom, 1));
  return directive ? heap.arg(term, 0) : kNoCell;
}

struct TranslatedClause {
  ClauseParts parts;
  bool is_matching_rule = false;
};

// Translates a fact, rule, grammar rule or => rule to a plain clause. Throws PrologError.
inline TranslatedClause translate_clause(Heap& heap, Cell term) {
  term = read_head(heap, term);
  switch (heap.functor_of(term)) {
    case kGrammarRule: return {translate_grammar_rule(heap, term, FirstTerminals::InHead)};
    case kMatchingRule: return {translate_matching_rule(heap, term), true};
    default: return {split_clause(heap, term)};
  }
}

}  // namespace resolvent
