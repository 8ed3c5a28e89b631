// One level of a program: built-in, stored theory, inline theory or session.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "engine/database/code_cache.hpp"
#include "engine/database/undo_log.hpp"

namespace resolvent {

class NativeTier;

// A layer holds only its differences from its parent, so creating one is O(1). One thread at a time
// may modify it. After freeze() it is immutable, and any number of threads and children may read
// it. The mutating methods check no permissions: the creator of the side effect does that.
class Layer {
 public:
  // Creates the built-in layer. `budget` may be null, and outlives the layer.
  explicit Layer(MemoryAccount* budget);
  Layer(std::shared_ptr<const Layer> parent, MemoryAccount* budget);
  Layer(const Layer&) = delete;
  Layer& operator=(const Layer&) = delete;
  ~Layer();

  const std::shared_ptr<const Layer>& parent() const { return parent_; }
  const Layer& built_in() const { return *built_in_; }
  MemoryAccount& account() const { return account_; }
  Symbols& symbols() { return symbols_; }
  const Symbols& symbols() const { return symbols_; }
  Settings& settings() { return settings_; }
  const Settings& settings() const { return settings_; }

  // Stored in the built-in layer, and shared by all higher layers. Null when only bytecode runs.
  NativeTier* native_tier() const { return built_in_->native_tier_.get(); }
  void set_native_tier(std::shared_ptr<NativeTier> tier) { native_tier_ = std::move(tier); }

  // Built-in layer only. A layer with a supplier changes even when frozen, so only one thread may
  // use it.
  void set_supplier(std::unique_ptr<PredicateSupplier> supplier) {
    predicates_.set_supplier(std::move(supplier));
  }

  // Null if undefined.
  const Predicate* find(Cell functor, Scope scope = Scope::User) const;
  const Function* find_function(Cell functor) const;
  // Visits each predicate that find() returns for Scope::User, in unspecified order.
  void for_each_predicate(const std::function<void(const Predicate&)>& visit) const;
  // Visits each predicate of this layer itself, even if undefined, in unspecified order.
  void for_each_own_predicate(const std::function<void(const Predicate&)>& visit) const;
  // Changes whenever the result of find() or find_function() may change.
  std::uint64_t revision() const { return revision_; }
  // changes() counts this layer's changes to clauses and declarations. changed_at() is that count
  // at the last change to `functor`, and code_changed_at() at the last change to static code.
  std::uint64_t changes() const { return changes_; }
  std::uint64_t changed_at(Cell functor) const;
  std::uint64_t code_changed_at() const { return code_changed_at_; }
  // A change to flags or operators counts as a change to static code, because any goal may read
  // them.
  void record_settings_change() { code_changed_at_ = ++changes_; }
  // Counts the changes to the session's files.
  std::uint64_t get_file_change_count() const { return file_change_count_; }
  void record_file_change() { ++file_change_count_; }

  // Defines the predicate in this layer if needed. A lower layer's predicate keeps its clauses,
  // unless it is built in.
  void declare(Cell functor, const Properties& properties);
  // Requires a declared predicate. `body` is a result of prepare_body.
  void add_clause(Heap& heap, Cell head, Cell body, Position position, std::uint32_t line = 0);
  void erase_clause(Cell functor, ClauseRef clause, Pace& pace);
  // Removes all clauses of a declared predicate.
  void clear_clauses(Cell functor);
  // Requires a declared predicate. `clauses` is new, and is charged to this layer's account.
  void set_clauses(Cell functor, std::shared_ptr<ClauseTable> clauses);
  // Clauses that this layer adds get serial numbers of at least `serial`.
  void set_min_serial(std::uint64_t serial) { min_serial_ = serial; }
  // Undefines a user predicate. A built-in predicate that it hid becomes visible again.
  void abolish(Cell functor);
  void define_primitive(Cell functor, std::shared_ptr<const Primitive> primitive,
                        PrimitiveTraits traits, Protection protection);
  // Requires a predicate that the built-in layer has defined.
  void set_meta_arguments(Cell functor, MetaArguments arguments) {
    predicates_.find(functor)->meta_arguments_ = arguments;
  }
  // A null `function` removes the definition.
  void define_function(Cell functor, std::shared_ptr<const Function> function);

