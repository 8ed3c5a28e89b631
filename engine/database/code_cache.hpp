// The code of one layer's predicates: compiled at the first call, and invalidated by a change.
#pragma once

#include <mutex>

#include "engine/database/predicate_table.hpp"

namespace resolvent {

struct Linkage;

// Owned by its layer. Any thread may call the static methods; `compile_mutex_` guards `has_code_`
// and each predicate's code. The other methods are for the thread that changes the layer, while no
// other thread runs its code. linking.cpp has the methods that compile.
class CodeCache {
 public:
  explicit CodeCache(MemoryAccount& account);
  CodeCache(const CodeCache&) = delete;
  CodeCache& operator=(const CodeCache&) = delete;
  ~CodeCache();

  // Sets the code of the predicate's entry, compiling it if that is worthwhile. `heap` is scratch.
  static void prepare(const Predicate& predicate, Heap& heap);
  // Counts one call of an unprepared predicate. Returns true if recompilation is deferred, and the
  // call must run from the clause table without prepare().
  static bool defer_compilation(const Predicate& predicate);

  // Retires the code, so that the next call prepares the predicate again.
  void invalidate(Predicate& predicate);
  void invalidate_all(const PredicateTable& predicates);

  // The site has the lifetime of this cache.
  const PrimitiveSite& add_primitive_site(const Predicate& predicate,
                                          std::shared_ptr<const Primitive> primitive,
                                          PrimitiveTraits traits);

  // Tables and code that have been replaced stay here while a machine may still be using them.
  void retire_table(std::shared_ptr<const ClauseTable> table) {
    retired_tables_.push_back(std::move(table));
  }
  std::size_t get_retired_count() const { return retired_tables_.size() + retired_code_.size(); }
  // Frees each retired table and code object for whose address `in_use` returns false.
  void release_retired(const std::function<bool(const void*)>& in_use);
  // Calls `visit` on each cell of the retired tables and code that may name an atom.
  void for_each_symbol(const std::function<void(Cell)>& visit) const;

  // These two are for snapshots.

  // The linkage of a session's `code`, without the links that no change to a layer can affect.
  static Linkage get_changeable_linkage(const Code& code);
  // Finds or compiles the code that a predicate of this layer once had. It becomes the predicate's
  // code if `was_current` and it is still valid, and is otherwise retired code.
  const Code* restore_code(const Predicate& predicate, std::shared_ptr<const ClauseTable> clauses,
                           const Linkage& linkage, bool was_current, Heap& heap);

 private:
  static void reset_deferred_call_count(Predicate& predicate);
  void publish(const Predicate& predicate, std::unique_ptr<Code> code) const;

  std::vector<std::shared_ptr<const ClauseTable>> retired_tables_;
  std::vector<std::unique_ptr<Code>> retired_code_;
  std::vector<std::unique_ptr<PrimitiveSite>> primitive_sites_;
  Charge charge_;
  mutable std::mutex compile_mutex_;
  // Whether any predicate has been compiled since invalidate_all().
  mutable bool has_code_ = false;
};

}  // namespace resolvent
