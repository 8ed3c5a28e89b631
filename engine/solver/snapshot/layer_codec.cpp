#include "engine/solver/snapshot/layer_codec.hpp"

#include <boost/container/small_vector.hpp>

#include "engine/compiler/code.hpp"
#include "engine/solver/snapshot/settings_codec.hpp"
#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"

namespace resolvent {
namespace {

enum class DefinitionTag : std::uint8_t {
  Undefined = 0,
  Abolished = 1,
  Clauses = 2,
  LowerClauses = 3,
  CurrentClauses = 4,  // in a transaction: the table that the predicate still has
  Provided = 5,
  Library = 6,
  LowerPrimitive = 7,
  ClauseChanges = 8,  // in a change record: the rows added to and erased from the current table
};

// The index of a property is its bit in the encoded mask. Append new boolean properties.
constexpr std::array kProperties{&Properties::dynamic,   &Properties::discontiguous,
                                 &Properties::multifile, &Properties::expanded,
                                 &Properties::tabled,    &Properties::det};

// The members of Properties that are not in kProperties.
void transfer_property_fields(auto& codec, auto& properties) {
  codec.transfer_atom(properties.source);
  codec.end_sections();
}

void write_properties(Encoder& out, const Properties& properties) {
  std::uint64_t mask = 0;
  for (std::size_t bit = 0; bit < kProperties.size(); ++bit) {
    if (properties.*kProperties.at(bit)) mask |= std::uint64_t{1} << bit;
  }
  out.write_enum(properties.protection);
  out.write_varint(mask);
  transfer_property_fields(out, properties);
}

Properties read_properties(Decoder& in) {
  Properties properties{in.read_enum(Protection::Internal)};
  const std::uint64_t mask = in.read_varint();
  if (mask >> kProperties.size() != 0) throw_unsupported("an unknown predicate property");
  for (std::size_t bit = 0; bit < kProperties.size(); ++bit) {
    properties.*kProperties.at(bit) = (mask >> bit & 1) != 0;
  }
  validate(!properties.expanded, "a user predicate has the built-in property `expanded`");
  transfer_property_fields(in, properties);
  return properties;
}

template <typename Map>
std::vector<Cell> get_sorted_keys(const Map& map) {
  std::vector<Cell> keys;
  keys.reserve(map.size());
  for (const auto& [key, value] : map) keys.push_back(key);
  std::ranges::sort(keys);
  return keys;
}

// Writes the items in runs, one chunk each. Run boundaries depend only on the text of the names, so
// adding an item changes one run.
void write_runs(Encoder& out, std::span<const Cell> symbols, std::uint64_t mean_run_length,
                const std::function<void(Encoder&, Cell)>& write) {
  const auto ends_run = [&](Cell symbol) {
    return checksum(out.get_symbols().text(symbol)) % mean_run_length == 0;
  };
  while (out.write_bool(!symbols.empty())) {
    const auto last = out.has_chunk_sink()
                          ? std::find_if(symbols.begin(), symbols.end() - 1, ends_run)
                          : symbols.end() - 1;
    const std::span run(symbols.begin(), last + 1);
    out.write_chunk(
        [&](Encoder& chunk) { chunk.write_list(run, [&](Cell symbol) { write(chunk, symbol); }); });
    symbols = symbols.subspan(run.size());
  }
}

void read_runs(Decoder& in, const std::function<void(Decoder&)>& read) {
  while (in.read_bool()) {
    in.read_chunk([&](Decoder& chunk) { chunk.read_list([&] { read(chunk); }); });
  }
}

}  // namespace

// The section lists of a layer and of a predicate. A change record has them too, and there an
// absent section leaves its fields unchanged.
struct LayerSections {
  // Query images compare these counters, so only a session needs them.
  static void transfer_layer(auto& codec, auto& layer) {
    if (codec.transfer_section(1, layer.is_open_)) {
      codec.transfer_varints(layer.revision_, layer.changes_, layer.code_changed_at_);
    }
    codec.end_sections();
  }

