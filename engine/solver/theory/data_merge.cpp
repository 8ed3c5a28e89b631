#include "engine/solver/theory/data_merge.hpp"

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/database/clause_cursor.hpp"
#include "engine/database/text_names.hpp"
#include "engine/solver/session/session_state.hpp"
#include "engine/syntax/writer.hpp"
#include "engine/term/text_hash.hpp"

namespace resolvent {

// The predicates of a provenance program; these names are stored. One has a row (Name, Arity,
// FirstDataSerial) for each data relation. A relation's tombstones are under its prefixed name.
constexpr std::string_view kDataRelations = "relation";
constexpr std::string_view kTombstonePrefix = "removed ";

// 128 bits that identify a fact up to variable renaming, under any atom table.
using FactDigest = std::pair<std::uint64_t, std::uint64_t>;

bool is_symbol_cell(Cell cell) { return is_atom(cell) || has_kind(cell, SymbolKind::Functor); }

template <typename Visit>
void for_each_fact(const Predicate* predicate, const Visit& visit) {
  if (predicate == nullptr) return;
  for_each_clause(*predicate->clauses(), [&](ClauseRef clause) {
    if (clause.is_fact()) visit(clause);
  });
}

std::uint64_t get_next_serial(const Predicate* predicate) {
  return predicate != nullptr ? predicate->clauses()->next_serial() : 0;
}

// A multiset of facts, charged to an account.
class FactCounts {
 public:
  explicit FactCounts(MemoryAccount& account) : charge_(account) {}

  std::size_t size() const { return size_; }
  bool contains(const FactDigest& digest) const { return counts_.contains(digest); }
  void insert(const FactDigest& digest) {
    constexpr std::size_t kBytesPerEntry = 48;
    if (counts_[digest]++ == 0) charge_.add(kBytesPerEntry);
    ++size_;
  }
  // Removes one occurrence, and returns whether there was one.
  bool erase(const FactDigest& digest) {
    const auto entry = counts_.find(digest);
    if (entry == counts_.end()) return false;
    if (--entry->second == 0) counts_.erase(entry);
    --size_;
    return true;
  }

 private:
  boost::unordered_flat_map<FactDigest, std::size_t> counts_;
  std::size_t size_ = 0;
  Charge charge_;
};

// Appends facts to a layer that is not yet frozen.
class FactWriter {
 public:
  FactWriter(Layer& layer, const Slice& slice)
      : layer_(layer), heap_(layer.symbols(), layer.account()), cells_(layer.account()) {
    heap_.pace().begin(slice);
  }

  Heap& heap() { return heap_; }

  // Makes the predicate dynamic, defining it if necessary, and returns its functor.
  Cell declare_dynamic(const Relation& relation) {
    const Predicate* existing = find_relation(layer_, relation);
    Properties properties = existing != nullptr ? existing->properties() : Properties{};
    const Cell declared = functor(heap_.atom(relation.name), relation.arity);
    if (!std::exchange(properties.dynamic, true)) layer_.declare(declared, properties);
    return declared;
  }

  void add_fact(Cell head) { layer_.add_clause(heap_, head, "true"_atom, Position::Last); }

  // Copies `fact`, whose atoms belong to `symbols`, into the predicate `target`.
  void copy_fact(Cell target, ClauseRef fact, const Symbols& symbols) {
    cells_.clear();
    cells_.append(fact.record());
    heap_.spend(cells_.size() + 1);
    for_each_cell(std::span<Cell>(cells_), [&](Cell& cell) {
      if (!is_symbol_cell(cell)) return;
      const Cell atom = heap_.atom(symbols.text(cell));
      cell = is_atom(cell) ? atom : functor(atom, functor_arity(cell));
    });
    const Heap::Mark mark = heap_.mark();
    const std::size_t roots = load_record(heap_, cells_);
    cells_.truncate(functor_arity(target));
    for (std::size_t index = 0; index < cells_.size(); ++index) {
      cells_[index] = heap_[roots + index];
    }
    add_fact(heap_.make(functor_name(target), cells_));
    heap_.undo(mark);
  }

 private:
  Layer& layer_;
  Heap heap_;
  Buffer<Cell> cells_;
};

class DataMerger {
 public:
  DataMerger(Session& session, const PreviousTheory* previous, const MergeOptions& options,
             MemoryAccount* budget, const Slice& slice)
      : layer_(session.state_->layer()),
        previous_(previous),
        is_legacy_(previous != nullptr && !previous->provenance),
        options_(options),
        provenance_(std::make_shared<Layer>(layer_.parent(), budget)),
        writer_(layer_, slice),
        provenance_writer_(*provenance_, slice),
        result_{Program(provenance_)} {}

