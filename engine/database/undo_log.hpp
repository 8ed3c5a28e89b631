// The state that a layer's open transaction needs in order to roll back.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/database/predicate.hpp"
#include "engine/database/settings.hpp"

namespace resolvent {

struct Function;

// By functor. A null function hides a lower layer's.
using FunctionTable = boost::unordered_flat_map<Cell, std::shared_ptr<const Function>>;

// Owned by the layer, and used by the thread that changes it. The predicates outlive it.
class UndoLog {
 public:
  // A predicate as it was before the transaction first changed it.
  struct Entry {
    Predicate* predicate;
    Predicate::Definition definition;
    TableVersion version;
  };

  UndoLog(Settings settings, FunctionTable functions)
      : settings(std::move(settings)), functions(std::move(functions)) {}
  UndoLog(const UndoLog&) = delete;
  UndoLog& operator=(const UndoLog&) = delete;
  ~UndoLog();

  // Call before each change to `predicate`.
  void record(Predicate& predicate);
  // Requires that the log has no entry for `entry.predicate`.
  void add_entry(Entry entry);
  static bool has_entry(const Predicate& predicate) { return predicate.has_undo_entry_; }
  std::span<Entry> get_entries() { return entries_; }

  // Calls `visit` on each cell that may name an atom.
  void for_each_symbol(const std::function<void(Cell)>& visit) const;

  // The values at the start of the transaction.
  Settings settings;
  FunctionTable functions;

 private:
  std::vector<Entry> entries_;
};

}  // namespace resolvent
