#include "engine/solver/session/change_forwarder.hpp"

#include "engine/database/clause_rebase.hpp"
#include "engine/database/text_names.hpp"
#include "engine/solver/session/effects.hpp"

namespace resolvent {
namespace {

template <typename Effect, typename... Listed>
concept OneOf = (std::same_as<Effect, Listed> || ...);

// Copies a term between the heaps of two sessions.
Cell transfer_term(Cell term, Heap& source, const SymbolTranslator& translator, Heap& target) {
  if (term == kNoCell || !is_pointer(term)) return translator(term);
  return target.deref(target[translator.load_record(Record(source, term).view())]);
}

// Translates an effect for the target session. It reads the source's state before the effect.
class EffectTranslator {
 public:
  using Effects = boost::container::small_vector<SideEffect, 3>;

  EffectTranslator(Session::State& source, Heap& source_heap, Session::State& target, Heap& heap)
      : source_(source),
        source_heap_(source_heap),
        target_(target),
        heap_(heap),
        translate_(source.layer(), target.layer(), heap) {}

  Effects operator()(effect::AddClause add) const {
    const Cell clause = transfer(source_heap_.make_pair(add.head, add.body));
    add.head = heap_.head(clause);
    add.body = heap_.tail(clause);
    return {add};
  }

  // retract/1 may reach a clause that has been erased since its call began.
  Effects operator()(const effect::RemoveClause& remove) const {
    const Cell functor = translate_(remove.functor);
    const ClauseTable* source_clauses = find_clauses(source_, remove.functor);
    const ClauseTable* target_clauses = find_clauses(target_, functor);
    if (source_clauses == nullptr || !source_clauses->find(remove.clause.serial()) ||
        target_clauses == nullptr) {
      return {};
    }
    const ClauseRef clause = find_equal_clause(*target_clauses, remove.clause, translate_, heap_);
    if (!clause) return {};
    return {effect::RemoveClause{functor, clause}};
  }

  Effects operator()(effect::DeclarePredicate declare) const {
    declare.functor = translate_(declare.functor);
    declare.properties.source = translate_(declare.properties.source);
    return {declare};
  }

  template <OneOf<effect::ClearPredicate, effect::AbolishPredicate> Effect>
  Effects operator()(const Effect& change) const {
    return {Effect{translate_(change.functor)}};
  }

  Effects operator()(const effect::SetFlag& set) const {
    return {effect::SetFlag{transfer(set.name), transfer(set.value)}};
  }

  Effects operator()(const effect::SetOperator& set) const {
    return {effect::SetOperator{translate_(set.name), set.op}};
  }

  Effects operator()(const effect::SetData& set) const {
    if (static_cast<std::size_t>(set.store) >= kSessionStores) return {};
    return {effect::SetData{set.store, translate_(set.key), transfer(set.value)}};
  }

  template <OneOf<effect::WriteChannel, effect::MoveChannel> Effect>
  Effects operator()(const Effect& change) const {
    if (!is_shared_output_file(change.stream)) return {};
    return {change};
  }

  // The two sessions number new streams independently, so a new stream's file is copied in full.
  Effects operator()(const effect::CloseChannel& close) {
    if (is_shared_output_file(close.stream)) return {close};
    const Stream& stream = *source_.channels().find(close.stream);
    if (stream.direction() == Direction::Input || !stream.file_name) return {};
    file_name_ = *stream.file_name;
    file_ = source_.channels().file(file_name_);
    if (!file_) return {};
    const StreamId copy = target_.channels().next_id();
    return {effect::OpenChannel{{.mode = StreamMode::Write, .binary = true}, file_name_},
            effect::WriteChannel{copy, file_->text}, effect::CloseChannel{copy}};
  }

  // These effects contain no cells.
  template <
      OneOf<effect::ResetClauses, effect::ResetFlags, effect::ClearFlags, effect::ResetOperators,
            effect::SetCharConversion, effect::DeleteFile, effect::SeedRandom, effect::LoadLibrary,
            effect::UpdateLibrary, effect::UnloadLibrary, effect::ResetLibraries>
          Effect>
  Effects operator()(const Effect& change) const {
    return {change};
  }

  // These concern the query and its streams. Session::State forwards transactions.
  template <OneOf<effect::OpenChannel, effect::ConfigureChannel, effect::NameChannel,
                  effect::SelectChannel, effect::ResetChannels, effect::Warn, effect::Transaction>
                Effect>
  Effects operator()(const Effect& /*change*/) const {
    return {};
  }

 private:
  static const ClauseTable* find_clauses(Session::State& session, Cell functor) {
    const Predicate* predicate = session.layer().find(functor);
    return predicate != nullptr ? predicate->clauses() : nullptr;
  }

  Cell transfer(Cell term) const { return transfer_term(term, source_heap_, translate_, heap_); }

  // Whether the stream writes a file, and was open when the target was made from the source.
  bool is_shared_output_file(StreamId id) const {
    const Stream& stream = *source_.channels().find(id);
    const Stream* copy = target_.channels().find(id);
    return stream.direction() == Direction::Output && stream.file_name && copy != nullptr &&
           copy->file_name == stream.file_name && copy->direction() == Direction::Output;
  }

  Session::State& source_;
  Heap& source_heap_;
  Session::State& target_;
  Heap& heap_;
  SymbolTranslator translate_;
  // Storage for the views in the effects that copy a file.
  std::string file_name_;
  std::shared_ptr<const SourceFile> file_;
};

}  // namespace

ChangeForwarder::ChangeForwarder(Session::State& source, std::shared_ptr<Session::State> target)
    : source_(source), target_(std::move(target)), proxy_(target_, {}) {}

// The source is changed first. It is the copy to be discarded, so an error leaves the target
// unchanged.
void ChangeForwarder::forward_effect(const SideEffect& effect, Heap& source_heap,
                                     const std::function<void()>& apply_to_source) {
  Layer& layer = target_->layer();
  target_->collect_unused(source_heap.pace());
  Heap heap(layer.symbols(), layer.account());
  heap.pace().begin(source_heap.pace().slice());
  EffectTranslator translator(source_, source_heap, *target_, heap);
  const EffectTranslator::Effects translated = std::visit(translator, effect);
  apply_to_source();
  if (translated.empty()) return;
  target_->make_way_for(&proxy_);
  // The effect's terms may hold a text name that only the source's program has recorded.
  if (!has_merged_text_names_) {
    merge_text_names(layer.settings().store(Store::TextNames), heap,
                     source_.layer().settings().store(Store::TextNames), source_.layer().symbols());
    has_merged_text_names_ = true;
  }
  try {
    for (const SideEffect& target_effect : translated) apply_effect(target_effect, proxy_, heap);
  } catch (const PrologError& error) {
    const SymbolTranslator to_source(layer, source_.layer(), source_heap);
    throw PrologError{transfer_term(error.ball, heap, to_source, source_heap)};
  }
}

void ChangeForwarder::begin_transaction() {
  target_->make_way_for(&proxy_);
  target_->begin(proxy_);
}

void ChangeForwarder::end_transaction(bool commit) {
  target_->end_outermost_transaction(proxy_, commit);
}

}  // namespace resolvent
