// The Prolog flags that change how the engine behaves.
#pragma once

#include "engine/syntax/options.hpp"
#include "engine/term/heap.hpp"

namespace resolvent {

enum class Unknown : std::uint8_t { Error, Fail, Warning };

enum class AttributeStyle : std::uint8_t { Ignore, Dots, Write, Portray };

// Whether each IEEE 754 exception raises an evaluation error instead of returning the IEEE result.
struct FloatTraps {
  bool overflow = true;
  bool zero_division = true;
  bool undefined = true;
  bool underflow = false;

  bool operator==(const FloatTraps&) const = default;
};

struct Flags {
  SyntaxFlags syntax;
  Unknown unknown = Unknown::Error;
  OccursCheck occurs_check = OccursCheck::Off;
  bool last_call_optimization = true;
  bool track_variables = false;
  FloatTraps float_traps;
  AttributeStyle write_attributes = AttributeStyle::Ignore;

  bool iso() const { return syntax.iso; }
  bool operator==(const Flags&) const = default;
};

}  // namespace resolvent