  MergeResult merge() && {
    MemoryAccount& account = layer_.account();
    const std::size_t headroom = account.limit() - std::min(account.limit(), account.used());
    account.set_limit(MemoryAccount::kUnlimited);
    for (const auto& [relation, first_data_serial] : list_relations()) {
      merge_relation(relation, first_data_serial);
    }
    if (previous_ != nullptr && !options_.drops_all_data) {
      const Layer& old_layer = *previous_->program.layer();
      merge_text_names(layer_.settings().store(Store::TextNames), writer_.heap(),
                       old_layer.settings().store(Store::TextNames), old_layer.symbols());
    }
    account.set_limit(std::min(account.used() + headroom, MemoryAccount::kUnlimited));
    provenance_->freeze();
    return std::move(result_);
  }

 private:
  // Every relation of the two theories. One that was a data relation has its first data serial.
  using RelationList = std::map<Relation, std::optional<std::uint64_t>>;

  RelationList list_relations() {
    RelationList relations;
    const auto list_predicates = [&](const Layer& layer, const Layer* root) {
      layer.for_each_predicate([&](const Predicate& predicate) {
        if (predicate.properties().protection != Protection::User) return;
        const Relation relation{std::string(layer.symbols().text(predicate.functor())),
                                predicate.arity()};
        std::optional<std::uint64_t>& first_data_serial = relations[relation];
        if (root == nullptr || !predicate.properties().dynamic) return;
        const Predicate* in_root = find_relation(*root, relation);
        if (is_legacy_ || in_root != &predicate) first_data_serial = get_next_serial(in_root);
      });
    };
    list_predicates(layer_, nullptr);
    for (const auto& [relation, row_count] : options_.replaced) relations[relation];
    if (previous_ == nullptr) return relations;
    list_predicates(*previous_->program.layer(), previous_->root.layer().get());
    if (!previous_->provenance) return relations;
    const Layer& provenance = *previous_->provenance->layer();
    for_each_fact(find_relation(provenance, {std::string(kDataRelations), 3}), [&](ClauseRef fact) {
      const RecordView row = fact.record();
      relations[{std::string(provenance.symbols().text(row[0])),
                 static_cast<std::size_t>(small_int_value(row[1]))}] = small_int_value(row[2]);
    });
    return relations;
  }

  void merge_relation(const Relation& relation, std::optional<std::uint64_t> first_data_serial) {
    const Predicate* old_predicate =
        previous_ != nullptr ? find_relation(*previous_->program.layer(), relation) : nullptr;
    const Predicate* new_predicate = find_relation(layer_, relation);
    const auto replacement = options_.replaced.find(relation);
    const bool is_replaced = replacement != options_.replaced.end();
    const bool keeps_tombstones = first_data_serial && !options_.drops_all_data;
    const bool keeps_rows = keeps_tombstones && !is_replaced;
    const std::uint64_t source_end = first_data_serial.value_or(UINT64_MAX);
    const std::optional<std::string> conflict = find_conflict(layer_, relation);
    std::size_t row_count = is_replaced ? replacement->second : 0;
    if (conflict && row_count != 0) {
      throw Refusal{Refusal::Kind::BadRequest, "In facts: " + *conflict};
    }

    FactCounts old_source(layer_.account());
    for_each_fact(old_predicate, [&](ClauseRef fact) {
      if (fact.serial() < source_end) old_source.insert(compute_digest(fact, *old_predicate));
    });
    FactCounts tombstones(layer_.account());
    if (keeps_tombstones) collect_tombstones(relation, source_end, tombstones);
    apply_source(relation, tombstones, old_source);

    Cell target = kNoCell;
    if (!conflict && (keeps_tombstones || is_replaced)) target = writer_.declare_dynamic(relation);
    if (target != kNoCell || tombstones.size() != 0) record_data_relation(relation);
    std::size_t legacy_count = 0;
    for_each_fact(old_predicate, [&](ClauseRef fact) {
      const bool is_source = fact.serial() < source_end;
      if (is_source && !(old_source.size() != 0 && is_legacy_ && keeps_rows &&
                         old_source.erase(compute_digest(fact, *old_predicate)))) {
        return;
      }
      if (!keeps_rows) {
        ++result_.removed_count;
        return;
      }
      if (conflict) throw DataConflict{relation, *conflict};
      writer_.copy_fact(target, fact, old_predicate->layer().symbols());
      ++row_count;
      legacy_count += is_source ? 1 : 0;
    });
    result_.removed_count += old_source.size();
    if (row_count != 0 && new_predicate == nullptr) result_.undeclared.push_back(relation);
    if (legacy_count == 0) return;
    result_.warnings.push_back(relation.to_string() + ": kept as data " +
                               std::to_string(legacy_count) +
                               " facts that release 0.1.0 stored and the new source does not have");
  }

