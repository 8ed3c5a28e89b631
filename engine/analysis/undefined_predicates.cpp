#include "engine/analysis/undefined_predicates.hpp"

#include <map>
#include <ranges>

#include "engine/analysis/call_graph.hpp"
#include "engine/library/builtins/control/undefined_predicate.hpp"

namespace resolvent {
namespace {

// Walks a program's call graph once, in a scratch layer.
struct UndefinedCallScan {
  using SourceLocation = std::pair<std::string, std::size_t>;

  explicit UndefinedCallScan(std::shared_ptr<const Layer> program)
      : layer(std::move(program), nullptr), heap(layer.symbols(), layer.account()) {
    created = walk_call_graph(layer, heap, [this](const CallEdge& call) {
      if (is_defined(call.callee)) return;
      const Cell source = call.caller.properties().source;
      locations[call.callee].emplace(source == kNil ? "" : heap.atom_text(source), call.line);
    });
  }

  // main/0 is implied by main/1.
  bool is_defined(Cell callee) const {
    const std::string_view name = heap.atom_text(callee);
    return layer.find(callee) != nullptr || name.starts_with('$') || name == "!" || name == ":" ||
           (name == "main" && functor_arity(callee) == 0 &&
            layer.find(functor(callee, 1)) != nullptr);
  }

  Layer layer;
  Heap heap;
  // Of the calls of each undefined predicate.
  std::map<Cell, std::set<SourceLocation>> locations;
  std::set<Cell> created;
};

}  // namespace

std::vector<UndefinedCall> find_undefined_calls(std::shared_ptr<const Layer> program) {
  UndefinedCallScan scan(std::move(program));
  std::vector<UndefinedCall> calls;
  for (const auto& [callee, locations] : scan.locations) {
    if (scan.created.contains(callee)) continue;
    const std::string name(scan.heap.atom_text(callee));
    const std::string hint = unknown_procedure_hint(scan.layer, scan.heap, callee);
    const std::string message = "Unknown procedure: " + name + "/" +
                                std::to_string(functor_arity(callee)) +
                                (hint.empty() ? "" : ". " + hint);
    for (const auto& [source, line] : locations) calls.push_back({source, line, name, message});
  }
  std::ranges::sort(calls);
  return calls;
}

std::set<std::pair<std::string, std::size_t>> find_undefined_callees(
    std::shared_ptr<const Layer> program) {
  UndefinedCallScan scan(std::move(program));
  scan.created.insert_range(std::views::keys(scan.locations));
  std::set<std::pair<std::string, std::size_t>> callees;
  for (const Cell callee : scan.created) {
    callees.emplace(scan.heap.atom_text(callee), functor_arity(callee));
  }
  return callees;
}

}  // namespace resolvent