  // Forces recompilation of all user code against this layer's current definitions.
  void relink();

  // Applies the changes to dynamic predicates between `from` and `top`. This layer is new, and its
  // parent holds the same clauses as `from`. `heap` uses this layer's account.
  void replay(const Layer& top, const Layer& from, Heap& heap);
  // Whether it defines nothing, and has its parent's settings.
  bool is_empty() const;

  // Transactions cover predicates, functions and settings. They do not nest.
  void begin();
  void commit();
  void roll_back();
  bool is_in_transaction() const { return undo_log_ != nullptr; }

  // Makes the layer immutable, and removes the account's limit, because code and indexes are built
  // lazily.
  void freeze();

  // Whether this is a session's layer: not built in, and not yet frozen.
  bool is_open() const { return is_open_; }

  CodeCache& get_code_cache() { return code_cache_; }
  const CodeCache& get_code_cache() const { return code_cache_; }
  // Calls `visit` on each cell that this layer keeps and that may name an atom.
  void for_each_symbol(const std::function<void(Cell)>& visit) const;

  // The remaining methods are for snapshots.

  // This layer is at depth 0, and its parent at 1. Null past the built-in layer.
  const Layer* get_ancestor(std::size_t depth) const;
  std::size_t get_ancestor_depth(const Layer& lower) const;
  // Returns this layer's own predicate, even if it is undefined or hidden.
  const Predicate* find_here(Cell functor) const { return predicates_.find_or_supply(functor); }
  // A hash of a frozen layer's content and its parents' content; zero until first computed.
  std::atomic<std::uint64_t>& name() const { return name_; }
  // Grows whenever the generation of one of this layer's predicates changes.
  std::uint64_t get_replacement_count() const { return replacement_count_; }

  // Changes are tracked from the first call of this function, which
  // marks every predicate as saved, until freeze().
  void start_change_tracking() { predicates_.start_change_tracking(); }
  // Marks the changed predicates and the data stores as saved.
  void mark_changes_saved();
  std::span<Predicate* const> get_changed_predicates() const {
    return predicates_.get_changed_predicates();
  }
  // Compacts each dynamic predicate that has many erased rows, if `may_compact` returns true.
  void compact_for_snapshot(const std::function<bool(const Predicate&)>& may_compact);

 private:
  friend class LayerReader;
  friend class LayerWriter;
  friend struct LayerSections;

  Predicate& begin_predicate_change(Cell functor);
  Predicate& adopt(Cell functor, const Predicate* lower);
  void record_change(Predicate& predicate, const Predicate* before);
  void record_before_change(Predicate& predicate) {
    predicates_.mark_changed(predicate);
    if (undo_log_) undo_log_->record(predicate);
  }
  ClauseTable& get_writable_clauses(Predicate& predicate, Pace& pace);
  void reset_clauses(Predicate& predicate);
  void replace_clauses(Predicate& predicate, std::shared_ptr<ClauseTable> clauses);
  void mark_redefined(Predicate& predicate);

  // Destroyed last, because the other members refer to both.
  std::shared_ptr<const Layer> parent_;
  mutable MemoryAccount account_;
  std::shared_ptr<NativeTier> native_tier_;
  const Layer* built_in_;
  Symbols symbols_;
  Settings settings_;
  PredicateTable predicates_;
  CodeCache code_cache_;
  FunctionTable functions_;
  std::uint64_t revision_ = 0;
  std::uint64_t changes_ = 0;
  std::uint64_t code_changed_at_ = 0;
  std::uint64_t min_serial_ = 0;
  std::uint64_t file_change_count_ = 0;
  std::uint64_t replacement_count_ = 0;
  bool is_relinked_ = false;
  bool is_open_ = false;
  mutable std::atomic<std::uint64_t> name_{0};
  // Null outside a transaction.
  std::unique_ptr<UndoLog> undo_log_;
};

}  // namespace resolvent
