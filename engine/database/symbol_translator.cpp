#include "engine/database/symbol_translator.hpp"

namespace resolvent {
namespace {

std::uint32_t count_shared_atoms(const Layer& first, const Layer& second) {
  for (const Layer* left = &first; left != nullptr; left = left->parent().get()) {
    for (const Layer* right = &second; right != nullptr; right = right->parent().get()) {
      if (left == right) return left->symbols().end_id();
    }
  }
  // Different built-in layers share only the predefined atoms.
  return atom_id(kInternalModule) + 1;
}

}  // namespace

SymbolTranslator::SymbolTranslator(const Layer& source, const Layer& target, Heap& target_heap)
    : source_(source.symbols()),
      target_heap_(target_heap),
      shared_atom_count_(count_shared_atoms(source, target)) {}

Cell SymbolTranslator::operator()(Cell cell) const {
  const bool is_functor = has_kind(cell, SymbolKind::Functor);
  if ((!is_functor && !is_atom(cell)) || atom_id(cell) < shared_atom_count_) return cell;
  const Cell atom = target_heap_.atom(source_.text(cell));
  return is_functor ? functor(atom, functor_arity(cell)) : atom;
}

void SymbolTranslator::translate_record(std::span<Cell> record) const {
  target_heap_.spend(record.size());
  for_each_cell(record, [this](Cell& cell) { cell = (*this)(cell); });
}

std::size_t SymbolTranslator::load_record(RecordView record) const {
  const std::size_t root = resolvent::load_record(target_heap_, record);
  if (!record.empty()) translate_record({&target_heap_[root], record.size()});
  return root;
}

}  // namespace resolvent
