// Side effects as terms.
#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/library/builtins/io/streams.hpp"
#include "engine/solver/session/effects.hpp"

namespace resolvent {
namespace {

class EffectTerm {
 public:
  EffectTerm(const Host& host, Heap& heap)
      : layer_(host.layer()), channels_(host.channels()), heap_(heap) {}

  Cell operator()(const effect::AddClause& add) const {
    const Cell position = heap_.atom(add.position == Position::First ? "first" : "last");
    return heap_.make("add_clause", {storage(add.storage), position, clause(add.head, add.body)});
  }

  Cell operator()(const effect::RemoveClause& remove) const {
    const Cell rule = remove.clause.load(heap_, remove.functor);
    return heap_.make("remove_clause",
                      {storage_of(remove.functor), clause(heap_.arg(rule, 0), heap_.arg(rule, 1))});
  }

  Cell operator()(const effect::DeclarePredicate& declare) const {
    return heap_.make("declare_predicate",
                      {storage(declare.properties), heap_.make_indicator(declare.functor)});
  }

  Cell operator()(const effect::ClearPredicate& clear) const {
    return heap_.make("clear_predicate",
                      {storage_of(clear.functor), heap_.make_indicator(clear.functor)});
  }

  Cell operator()(const effect::AbolishPredicate& abolish) const {
    return heap_.make("abolish_predicate",
                      {storage_of(abolish.functor), heap_.make_indicator(abolish.functor)});
  }

  Cell operator()(const effect::ResetClauses& reset) const {
    return heap_.make("reset_clauses", {storage(reset.storage)});
  }

  Cell operator()(const effect::SetFlag& set) const {
    return heap_.make("set_flag", {set.name, set.value});
  }
  Cell operator()(const effect::ResetFlags& /*reset*/) const { return heap_.atom("reset_flags"); }
  Cell operator()(const effect::ClearFlags& /*clear*/) const { return heap_.atom("clear_flags"); }

  Cell operator()(const effect::SetOperator& set) const {
    const Cell type = heap_.atom(operator_type_name(set.op.type));
    if (!set.op) return heap_.make("remove_operator", {type, set.name});
    return heap_.make("set_operator", {small_int(set.op.priority), type, set.name});
  }
  Cell operator()(const effect::ResetOperators& /*reset*/) const {
    return heap_.atom("reset_operators");
  }
  Cell operator()(const effect::SetCharConversion& set) const {
    return heap_.make("set_char_conversion",
                      {make_character(heap_, set.from), make_character(heap_, set.to)});
  }

  Cell operator()(const effect::OpenChannel& open) const {
    const Cell target =
        open.file_name ? heap_.make("file", {heap_.atom(*open.file_name)}) : heap_.atom("text");
    return heap_.make("open_channel", {stream_term(heap_, channels_.next_id()),
                                       heap_.atom(mode_name(open.settings.mode)), target});
  }
  Cell operator()(const effect::CloseChannel& close) const {
    return heap_.make("close_channel", {stream_term(heap_, close.stream)});
  }
  Cell operator()(const effect::NameChannel& name) const {
    return heap_.make("name_channel", {stream_term(heap_, name.stream), heap_.atom(name.alias)});
  }
  Cell operator()(const effect::ResetChannels& /*reset*/) const {
    return heap_.atom("reset_channels");
  }
  Cell operator()(const effect::DeleteFile& file) const {
    return heap_.make("delete_file", {heap_.atom(file.name)});
  }
  // Operations on an open stream are not listed.
  Cell operator()(const effect::WriteChannel& /*write*/) const { return kNoCell; }
  Cell operator()(const effect::MoveChannel& /*move*/) const { return kNoCell; }
  Cell operator()(const effect::ConfigureChannel& /*configure*/) const { return kNoCell; }
  Cell operator()(const effect::SelectChannel& /*select*/) const { return kNoCell; }

  Cell operator()(const effect::SetData& set) const {
    constexpr auto kStores =
        std::to_array<std::string_view>({"persistent", "global", "counter", "flag", "loaded",
                                         "modes", "text_names", "durable", "ephemeral"});
    const Cell store = heap_.atom(kStores.at(static_cast<std::size_t>(set.store)));
    const Cell key =
        has_kind(set.key, SymbolKind::Functor) ? heap_.make_indicator(set.key) : set.key;
    if (set.value == kNoCell) return heap_.make("remove_data", {store, key});
    return heap_.make("set_data", {store, key, set.value});
  }

  Cell operator()(const effect::SeedRandom& seed) const {
    return heap_.make("seed_random",
                      {seed.seed ? heap_.make_integer(static_cast<std::int64_t>(*seed.seed))
                                 : heap_.atom("random")});
  }

  Cell operator()(const effect::LoadLibrary& load) const {
    return heap_.make("load_library", {heap_.atom(load.library->alias())});
  }
  Cell operator()(const effect::UpdateLibrary& update) const {
    return heap_.make("update_library", {heap_.atom(update.library->alias())});
  }
  Cell operator()(const effect::UnloadLibrary& unload) const {
    return heap_.make("unload_library", {heap_.atom(unload.alias)});
  }
  Cell operator()(const effect::ResetLibraries& /*reset*/) const {
    return heap_.atom("reset_libraries");
  }

  Cell operator()(const effect::Warn& /*warn*/) const { return kNoCell; }
  Cell operator()(effect::Transaction step) const {
    constexpr auto kSteps = std::to_array<std::string_view>({"begin", "commit", "roll_back"});
    return heap_.make("transaction", {heap_.atom(kSteps.at(static_cast<std::size_t>(step)))});
  }

 private:
  Cell clause(Cell head, Cell body) const {
    return body == "true"_atom ? head : heap_.make(":-"_atom, {head, body});
  }
  Cell storage(effect::Storage storage) const {
    return heap_.atom(storage == effect::Storage::Dynamic ? "dynamic" : "static");
  }
  Cell storage(const Properties& properties) const {
    return storage(properties.dynamic ? effect::Storage::Dynamic : effect::Storage::Static);
  }
  Cell storage_of(Cell functor) const {
    const Predicate* predicate = layer_.find(functor);
    return predicate == nullptr ? storage(effect::Storage::Dynamic)
                                : storage(predicate->properties());
  }

  const Layer& layer_;
  const Channels& channels_;
  Heap& heap_;
};

}  // namespace

Cell make_effect_term(const SideEffect& effect, const Host& host, Heap& heap) {
  return std::visit(EffectTerm(host, heap), effect);
}

}  // namespace resolvent
