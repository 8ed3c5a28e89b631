// A named procedure in one layer.
#pragma once

#include <memory>

#include "engine/compiler/site.hpp"
#include "engine/database/clause_table.hpp"
#include "engine/database/meta_arguments.hpp"

namespace resolvent {

class Layer;
struct Primitive;

// Whether a user program may redefine or see a predicate.
enum class Protection : std::uint8_t {
  User,      // defined by the program
  Library,   // a clause, a declaration or an assert makes a new predicate that hides this one
  System,    // a clause in a theory or a declaration hides it; an assert too, unless `iso`
  Iso,       // cannot be redefined
  Internal,  // not visible to user code
};

struct Properties {
  Protection protection = Protection::User;
  bool dynamic = false;
  bool discontiguous = false;
  bool multifile = false;
  // Declared with table/1. Any modes are in Store::Modes.
  bool tabled = false;
  // A library predicate whose clauses the compiler inlines at each call. See Linker::clauses.
  bool expanded = false;
  // A library predicate that is called too rarely to justify compilation. It runs from its table.
  bool uncompiled = false;
  // The atom that names the source text of the definition.
  Cell source = kNil;
  // Declared with det/1.
  bool det = false;

  // Whether a call goes through a library predicate before it reaches the clauses.
  bool is_wrapped() const { return tabled || det; }
  bool operator==(const Properties&) const = default;
};

// The properties of a Primitive that the compiler and the machine use.
struct PrimitiveTraits {
  bool lazy = false;
  std::size_t state_cells = 0;
  bool has_effects = false;
  // Defined by the session's owner, not by a library.
  bool provided = false;
};

// The retry site of a lazy primitive. It has the lifetime of its layer, so a call in progress keeps
// its primitive when the predicate is redefined.
struct PrimitiveSite : Site {
  std::shared_ptr<const Primitive> primitive;
  PrimitiveTraits traits;
};

// Only the owning layer modifies a predicate, and only until that layer is frozen.
class Predicate {
 public:
  Predicate(Cell functor, const Layer& layer);
  Predicate(const Predicate&) = delete;
  Predicate& operator=(const Predicate&) = delete;
  ~Predicate();

  Cell functor() const { return functor_; }
  std::size_t arity() const { return functor_arity(functor_); }
  const Layer& layer() const { return *layer_; }
  // Empty unless it is built in.
  MetaArguments get_meta_arguments() const { return meta_arguments_; }
  const Properties& properties() const { return definition_.properties; }
  // A defined predicate has either a clause table, which may be empty, or a primitive.
  const ClauseTable* clauses() const { return definition_.clauses.get(); }
  std::shared_ptr<const ClauseTable> shared_clauses() const { return definition_.clauses; }
  const Primitive* primitive() const {
    return primitive_site() != nullptr ? primitive_site()->primitive.get() : nullptr;
  }
  bool is_defined() const { return clauses() != nullptr || primitive() != nullptr; }

  const Site& entry() const { return entry_; }
  // The site at which the clauses start: entry(), unless the predicate is tabled or det.
  const Site& start() const { return properties().is_wrapped() ? tabled_start_ : entry_; }
  const Site& tabled_start() const { return tabled_start_; }
  // The site at which iteration over the clause table resumes.
  const Site& retry() const { return retry_; }
  const PrimitiveSite* primitive_site() const { return definition_.primitive; }
  // Valid after the entry has been prepared. Null if the predicate runs uncompiled.
  const Code* code() const { return code_.get(); }
  // Changes whenever clauses() or primitive_site() is replaced. A session's snapshot keeps it.
  std::uint64_t get_generation() const { return generation_; }
  // The scope of its clauses' bodies.
  Scope scope() const;

 private:
  friend class CodeCache;
  friend class Layer;
  friend class LayerReader;
  friend class LayerWriter;
  friend class PredicateTable;
  friend class UndoLog;
  friend struct LayerSections;

  struct Definition {
    Properties properties;
    // A lower layer's table until this layer first changes it.
    std::shared_ptr<ClauseTable> clauses;
    bool owns_clauses = false;
    const PrimitiveSite* primitive = nullptr;
    // Whether this undefined predicate hides a lower layer's predicate.
    bool abolished = false;

    // Calls `visit` on each cell that this definition owns and that may name an atom.
    void for_each_symbol(const std::function<void(Cell)>& visit) const {
      visit(properties.source);
      if (clauses && owns_clauses) clauses->for_each_own_cell(visit);
    }
  };

  Site& get_writable_start() const { return properties().is_wrapped() ? tabled_start_ : entry_; }

  mutable Site entry_;
  Cell functor_;
  const Layer* layer_;
  Definition definition_;
  MetaArguments meta_arguments_;
  // Compiled at the first call, under the code cache's mutex, and published through start().
  mutable std::unique_ptr<Code> code_;
  // The number of calls that run from the clause table before the predicate is compiled again.
  // Atomic, because the branches of a parallel search decrement it. Zero in a frozen layer.
  mutable std::atomic<std::ptrdiff_t> deferred_call_count_{0};
  Site retry_;
  mutable Site tabled_start_;
  // The value of Layer::changes() at this predicate's last change.
  std::uint64_t changed_at_ = 0;
  // No clause of an earlier table has a serial number this high.
  std::uint64_t next_serial_ = 0;
  std::uint64_t generation_ = 0;
  // Whether it is in Layer::get_changed_predicates().
  bool has_unsaved_changes_ = false;
  // Whether the layer's open transaction has saved the definition.
  bool has_undo_entry_ = false;
};

// Whether compiled user code refers directly to `predicate`. Otherwise each call looks it up in the
// session, which may hide it.
inline bool is_bound_early(const Predicate& predicate) {
  const Properties& properties = predicate.properties();
  const bool is_overridable =
      predicate.scope() != Scope::User && properties.protection == Protection::Library;
  return !properties.dynamic && (!is_overridable || properties.expanded);
}

}  // namespace resolvent
