// Access to the Prolog flags by name. These take no lock: the caller needs exclusive access to the
// `settings` that they modify.
#pragma once

#include "engine/database/settings.hpp"

namespace resolvent {

// kNoCell if there is no such flag.
Cell flag_value(const Settings& settings, Heap& heap, Cell name);

// The value of a flag that has no field in Flags, if it has been set; otherwise kNoCell.
Cell find_stored_flag(const Settings& settings, Heap& heap, std::string_view name);

// As set_prolog_flag/2, with its errors.
void set_flag(Settings& settings, Heap& heap, Cell name, Cell value);

// Resets the built-in flags to their defaults.
void reset_flags(Settings& settings, Heap& heap);

// Removes the user-defined flags.
void clear_flags(Settings& settings, Heap& heap);

// Copies to `target` each flag whose value in `changed` differs from that in `origin`.
void merge_flags(const Flags& origin, const Flags& changed, Flags& target);

// Parses `text` as an integer if possible, and otherwise returns it as an atom.
Cell flag_value_from_text(Heap& heap, std::string_view text);

}  // namespace resolvent