  static void transfer_predicate(auto& codec, auto& predicate) {
    if (codec.transfer_section(1, predicate.layer().is_open_)) {
      codec.transfer_varints(predicate.generation_, predicate.changed_at_);
    }
    codec.end_sections();
  }
};

void LayerWriter::write(Encoder& out) const {
  constexpr std::uint64_t kAtomsPerRun = 512;
  constexpr std::uint64_t kPredicatesPerRun = 32;
  write_runs(out, collect_ordered_atoms(), kAtomsPerRun,
             [](Encoder& chunk, Cell atom) { chunk.write_cell(atom); });
  save_settings(out, layer_.settings_, layer_);
  write_functions(out, layer_.functions_);
  out.write_bool(layer_.is_relinked_);
  write_runs(out, get_sorted_keys(layer_.predicates_), kPredicatesPerRun,
             [this](Encoder& chunk, Cell name) {
               chunk.write_cell(name);
               write_predicate(chunk, *layer_.find_here(name), TableEncoding::Full);
             });
  LayerSections::transfer_layer(out, layer_);
  if (!out.write_bool(layer_.undo_log_ != nullptr)) return;
  save_settings(out, layer_.undo_log_->settings, layer_);
  write_functions(out, layer_.undo_log_->functions);
  out.write_list(layer_.undo_log_->get_entries(), [&](const UndoLog::Entry& saved) {
    out.write_cell(saved.predicate->functor());
    write_definition(out, *saved.predicate, saved.definition, TableEncoding::Full);
    out.write_varint(saved.version.rows);
    out.write_varint(saved.version.erasures);
  });
}

// All names come first, so that the reader interns them in the order of their atoms.
void LayerWriter::write_changes(Encoder& out, bool includes_functions) const {
  if (out.write_bool(includes_functions)) write_functions(out, layer_.functions_);
  out.write_bool(layer_.is_relinked_);
  const std::span changed = layer_.get_changed_predicates();
  boost::container::small_vector<const Predicate*, 8> sorted(changed.begin(), changed.end());
  std::ranges::sort(sorted, {}, &Predicate::functor);
  out.write_list(sorted, [&](const Predicate* predicate) { out.write_cell(predicate->functor()); });
  for (const Predicate* predicate : sorted) {
    write_predicate(out, *predicate, TableEncoding::ChangesIfTracked);
  }
  LayerSections::transfer_layer(out, layer_);
}

// Predicates, operators and keys are enumerated in the order of their atom ids. Interning these
// atoms first preserves that order. Any atom of a program may become such a name in a higher layer.
std::vector<Cell> LayerWriter::collect_ordered_atoms() const {
  const Symbols& symbols = layer_.symbols_;
  std::vector<Cell> atoms;
  if (!layer_.is_open_) {
    for (std::uint32_t id = symbols.first_id(); id < symbols.end_id(); ++id) {
      if (!symbols.is_free(id)) atoms.push_back(atom_with_id(id));
    }
    return atoms;
  }
  const auto add = [&](Cell name) {
    const bool is_symbol = is_atom(name) || has_kind(name, SymbolKind::Functor);
    if (is_symbol && atom_id(name) >= symbols.first_id()) atoms.push_back(functor_name(name));
  };
  const Settings& settings = layer_.settings_;
  const Settings& inherited = layer_.parent_->settings_;
  for (const auto& [functor, predicate] : layer_.predicates_) add(functor);
  if (settings.operators != inherited.operators) settings.operators->for_each_symbol(add);
  for (std::size_t store = 0; store < kSessionStores; ++store) {
    if (settings.stores.at(store) == inherited.stores.at(store)) continue;
    std::ranges::for_each(settings.stores.at(store).keys(layer_.account_), add);
  }
  std::ranges::sort(atoms);
  atoms.erase(std::unique(atoms.begin(), atoms.end()), atoms.end());
  return atoms;
}

void LayerWriter::write_predicate(Encoder& out, const Predicate& predicate,
                                  TableEncoding encoding) const {
  out.write_varint(predicate.next_serial_);
  write_definition(out, predicate, predicate.definition_, encoding);
  LayerSections::transfer_predicate(out, predicate);
}

void LayerWriter::write_definition(Encoder& out, const Predicate& predicate,
                                   const Predicate::Definition& definition,
                                   TableEncoding encoding) const {
  write_properties(out, definition.properties);
  const PrimitiveSite* primitive = definition.primitive;
  const ClauseTable* clauses = definition.clauses.get();
  if (primitive != nullptr && primitive->predicate != &predicate) {
    out.write_enum(DefinitionTag::LowerPrimitive);
    out.write_varint(layer_.get_ancestor_depth(primitive->predicate->layer()));
  } else if (primitive != nullptr) {
    out.write_enum(primitive->traits.provided ? DefinitionTag::Provided : DefinitionTag::Library);
  } else if (clauses == nullptr) {
    out.write_enum(definition.abolished ? DefinitionTag::Abolished : DefinitionTag::Undefined);
  } else if (!definition.owns_clauses) {
    out.write_enum(DefinitionTag::LowerClauses);
    out.write_varint(layer_.get_ancestor_depth(clauses->owner().layer()));
  } else if (&definition != &predicate.definition_ && clauses == predicate.clauses()) {
    out.write_enum(DefinitionTag::CurrentClauses);
  } else if (encoding == TableEncoding::ChangesIfTracked && clauses->is_tracking_changes()) {
    out.write_enum(DefinitionTag::ClauseChanges);
    clauses->save_changes(out);
  } else {
    out.write_enum(DefinitionTag::Clauses);
    if (out.write_bool(clauses->base() != nullptr)) {
      out.write_varint(layer_.get_ancestor_depth(clauses->base()->owner().layer()));
    }
    clauses->save(out);
  }
}

void LayerWriter::write_functions(Encoder& out, const Functions& functions) {
  out.write_list(get_sorted_keys(functions), [&](Cell functor) {
    out.write_cell(functor);
    out.write_bool(functions.at(functor) != nullptr);
  });
}

void LayerReader::read(Decoder& in) {
  read_runs(in, [](Decoder& chunk) { chunk.read_atom(); });
  layer_.settings_ = restore_settings(in, layer_, foreign_);
  layer_.functions_ = read_functions(in);
  layer_.is_relinked_ = in.read_bool();
  read_runs(in, [this](Decoder& chunk) {
    Predicate& predicate = read_predicate_name(chunk);
    validate(!predicate.is_defined(), "duplicate predicate");
    read_predicate(chunk, predicate);
  });
  LayerSections::transfer_layer(in, layer_);
  if (in.read_bool()) read_transaction(in);
}

void LayerReader::read_changes(Decoder& in) {
  // Queries that ran between two records may have compiled code against the old definitions.
  layer_.code_cache_.invalidate_all(layer_.predicates_);
  if (in.read_bool()) layer_.functions_ = read_functions(in);
  layer_.is_relinked_ = in.read_bool();
  boost::container::small_vector<Predicate*, 8> changed;
  in.read_list([&] { changed.push_back(&read_predicate_name(in)); });
  for (Predicate* predicate : changed) read_predicate(in, *predicate);
  LayerSections::transfer_layer(in, layer_);
}

Predicate& LayerReader::read_predicate_name(Decoder& in) {
  const Cell functor = in.read_functor();
  validate(functor_arity(functor) <= kMaxPredicateArity, "predicate arity out of range");
  return layer_.adopt(functor, nullptr);
}

void LayerReader::read_predicate(Decoder& in, Predicate& predicate) {
  predicate.next_serial_ = in.read_varint();
  predicate.definition_ = read_definition(in, predicate);
  LayerSections::transfer_predicate(in, predicate);
  layer_.mark_redefined(predicate);
}

Predicate::Definition LayerReader::read_definition(Decoder& in, const Predicate& predicate) {
  Predicate::Definition definition{read_properties(in)};
  switch (const DefinitionTag tag = in.read_enum(DefinitionTag::ClauseChanges)) {
    case DefinitionTag::Undefined: break;
    case DefinitionTag::Abolished: definition.abolished = true; break;
    case DefinitionTag::Clauses:
      definition.clauses = ClauseTable::restored(
          in, predicate, in.read_bool() ? read_lower_table(in, predicate) : nullptr,
          layer_.account_);
      definition.owns_clauses = true;
      break;
    case DefinitionTag::LowerClauses: definition.clauses = read_lower_table(in, predicate); break;
    case DefinitionTag::CurrentClauses:
    case DefinitionTag::ClauseChanges:
      validate(predicate.definition_.owns_clauses && predicate.clauses() != nullptr,
               "a clause table is missing");
      definition.clauses = predicate.definition_.clauses;
      definition.owns_clauses = true;
      if (tag == DefinitionTag::ClauseChanges) definition.clauses->restore_changes(in);
      break;
    case DefinitionTag::LowerPrimitive:
      definition.primitive = read_lower_predicate(in, predicate).primitive_site();
      validate(definition.primitive != nullptr, "a primitive is missing");
      break;
    default: {
      const auto primitive =
          foreign_.make_primitive(predicate.functor(), tag == DefinitionTag::Provided);
      definition.primitive =
          &layer_.get_code_cache().add_primitive_site(predicate, primitive, primitive->traits());
    }
  }
  return definition;
}

const Predicate& LayerReader::read_lower_predicate(Decoder& in, const Predicate& predicate) const {
  const Layer* layer = layer_.get_ancestor(in.read_varint());
  const Predicate* lower =
      layer != nullptr && layer != &layer_ ? layer->find_here(predicate.functor()) : nullptr;
  validate(lower != nullptr, "a predicate is missing from the parent program");
  return *lower;
}

std::shared_ptr<ClauseTable> LayerReader::read_lower_table(Decoder& in,
                                                           const Predicate& predicate) const {
  const Predicate& lower = read_lower_predicate(in, predicate);
  validate(lower.clauses() != nullptr, "a clause table is missing from the parent program");
  return lower.definition_.clauses;
}

LayerReader::Functions LayerReader::read_functions(Decoder& in) const {
  Functions functions;
  in.read_list([&] {
    const Cell functor = in.read_functor();
    functions[functor] = in.read_bool() ? foreign_.make_function(functor) : nullptr;
  });
  return functions;
}

void LayerReader::read_transaction(Decoder& in) {
  Settings settings = restore_settings(in, layer_, foreign_);
  layer_.undo_log_ = std::make_unique<UndoLog>(std::move(settings), read_functions(in));
  in.read_list([&] {
    Predicate* found = layer_.predicates_.find(in.read_functor());
    validate(found != nullptr && !UndoLog::has_entry(*found),
             "the undo log has an unknown or duplicate predicate");
    Predicate& predicate = *found;
    Predicate::Definition definition = read_definition(in, predicate);
    const TableVersion max_version =
        definition.clauses ? definition.clauses->version() : TableVersion{};
    const TableVersion version{static_cast<Row>(in.read_varint(max_version.rows)),
                               static_cast<std::uint32_t>(in.read_varint(max_version.erasures))};
    layer_.undo_log_->add_entry({&predicate, std::move(definition), version});
  });
}

}  // namespace resolvent
