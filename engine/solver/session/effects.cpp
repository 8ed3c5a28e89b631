#include "engine/solver/session/effects.hpp"

#include "engine/compiler/body.hpp"
#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/library/builtins/database/heap_variables.hpp"
#include "engine/library/builtins/database/prolog_flags.hpp"
#include "engine/library/builtins/io/streams.hpp"
#include "engine/library/loader/user_libraries.hpp"
#include "engine/solver/console.hpp"
#include "engine/solver/query/query_state.hpp"
#include "engine/solver/session/change_forwarder.hpp"

namespace resolvent {

class EffectApplier {
 public:
  EffectApplier(Query::State& query, Heap& heap)
      : query_(query), session_(*query.session_), layer_(session_.layer()), heap_(heap) {}

  void apply(const SideEffect& effect) const {
    const auto apply_locally = [this](const auto& change) {
      record_change(change);
      (*this)(change);
    };
    if (ChangeForwarder* forwarder = session_.get_forwarder()) [[unlikely]] {
      forwarder->forward_effect(effect, heap_, [&] { std::visit(apply_locally, effect); });
    } else {
      std::visit(apply_locally, effect);
    }
  }

  void operator()(const effect::AddClause& add) const {
    if (!is_callable(add.head)) throw expected(heap_, "callable", add.head);
    const Cell functor = heap_.functor_of(add.head);
    const Cell body = add.body == "true"_atom ? add.body
                                              : prepare_clause_body(heap_, functor, add.body,
                                                                    layer_.settings().flags.iso());
    const Predicate* predicate = layer_.find(functor);
    const bool dynamic = add.storage == effect::Storage::Dynamic;
    if (!is_changeable(predicate)) {
      if (dynamic) check_modifiable(layer_, heap_, functor, predicate);
      add_first_clause(add, body, dynamic);
      return;
    }
    if (dynamic && !predicate->properties().dynamic) {
      // det/1 alone does not say whether a predicate is static.
      Properties properties = predicate->properties();
      if (!properties.det || predicate->clauses()->size() != 0) {
        throw static_procedure_error(heap_, functor);
      }
      properties.dynamic = true;
      layer_.declare(functor, properties);
    }
    layer_.add_clause(heap_, add.head, body, add.position, add.line);
  }

  void operator()(const effect::RemoveClause& remove) const {
    if (is_changeable(layer_.find(remove.functor)))
      layer_.erase_clause(remove.functor, remove.clause, heap_.pace());
  }

  void operator()(const effect::DeclarePredicate& declare) const {
    if (functor_arity(declare.functor) > kMaxPredicateArity) {
      throw representation_error(heap_, "max_procedure_arity");
    }
    const Predicate* existing = layer_.find(declare.functor);
    if (existing != nullptr && existing->properties().protection == Protection::Iso) {
      throw static_procedure_error(heap_, declare.functor);
    }
    // A loaded library's definition can be overridden, as a built-in definition can.
    if (existing != nullptr && existing->properties().protection != Protection::User &&
        existing->scope() == Scope::User) {
      layer_.abolish(declare.functor);
    }
    Properties properties = declare.properties;
    properties.protection = Protection::User;
    layer_.declare(declare.functor, properties);
  }

  void operator()(const effect::ClearPredicate& clear) const {
    const Predicate* predicate = layer_.find(clear.functor);
    if (!is_changeable(predicate)) return;
    if (predicate->scope() != Scope::User) layer_.declare(clear.functor, {.dynamic = true});
    layer_.clear_clauses(clear.functor);
  }

  void operator()(const effect::AbolishPredicate& abolish) const {
    if (find_users_predicate(layer_, abolish.functor) != nullptr) layer_.abolish(abolish.functor);
  }

  void operator()(const effect::ResetClauses& reset) const {
    Buffer<Cell> functors(heap_.account());
    layer_.for_each_predicate([&](const Predicate& predicate) {
      const Properties& properties = predicate.properties();
      if (properties.protection == Protection::User &&
          properties.dynamic == (reset.storage == effect::Storage::Dynamic)) {
        functors.push_back(predicate.functor());
      }
    });
    for (const Cell functor : functors) layer_.abolish(functor);
  }

  void operator()(const effect::SetFlag& set) const {
    change_flags([&] { set_flag(layer_.settings(), heap_, set.name, set.value); });
  }

  void operator()(const effect::ResetFlags& /*reset*/) const {
    change_flags([&] { reset_flags(layer_.settings(), heap_); });
  }

  void operator()(const effect::ClearFlags& /*clear*/) const {
    clear_flags(layer_.settings(), heap_);
  }

  void operator()(const effect::SetOperator& set) const {
    std::shared_ptr<const Operators>& operators = layer_.settings().operators;
    if (operators->find(set.name)[fixity_of(set.op.type)] == set.op) return;
    heap_.spend(operators->bytes() / kCellBytes);
    Operators changed = *operators;
    changed.define(set.name, set.op.priority, set.op.type);
    operators = share_operators(std::move(changed), layer_.account());
  }

  void operator()(const effect::ResetOperators& /*reset*/) const {
    layer_.settings().operators = layer_.built_in().settings().operators;
  }

  void operator()(const effect::SetCharConversion& set) const {
    std::shared_ptr<const CharacterMap>& conversions = layer_.settings().flags.syntax.conversions;
    CharacterMap changed = conversions ? *conversions : CharacterMap{};
    heap_.spend(8 * changed.size());
    changed[set.from] = set.to;
    if (set.from == set.to) changed.erase(set.from);
    conversions = changed.empty() ? nullptr : std::make_shared<CharacterMap>(std::move(changed));
  }

