// Definite clause grammars.
#pragma once

#include "engine/library/builtins/database/clause_terms.hpp"

namespace resolvent {

inline constexpr Cell kGrammarRule = functor("-->"_atom, 2);

// Where a rule's leading terminals are placed. In the head, they take part in clause indexing.
enum class FirstTerminals : std::uint8_t { InBody, InHead };

// Returns the clause for Head --> Body. Both functions throw PrologError.
ClauseParts translate_grammar_rule(Heap& heap, Cell rule, FirstTerminals terminals);

// Returns the goal that parses `body` from the list `before`, leaving the list `after`.
Cell translate_grammar_body(Heap& heap, Cell body, Cell before, Cell after);

}  // namespace resolvent
