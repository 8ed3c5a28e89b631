// The compiler's passes, in order, one per file. A Compilation is used by one thread, and does not
// own its constructor's arguments.
#pragma once

#include "engine/compiler/goal.hpp"
#include "engine/compiler/ir.hpp"

namespace resolvent {

// Control constructs and expressions nest no deeper than this, which bounds the compiler's
// recursion.
inline constexpr std::size_t kMaxNesting = 200;

struct Compilation {
  Compilation(const Unit& unit, const Linker& linker, Heap& heap, Code& code)
      : unit(unit), linker(linker), heap(heap), code(code), ir(heap.account()) {}

  std::size_t arity() const { return functor_arity(unit.functor); }

  struct TermSize {
    std::size_t cells = 0;
    bool ground = true;
  };
  // The size of `term` unfolded as a tree. Throws CompilerLimitExceeded above 20,000 cells.
  TermSize measure_term(Cell term);
  const Literal& literal(Cell ground_term);

  const Unit& unit;
  const Linker& linker;
  Heap& heap;
  Code& code;
  Ir ir;
  // The jump target of a failed test when no clause is left to try.
  Label backtrack = ir.new_label();

 private:
  CellMap<TermSize> term_sizes_;
  CellMap<const Literal*> literals_;
};

// desugar.cpp: resolves goals, and inlines library expansions and known closures.
std::vector<Clause> desugar(Compilation& compilation);

// lifetimes.cpp: numbers a clause's goals and variables, and finds the conditions that are tests.
void analyze_clause(Compilation& compilation, Clause& clause);

// clause_indexing.cpp: emits the switches that select clauses, and lowers each clause at every leaf
// where it may match.
void index_and_lower_clauses(Compilation& compilation, const std::vector<Clause>& clauses);

// liveness.cpp: removes dead code, fills in Instruction::live, and builds the interference graph.
void remove_unreachable(Ir& ir);
using Interference = std::vector<Regs>;  // by Reg - kFirstVirtual
Interference analyze_liveness(Ir& ir, Heap& heap);

// registers.cpp
struct Allocation {
  Operand operand(Reg reg) const {
    if (reg == kNoReg) return kDiscard;
    return reg < kFirstVirtual ? static_cast<Operand>(reg * kCellBytes)
                               : operands[reg - kFirstVirtual];
  }

  std::vector<Operand> operands;
  std::vector<Word> frame_bytes;
};
Allocation allocate_registers(const Ir& ir, const Interference& interference);

// assemble.cpp: lays out the Words and the Sites.
void assemble(Compilation& compilation, const Allocation& allocation);

}  // namespace resolvent
