#include "engine/compiler/compile.hpp"

#include <cstdio>
#include <cstdlib>

#include "engine/compiler/disassembler.hpp"
#include "engine/compiler/passes.hpp"
#include "engine/compiler/verifier.hpp"

namespace resolvent {

std::unique_ptr<Code> compile(const Unit& unit, const Linker& linker, Heap& heap) {
  auto code = std::make_unique<Code>(heap.account());
  try {
    Compilation compilation(unit, linker, heap, *code);
    const std::vector<Clause> clauses = desugar(compilation);
    index_and_lower_clauses(compilation, clauses);
    remove_unreachable(compilation.ir);
    const Interference interference = analyze_liveness(compilation.ir, heap);
    assemble(compilation, allocate_registers(compilation.ir, interference));
  } catch (const CompilerLimitExceeded&) {
    return nullptr;
  }
#ifndef NDEBUG
  if (const auto error = find_bytecode_error(*code, functor_arity(unit.functor))) {
    const std::string report = "Invalid bytecode for " + std::string(heap.atom_text(unit.functor)) +
                               ", " + *error + "\n" + listing(*code, heap.symbols());
    std::fputs(report.c_str(), stderr);
    std::abort();
  }
#endif
  return code;
}

}  // namespace resolvent
