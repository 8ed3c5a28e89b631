#include "engine/solver/session/program_delta.hpp"

#include "engine/database/layer.hpp"

namespace resolvent {

Program replay(const Program& top, const Program& from, const Program& onto, MemoryAccount* budget,
               const Slice& slice) {
  auto layer = std::make_shared<Layer>(onto.layer(), budget);
  Heap heap(layer->symbols(), layer->account());
  heap.pace().begin(slice);
  layer->replay(*top.layer(), *from.layer(), heap);
  layer->freeze();
  return Program(layer);
}

Program parent_of(const Program& program) { return Program(program.layer()->parent()); }

bool has_static(const Program& program, std::string_view name, std::size_t arity) {
  const Layer& layer = *program.layer();
  const Cell atom = layer.symbols().find(name);
  if (atom == kNoCell || arity > kMaxPredicateArity) return false;
  const Predicate* predicate = layer.find(functor(atom, arity));
  return predicate != nullptr && predicate->properties().protection == Protection::User &&
         !predicate->properties().dynamic;
}

std::vector<PredicateSummary> summarise(const Program& program) {
  const Layer& layer = *program.layer();
  std::vector<PredicateSummary> summaries;
  layer.for_each_predicate([&](const Predicate& predicate) {
    const Properties& properties = predicate.properties();
    if (properties.protection != Protection::User || predicate.clauses() == nullptr) return;
    summaries.push_back({std::string(layer.symbols().text(predicate.functor())), predicate.arity(),
                         predicate.clauses()->size(), properties.dynamic});
  });
  std::ranges::sort(summaries, {}, [](const PredicateSummary& summary) {
    return std::tie(summary.name, summary.arity);
  });
  return summaries;
}

}  // namespace resolvent
