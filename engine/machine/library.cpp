#include "engine/machine/library.hpp"

#include <stdexcept>

namespace resolvent {

void Library::deterministic(Signature signature, std::string summary, Run run, Purity purity) {
  primitives_.push_back({std::move(signature), std::move(summary), topics_.size() - 1,
                         Primitive{.run = std::move(run), .purity = purity}});
}

void Library::lazy(Signature signature, std::string summary, std::size_t state_cells, Run run,
                   Purity purity) {
  if (state_cells > kMaxStateCells) {
    throw std::invalid_argument(signature.name + " requests more than " +
                                std::to_string(kMaxStateCells) + " state cells");
  }
  deterministic(std::move(signature), std::move(summary), std::move(run), purity);
  primitives_.back().definition.lazy = true;
  primitives_.back().definition.state_cells = state_cells;
}

void Library::function(Signature signature, std::string summary, Apply apply, bool pure) {
  if (signature.arity > kMaxVarargs) {
    throw std::invalid_argument(signature.name + " takes more than " + std::to_string(kMaxVarargs) +
                                " arguments");
  }
  functions_.push_back({std::move(signature), std::move(summary), topics_.size() - 1,
                        Function{.apply = std::move(apply), .pure = pure}});
}

}  // namespace resolvent
