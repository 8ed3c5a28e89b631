// Every change that a primitive can request, as data. engine/solver/session/effects.cpp applies
// effects, and engine/solver/session/effect_terms.cpp converts them to terms.
#pragma once

#include <variant>

#include "engine/database/channels.hpp"
#include "engine/database/layer.hpp"

namespace resolvent {

// Cells and views in an effect are valid only while it is being applied. Cells are dereferenced.
namespace effect {

enum class Storage : std::uint8_t { Dynamic, Static };

// As assertz/1, with its errors; or, to static storage, as a clause in a theory.
struct AddClause {
  Cell head;
  Cell body = "true"_atom;
  Position position = Position::Last;
  Storage storage = Storage::Dynamic;
  std::uint32_t line = 0;
};

// Applies to a user predicate, static or dynamic.
struct RemoveClause {
  Cell functor;
  ClauseRef clause;
};

// Defines the predicate as a user predicate if needed, and sets its properties.
struct DeclarePredicate {
  Cell functor;
  Properties properties;
};

// Removes every clause of a user's predicate, which stays defined.
struct ClearPredicate {
  Cell functor;
};

struct AbolishPredicate {
  Cell functor;
};

// Abolishes all the user's predicates of one storage.
struct ResetClauses {
  Storage storage;
};

// As set_prolog_flag/2, with its errors.
struct SetFlag {
  Cell name;
  Cell value;
};

// Resets the built-in flags to their defaults.
struct ResetFlags {};

// Removes the flags that the program created.
struct ClearFlags {};

// Priority zero removes the operator.
struct SetOperator {
  Cell name;
  Operator op;
};

// Restores the predefined operators, and removes all others.
struct ResetOperators {};

struct SetCharConversion {
  char32_t from;
  char32_t to;
};

// As Channels::open. The stream gets Channels::next_id.
struct OpenChannel {
  StreamSettings settings;
  std::optional<std::string_view> file_name;
  std::shared_ptr<const SourceFile> source;
};

// This effect and the next five require an open stream.
struct CloseChannel {
  StreamId stream;
};

// As Channels::write; an I/O error if that fails.
struct WriteChannel {
  StreamId stream;
  std::string_view text;
  bool as_bytes = false;
};

// After reading, or to reposition.
struct MoveChannel {
  StreamId stream;
  StreamPosition position;
  bool past_end = false;
};

struct ConfigureChannel {
  StreamId stream;
  StreamSettings settings;
};

struct NameChannel {
  StreamId stream;
  std::string_view alias;
};

// Makes `stream` the query's current input or output.
struct SelectChannel {
  StreamId stream;
  Direction direction;
};

// Closes every stream but the standard ones.
struct ResetChannels {};

struct DeleteFile {
  std::string_view name;
};

// The key is an atom, a small integer or a functor. A value of kNoCell removes it.
struct SetData {
  Store store;
  Cell key;
  Cell value;
};

// Without a seed, the generator starts from the system's entropy.
struct SeedRandom {
  std::optional<std::uint64_t> seed;
};

// Raises a permission error if the alias is in use.
struct LoadLibrary {
  std::shared_ptr<const Library> library;
};

// Replaces the library with the same alias; raises an existence error if there is none.
struct UpdateLibrary {
  std::shared_ptr<const Library> library;
};

struct UnloadLibrary {
  std::string_view alias;
};

// Unloads every library but the built-in one.
struct ResetLibraries {};

// Adds to the query's warnings.
struct Warn {
  std::string_view message;
};

// Makes a load atomic. Only the outermost Begin and its Commit or RollBack take effect.
enum class Transaction : std::uint8_t { Begin, Commit, RollBack };

}  // namespace effect

using SideEffect =
    std::variant<effect::AddClause, effect::RemoveClause, effect::DeclarePredicate,
                 effect::ClearPredicate, effect::AbolishPredicate, effect::ResetClauses,
                 effect::SetFlag, effect::ResetFlags, effect::ClearFlags, effect::SetOperator,
                 effect::ResetOperators, effect::SetCharConversion, effect::OpenChannel,
                 effect::CloseChannel, effect::WriteChannel, effect::MoveChannel,
                 effect::ConfigureChannel, effect::NameChannel, effect::SelectChannel,
                 effect::ResetChannels, effect::DeleteFile, effect::SetData, effect::SeedRandom,
                 effect::LoadLibrary, effect::UpdateLibrary, effect::UnloadLibrary,
                 effect::ResetLibraries, effect::Warn, effect::Transaction>;

}  // namespace resolvent