  // Copies the tombstones of earlier roots, and those of the source facts that were removed since.
  void collect_tombstones(const Relation& relation, std::uint64_t source_end,
                          FactCounts& tombstones) {
    const Relation stored{std::string(kTombstonePrefix) + relation.name, relation.arity};
    const auto add_tombstone = [&](ClauseRef fact, const Predicate& owner) {
      const FactDigest digest = compute_digest(fact, owner);
      if (tombstones.contains(digest)) return;
      tombstones.insert(digest);
      provenance_writer_.copy_fact(provenance_writer_.declare_dynamic(stored), fact,
                                   owner.layer().symbols());
    };
    if (previous_->provenance) {
      const Predicate* earlier = find_relation(*previous_->provenance->layer(), stored);
      for_each_fact(earlier, [&](ClauseRef fact) { add_tombstone(fact, *earlier); });
    }
    const Predicate* in_root = find_relation(*previous_->root.layer(), relation);
    const Predicate* current = find_relation(*previous_->program.layer(), relation);
    for_each_fact(in_root, [&](ClauseRef fact) {
      if (fact.serial() < source_end && !current->clauses()->find(fact.serial())) {
        add_tombstone(fact, *in_root);
      }
    });
  }

  // Erases the new source's facts that have a tombstone. Takes the others out of `old_source`, and
  // counts those that it lacks as added.
  void apply_source(const Relation& relation, const FactCounts& tombstones,
                    FactCounts& old_source) {
    const Predicate* predicate = find_relation(layer_, relation);
    std::vector<ClauseRef> suppressed;
    for_each_fact(predicate, [&](ClauseRef fact) {
      const bool needs_digest = tombstones.size() != 0 || old_source.size() != 0;
      const FactDigest digest = needs_digest ? compute_digest(fact, *predicate) : FactDigest{};
      if (tombstones.contains(digest)) {
        suppressed.push_back(fact);
      } else if (!old_source.erase(digest)) {
        ++result_.added_count;
      }
    });
    if (suppressed.empty()) return;
    Heap& heap = writer_.heap();
    const Cell example = heap.arg(suppressed.front().load(heap, predicate->functor()), 0);
    result_.warnings.push_back(
        relation.to_string() + ": " + std::to_string(suppressed.size()) +
        " facts of the source stay removed because an update removed them, such as " +
        show_term(heap, *layer_.settings().operators, example));
    for (const ClauseRef fact : suppressed) {
      layer_.erase_clause(predicate->functor(), fact, heap.pace());
    }
  }

  // Must be called before the first data row of `relation` is added.
  void record_data_relation(const Relation& relation) {
    const auto serial = static_cast<std::int64_t>(get_next_serial(find_relation(layer_, relation)));
    Heap& heap = provenance_writer_.heap();
    provenance_writer_.declare_dynamic({std::string(kDataRelations), 3});
    provenance_writer_.add_fact(heap.make(
        kDataRelations, {heap.atom(relation.name),
                         small_int(static_cast<std::int64_t>(relation.arity)), small_int(serial)}));
  }

  // Hashes the record with each symbol's id replaced by its text. `fact` is a clause of `owner`.
  FactDigest compute_digest(ClauseRef fact, const Predicate& owner) {
    const RecordView record = fact.record();
    writer_.heap().spend(record.size() + 1);
    digest_input_.clear();
    const auto append_word = [this](std::uint64_t word) {
      digest_input_.append(reinterpret_cast<const char*>(&word), sizeof word);
    };
    for_each_cell(record, [&](const Cell& cell) {
      if (is_symbol_cell(cell)) {
        const std::string_view text = owner.layer().symbols().text(cell);
        append_word(bits(is_atom(cell) ? kNil : functor(kNil, functor_arity(cell))));
        append_word(text.size());
        digest_input_ += text;
      } else {
        const std::size_t cell_count = is_box_header(cell) ? box_cells(cell) : 1;
        for (const Cell word : std::span(&cell, cell_count)) append_word(bits(word));
      }
    });
    return {checksum(digest_input_), keyed_hash(digest_input_)};
  }

  Layer& layer_;
  const PreviousTheory* previous_;
  bool is_legacy_;
  const MergeOptions& options_;
  std::shared_ptr<Layer> provenance_;
  FactWriter writer_;
  FactWriter provenance_writer_;
  MergeResult result_;
  std::string digest_input_;
};

MergeResult merge_data(Session& session, const PreviousTheory* previous,
                       const MergeOptions& options, MemoryAccount* budget, const Slice& slice) {
  return DataMerger(session, previous, options, budget, slice).merge();
}

}  // namespace resolvent
