// The state of a layer other than its predicates.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "engine/database/data_store.hpp"
#include "engine/database/flags.hpp"
#include "engine/syntax/operators.hpp"

namespace resolvent {

class Library;

// The key-value stores. The first kSessionStores have the lifetime of the session.
enum class Store : std::uint8_t {
  Persistent,  // set_persistent/2
  Global,      // nb_setval/2
  Counter,     // flag/3
  Flag,        // the Prolog flags that are not in Flags
  Loaded,      // the files that ensure_loaded/1 has already read
  Modes,       // the modes of mode-directed tabled predicates, by functor
  TextNames,   // see text_names.hpp
  Durable,     // set_durable/2: until the query ends
  Ephemeral,   // set_ephemeral/2: until backtracking
};

inline constexpr std::size_t kSessionStores = 7;

// A text supplied with a request, and its memory reservation.
struct SourceFile {
  std::string text;
  Charge charge;
  // False if `text` may be malformed UTF-8, as a file that the session wrote can be.
  bool is_utf8 = true;
};

using SourceFiles = std::map<std::string, std::shared_ptr<const SourceFile>, std::less<>>;
// The bytes charged for one SourceFiles entry, in addition to its name and text.
inline constexpr std::size_t kSourceFileEntryBytes = 176;

// A user library, and the definitions that unloading it removes.
struct LoadedLibrary {
  std::shared_ptr<const Library> library;
  std::vector<Cell> predicates;
  std::vector<Cell> functions;
  // The operator definitions as they were before the library changed them.
  std::vector<OperatorDefinition> hidden_operators;
};

// The returned table is charged to `account` for its lifetime.
std::shared_ptr<const Operators> share_operators(Operators table, MemoryAccount& account);

struct RandomState {
  // A program keeps the state only if it set a seed; otherwise all its sessions would generate the
  // same numbers.
  enum class Origin : std::uint8_t { None, Entropy, Seed };

  Origin origin = Origin::None;
  std::uint64_t position = 0;

  bool operator==(const RandomState&) const = default;
};

// A child layer and a transaction each copy the settings, so a copy is O(1): large members are
// copy-on-write.
struct Settings {
  Flags flags;
  std::shared_ptr<const Operators> operators;
  std::array<DataStore, kSessionStores> stores;
  // These two are null while they are empty.
  std::shared_ptr<const SourceFiles> files;
  std::shared_ptr<const std::vector<LoadedLibrary>> libraries;
  RandomState random;

  const DataStore& store(Store store) const { return stores.at(static_cast<std::size_t>(store)); }
  DataStore& store(Store store) { return stores.at(static_cast<std::size_t>(store)); }

  // Calls `visit` on each cell that may name an atom.
  void for_each_symbol(const std::function<void(Cell)>& visit) const;
};

}  // namespace resolvent
