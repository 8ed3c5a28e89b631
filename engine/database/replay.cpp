// Replays the changes of several layers into one layer.
#include <vector>

#include "engine/database/symbol_translator.hpp"
#include "engine/database/text_names.hpp"

namespace resolvent {
namespace {

// Smaller tables are indexed on demand, which takes negligible time.
constexpr std::size_t kMinEagerlyIndexedRows = 2048;

}  // namespace

std::shared_ptr<ClauseTable> ClauseTable::replay_changes(const ClauseTable* from,
                                                         std::shared_ptr<const ClauseTable> onto,
                                                         const std::function<Cell(Cell)>& translate,
                                                         Heap& heap) const {
  std::vector<const ClauseTable*> by_depth(depth_ + 1);
  for (const ClauseTable* table = this; table != nullptr; table = table->base_.get()) {
    by_depth[table->depth_] = table;
  }
  const bool is_delta = from != nullptr && from->depth_ <= depth_ && by_depth[from->depth_] == from;
  const std::size_t first = is_delta ? from->depth_ + 1 : 0;
  auto result = is_delta ? std::make_shared<ClauseTable>(std::move(onto), heap.account())
                         : std::make_shared<ClauseTable>(arity_, heap.account(), 0);
  const auto changed = std::span(by_depth).subspan(first);
  for (const ClauseTable* table : changed) {
    for (const auto& [key, erasure] : table->hidden_) {
      heap.spend(1);
      if (key >> 32 < first) {
        result->erase({by_depth[key >> 32], static_cast<Row>(key)}, heap.pace());
      }
    }
  }
  result->first_serial_ = next_serial();
  for (const ClauseTable* table : changed) {
    for (Row row = 0; row < table->rows_.size(); ++row) {
      heap.spend(1);
      if (!is_visible({table, row}, version())) continue;
      const std::span<Cell> cells = result->add_copy({table, row});
      heap.spend(cells.size());
      for_each_cell(cells, [&](Cell& cell) { cell = translate(cell); });
    }
  }
  if (result->rows_.size() < kMinEagerlyIndexedRows) return result;
  for (const ClauseTable* table : by_depth) {
    for (const auto& index : std::span(table->indexes_).first(table->index_count_)) {
      result->find_or_build_index(index->arguments(), heap);
    }
  }
  return result;
}

void Layer::replay(const Layer& top, const Layer& from, Heap& heap) {
  const std::function<Cell(Cell)> translate = SymbolTranslator(top, *this, heap);
  merge_text_names(settings_.store(Store::TextNames), heap, top.settings_.store(Store::TextNames),
                   top.symbols_);
  for (const Layer* layer = &top; layer != &from; layer = layer->parent_.get()) {
    for (const auto& [name, changed] : layer->predicates_) {
      // A static predicate is in `layer` only for relinking, which declare() does.
      if (top.find(name) != changed.get() || !changed->properties().dynamic) continue;
      const Cell local_name = translate(name);
      const Predicate* before = from.find(name);
      const Predicate* lower = parent_->find(local_name);
      auto clauses = changed->clauses()->replay_changes(
          before != nullptr ? before->clauses() : nullptr,
          lower != nullptr ? lower->definition_.clauses : nullptr, translate, heap);
      Properties properties = changed->properties();
      properties.source = translate(properties.source);
      declare(local_name, properties);
      replace_clauses(begin_predicate_change(local_name), std::move(clauses));
    }
  }
}

bool Layer::is_empty() const {
  const auto get_compared_members = [](const Settings& settings) {
    return std::tie(settings.flags, settings.operators, settings.stores, settings.files,
                    settings.libraries);
  };
  return functions_.empty() &&
         get_compared_members(settings_) == get_compared_members(parent_->settings_) &&
         std::ranges::none_of(predicates_,
                              [](const auto& entry) { return entry.second->is_defined(); });
}

}  // namespace resolvent
