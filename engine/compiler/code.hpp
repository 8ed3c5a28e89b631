// One compiled predicate.
#pragma once

#include <boost/container/small_vector.hpp>
#include <deque>
#include <memory>
#include <vector>

#include "engine/compiler/instruction.hpp"
#include "engine/term/memory.hpp"

namespace resolvent {

// A ground term, as a record.
using Literal = std::vector<Cell>;

// Immutable once published, so any thread may read it. The exception is the native code state: the
// native tier's mutex guards `translations` and later changes to `charge`.
class Code {
 public:
  explicit Code(MemoryAccount& account) : charge(account) {}

  // The entry is the first Word.
  std::vector<Word> words;
  std::deque<Site> sites;
  std::vector<Operand> live_operands;
  std::deque<Literal> literals;
  // The size of the largest frame.
  Word frame_bytes = kFrameHeaderBytes;
  // The source clauses, which keep the code's atoms alive.
  std::shared_ptr<const void> origin;
  // A Linkage: the other inputs of the compilation, if they may change.
  std::shared_ptr<const void> linkage;
  // Every native translation, retained for the code's lifetime: a thread may still run an old one.
  mutable std::vector<std::shared_ptr<void>> translations;
  // Whether the sites point to the newest translation.
  mutable std::atomic<bool> is_native{false};
  mutable Charge charge;
};

// An instruction's operands, grouped by kind, each kind in the order of the format.
struct Decoded {
  explicit Decoded(const Word* instruction);

  Op op;
  const Word* start;
  const Word* next;
  boost::container::small_vector<Operand, 4> uses;
  boost::container::small_vector<Operand, 4> defs;
  boost::container::small_vector<const Word*, 4> labels;
  std::vector<std::pair<Cell, const Word*>> cases;
  Cell cell = kNoCell;
  Word number = 0;
  const void* address = nullptr;
  const Site* site = nullptr;
};

}  // namespace resolvent
