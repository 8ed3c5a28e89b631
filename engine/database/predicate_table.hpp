// The predicates of one layer, by functor.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <ranges>

#include "engine/database/predicate.hpp"

namespace resolvent {

// Defines each predicate of the built-in layer at its first lookup.
class PredicateSupplier {
 public:
  virtual ~PredicateSupplier() = default;
  // Defines `functor`, which the layer does not have yet. Returns false if there is no such
  // predicate.
  virtual bool supply(Cell functor) = 0;
  // Defines all predicates that the layer does not have yet.
  virtual void supply_all() = 0;
};

// Owns the predicates, which are never removed or moved. One thread at a time may modify the table;
// any number may read it once the layer is frozen.
class PredicateTable {
 public:
  explicit PredicateTable(MemoryAccount& account) : charge_(account) {}

  // Null if absent. The predicate may be undefined.
  Predicate* find(Cell functor) const {
    const auto found = predicates_.find(functor);
    return found != predicates_.end() ? found->second.get() : nullptr;
  }
  // As find(), but asks the supplier for a predicate that is absent.
  Predicate* find_or_supply(Cell functor) const {
    Predicate* predicate = find(functor);
    return predicate == nullptr && supplier_ && supplier_->supply(functor) ? find(functor)
                                                                           : predicate;
  }
  // A new predicate is undefined. `layer` owns this table.
  Predicate& find_or_add(Cell functor, const Layer& layer);

  // Pairs of a functor and its predicate, in unspecified order.
  auto begin() const { return predicates_.begin(); }
  auto end() const { return predicates_.end(); }
  std::size_t size() const { return predicates_.size(); }

  void set_supplier(std::unique_ptr<PredicateSupplier> supplier) {
    supplier_ = std::move(supplier);
  }
  void supply_all() const {
    if (supplier_) supplier_->supply_all();
  }

  // Change tracking, for incremental snapshots. Starting it marks every predicate as saved.
  void start_change_tracking();
  void stop_change_tracking() { is_tracking_changes_ = false; }
  void mark_changed(Predicate& predicate) {
    if (!is_tracking_changes_ || predicate.has_unsaved_changes_) return;
    changed_.push_back(&predicate);
    predicate.has_unsaved_changes_ = true;
  }
  void mark_changes_saved();
  std::span<Predicate* const> get_changed_predicates() const { return changed_; }

 private:
  static void mark_saved(Predicate& predicate);

  boost::unordered_flat_map<Cell, std::unique_ptr<Predicate>> predicates_;
  Charge charge_;
  std::vector<Predicate*> changed_;
  bool is_tracking_changes_ = false;
  std::unique_ptr<PredicateSupplier> supplier_;
};

}  // namespace resolvent
