#include "engine/library/loader/load_context.hpp"

#include <algorithm>

#include "engine/term/errors.hpp"

namespace resolvent {

bool Loading::is_reading(Cell name) const {
  return std::ranges::any_of(units_, [&](const Unit& unit) {
    return std::ranges::contains(unit.texts, name, &OpenSource::name);
  });
}

void Loading::open(Cell name, std::shared_ptr<const SourceFile> file) {
  reservation_.add(sizeof(Unit));
  units_.push_back({.source = name, .texts = {{name, std::move(file)}}, .place = {name, 1, 1}});
}

void Loading::close_to(std::size_t depth) {
  while (units_.size() > depth) units_.pop_back();
  if (units_.empty() && diagnostics_.empty()) {
    owners_.clear();
    reservation_.set(0);
  }
}

void Loading::claim(Heap& heap, Cell functor) {
  if (units_.empty()) return;
  // One entry in `owners_`, and one in Unit::defined.
  constexpr std::size_t kBytesPerPredicate = 96;
  const Unit& current_unit = units_.back();
  const Owner owner{current_unit.source,
                    current_unit.exports && !current_unit.exports->contains(functor)};
  const auto [entry, added] = owners_.try_emplace(functor, owner);
  if (added) reservation_.add(kBytesPerPredicate);
  const Owner& existing_owner = entry->second;
  if (existing_owner.source == owner.source || !(existing_owner.is_private || owner.is_private))
    return;
  const Cell formal =
      heap.make("permission_error",
                {heap.atom("share"), heap.atom("private_procedure"), heap.make_indicator(functor)});
  throw iso_error(heap, formal,
                  std::string(heap.atom_text(existing_owner.source)) +
                      " defines it too, and all modules share one name space: rename one of them");
}

void Loading::add_fault(const Heap& heap, const Place& place, std::string message) {
  if (diagnostics_.size() == kMaxDiagnostics) return;
  reservation_.add(sizeof(Fault) + message.size());
  diagnostics_.push_back(
      {std::string(heap.atom_text(place.source)), place.line, place.column, std::move(message)});
}

void Loading::add_syntax_error(const Heap& heap, const Place& place, std::string message) {
  has_syntax_error_ = true;
  add_fault(heap, place, std::move(message));
}

void Loading::clear_diagnostics() {
  diagnostics_.clear();
  has_syntax_error_ = false;
}

void Loading::trace_roots(const std::function<void(Cell)>& visit,
                          const std::function<void(const void*)>& /*visit_address*/) const {
  for (const auto& [functor, owner] : owners_) {
    visit(functor);
    visit(owner.source);
  }
  for (const Unit& unit : units_) {
    visit(unit.source);
    visit(unit.place.source);
    for (const OpenSource& text : unit.texts) visit(text.name);
    for (const Conditional& conditional : unit.conditionals) visit(conditional.place.source);
    for (const Initialization& goal : unit.initializations) goal.for_each_symbol(visit);
    if (unit.main) unit.main->for_each_symbol(visit);
    for (const auto& [functor, reported] : unit.defined) visit(functor);
    if (unit.exports) std::ranges::for_each(*unit.exports, std::cref(visit));
  }
}

}  // namespace resolvent