  void operator()(const effect::OpenChannel& open) const {
    channels().open(open.settings, open.file_name, open.source);
  }
  void operator()(const effect::CloseChannel& close) const { channels().close(close.stream); }
  void operator()(const effect::WriteChannel& write) const {
    heap_.spend(write.text.size());
    if (!channels().write(write.stream, write.text, write.as_bytes)) {
      throw make_unrepresentable_error(heap_, *channels().find(write.stream));
    }
    if (Console* console = session_.console(); console != nullptr) {
      if (write.stream == kUserOutput) {
        console->write(Console::Channel::Output, channels().take_output());
      } else if (write.stream == kUserError) {
        console->write(Console::Channel::Error,
                       std::exchange(channels().find(kUserError)->written->text, {}));
      }
    } else if (write.stream == kUserError && write.text.contains('\n')) {
      warn_complete_lines(*channels().find(kUserError)->written);
    }
  }
  void operator()(const effect::MoveChannel& move) const {
    channels().move(move.stream, move.position, move.past_end);
  }
  void operator()(const effect::ConfigureChannel& configure) const {
    channels().configure(configure.stream, configure.settings);
  }
  void operator()(const effect::NameChannel& name) const {
    channels().set_alias(name.stream, name.alias);
  }
  void operator()(const effect::SelectChannel& select) const {
    query_.streams_[select.direction] = select.stream;
  }
  void operator()(const effect::ResetChannels& /*reset*/) const { channels().close_all(); }
  void operator()(const effect::DeleteFile& file) const { channels().delete_file(file.name); }

  void operator()(const effect::SetData& set) const {
    if (set.store == Store::Ephemeral) {
      set_ephemeral_value(heap_, set.key, set.value);
    } else if (set.store == Store::Durable) {
      query_.durable_.set(heap_, set.key, set.value);
    } else {
      layer_.settings().store(set.store).set(heap_, set.key, set.value);
    }
  }

  void operator()(const effect::SeedRandom& seed) const {
    layer_.settings().random =
        seed.seed ? RandomState{RandomState::Origin::Seed, *seed.seed} : RandomState{};
  }

  void operator()(const effect::LoadLibrary& load) const { libraries().load(load.library); }
  void operator()(const effect::UpdateLibrary& update) const { libraries().update(update.library); }
  void operator()(const effect::UnloadLibrary& unload) const { libraries().unload(unload.alias); }
  void operator()(const effect::ResetLibraries& /*reset*/) const { libraries().reset(); }

  void operator()(const effect::Warn& warn) const { query_.warn(warn.message); }

  void operator()(effect::Transaction step) const {
    if (step == effect::Transaction::Begin) {
      session_.begin(query_);
    } else {
      session_.end(query_, step == effect::Transaction::Commit);
    }
  }

  // Records the changes that make tables stale, other than those to clauses and to keyed data.
  template <typename Effect>
  void record_change(const Effect& change) const {
    using namespace effect;
    if constexpr (kIsOneOf<Effect, SetFlag, ResetFlags, ClearFlags, SetOperator, ResetOperators,
                           SetCharConversion>) {
      layer_.record_settings_change();
    } else if constexpr (kIsOneOf<Effect, SetData>) {
      if (change.store == Store::Flag) layer_.record_settings_change();
    } else if constexpr (kIsOneOf<Effect, DeleteFile>) {
      layer_.record_file_change();
    } else if constexpr (kIsOneOf<Effect, OpenChannel>) {
      if (change.file_name && change.settings.mode != StreamMode::Read) layer_.record_file_change();
    } else if constexpr (kIsOneOf<Effect, WriteChannel>) {
      if (change.stream > kUserError && channels().find(change.stream)->file_name) {
        layer_.record_file_change();
      }
    }
  }

 private:
  template <typename Type, typename... Candidates>
  static constexpr bool kIsOneOf = (std::is_same_v<Type, Candidates> || ...);

  // True for a user predicate or a dynamic library predicate.
  static bool is_changeable(const Predicate* predicate) {
    return predicate != nullptr && (predicate->properties().protection == Protection::User ||
                                    predicate->properties().dynamic);
  }
  Channels& channels() const { return session_.channels(); }
  UserLibraries libraries() const { return {layer_, heap_}; }

  // Leaves an incomplete line in `errors`, for a later write or for Query::take_warnings.
  void warn_complete_lines(SourceFile& errors) const {
    std::size_t start = 0;
    for (std::size_t end = 0; (end = errors.text.find('\n', start)) != std::string::npos;) {
      if (end > start) query_.warn(std::string_view(errors.text).substr(start, end - start));
      start = end + 1;
    }
    errors.text.erase(0, start);
  }

  template <typename Change>
  void change_flags(Change change) const {
    const bool was_optimised = layer_.settings().flags.last_call_optimization;
    change();
    if (layer_.settings().flags.last_call_optimization != was_optimised) layer_.relink();
  }

  void add_first_clause(const effect::AddClause& add, Cell body, bool dynamic) const {
    const Cell functor = heap_.functor_of(add.head);
    (*this)(effect::DeclarePredicate{functor, {.dynamic = dynamic}});
    try {
      layer_.add_clause(heap_, add.head, body, add.position, add.line);
    } catch (...) {
      layer_.abolish(functor);
      throw;
    }
  }

  Query::State& query_;
  Session::State& session_;
  Layer& layer_;
  Heap& heap_;
};

void apply_effect(const SideEffect& effect, Query::State& query, Heap& heap) {
  EffectApplier(query, heap).apply(effect);
}

}  // namespace resolvent
