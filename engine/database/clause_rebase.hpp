// Applies one clause table's changes to a table of another program.
#pragma once

#include "engine/database/symbol_translator.hpp"

namespace resolvent {

// In both functions `translator` maps from the source table's layer to `heap`, which is scratch
// space. They throw LimitReached.

// The clause of `table` that equals `clause`, or none. Of several, the one with the same serial
// number is preferred, and then the first.
ClauseRef find_equal_clause(const ClauseTable& table, ClauseRef clause,
                            const SymbolTranslator& translator, Heap& heap);

// Whether `table`, which a layer derived from `origin`, still has a clause of `origin`.
bool has_inherited_clauses(const ClauseTable& table, const ClauseTable& origin);

// The clauses of `target`, less one equal clause for each of `origin` that `table` has erased, with
// the clauses that `table` has added. `origin` and `target` may be null. The added clauses keep
// their serial numbers unless those are below `min_serial`, which is at least
// target->next_serial(). The result is charged to the heap's account.
std::shared_ptr<ClauseTable> rebase_clauses(const ClauseTable& table, const ClauseTable* origin,
                                            std::shared_ptr<const ClauseTable> target,
                                            std::uint64_t min_serial,
                                            const SymbolTranslator& translator, Heap& heap);

}  // namespace resolvent
