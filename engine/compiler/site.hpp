// Site: the metadata of a code position where a machine can pause or raise an error.
#pragma once

#include <atomic>
#include <span>

#include "engine/term/cell.hpp"

namespace resolvent {

class Code;
class Predicate;

// One unit of bytecode.
using Word = std::int32_t;

// A byte offset: into the registers if it is not negative, and otherwise from the frame's end.
using Operand = Word;

// The layers in which a predicate name is resolved.
enum class Scope : std::uint8_t {
  User,      // every layer, the highest first
  Library,   // the built-in layer alone: system:Goal
  Internal,  // the built-in layer, with its internal predicates
};

enum class SiteKind : std::uint8_t {
  Entry,        // a predicate's start
  Retry,        // resumes a clause table or a lazy primitive; its state is in the registers
  Return,       // after a call
  Alternative,  // the target of a choice point
  Inline,       // inside a clause: woken goals and cleanup handlers return here
  Fixed,        // a static site of the machine
};

// Frames and choice points refer to code only by its Site, which the garbage collector, stack
// traces and both tiers use. Threads share sites; only the atomic fields change after publication.
struct Site {
  std::atomic<const Word*> resume{nullptr};
  // The same position in native code, once translated; and for an alternative, the entry that first
  // pops its choice point.
  mutable std::atomic<const void*> native{nullptr};
  mutable std::atomic<const void*> native_retry{nullptr};
  const Predicate* predicate = nullptr;
  // Null unless the site is in compiled clauses. With `index`, an id that is independent of
  // addresses.
  const Code* code = nullptr;
  // The registers and frame slots that are live here, in addition to the first `arguments`
  // registers.
  std::span<const Operand> live;
  std::uint32_t index = 0;
  std::uint32_t clause = 0;
  std::uint32_t line = 0;
  std::uint16_t arguments = 0;
  SiteKind kind = SiteKind::Fixed;
  // Whether the current frame belongs to this clause. If not, the continuation register is live.
  bool has_frame = false;
  // For an alternative: whether SoftCut may disable it.
  bool soft = false;
  // For an alternative: whether reaching it means that the preceding goals have no more solutions,
  // as at an else branch and at the end of findall/3.
  bool concludes = false;
  // The number of times that the interpreter has reached this site, up to NativeTier::threshold.
  mutable std::atomic<std::uint16_t> heat{0};
  // Whether the arithmetic here has had an operand that is not a small integer.
  mutable std::atomic<bool> wide{false};
};

inline constexpr std::size_t kMaxPredicateArity = 1024;
inline constexpr std::size_t kRegisters = 2048;

}  // namespace resolvent
