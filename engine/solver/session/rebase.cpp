#include "engine/solver/session/rebase.hpp"

#include "engine/database/clause_rebase.hpp"
#include "engine/database/text_names.hpp"
#include "engine/library/builtins/control/undefined_predicate.hpp"
#include "engine/library/builtins/database/prolog_flags.hpp"
#include "engine/library/loader/user_libraries.hpp"
#include "engine/solver/session/session_state.hpp"
#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"

namespace resolvent {
namespace {

// Null if `functor` is undefined or built in.
const Predicate* find_non_built_in(const Layer& layer, Cell functor) {
  const Predicate* predicate = layer.find(functor);
  return predicate != nullptr && predicate->scope() == Scope::User ? predicate : nullptr;
}

bool is_user_defined(const Predicate* predicate) {
  return predicate != nullptr && predicate->properties().protection == Protection::User;
}

// `target`, with each property in which `changed` differs from `origin`.
Properties merge_properties(const Properties& origin, Properties changed,
                            const Properties& target) {
  const auto merge = [&](auto... members) {
    ((changed.*members = changed.*members == origin.*members ? target.*members : changed.*members),
     ...);
  };
  if (changed == origin) return target;
  merge(&Properties::dynamic, &Properties::discontiguous, &Properties::multifile,
        &Properties::tabled, &Properties::det, &Properties::source);
  return changed;
}

std::shared_ptr<const Library> find_library(const Settings& settings, std::string_view alias) {
  if (!settings.libraries) return nullptr;
  for (const LoadedLibrary& loaded : *settings.libraries) {
    if (loaded.library->alias() == alias) return loaded.library;
  }
  return nullptr;
}

// Applies the difference between `source` and its parent to `target`, which is new.
class LayerRebaser {
 public:
  LayerRebaser(const Layer& source, Layer& target, Heap& heap)
      : source_(source),
        changed_(source.settings()),
        origin_(source.parent()->settings()),
        target_(target),
        heap_(heap),
        translate_(source, target, heap) {}

  // Libraries come first, since they define predicates and operators that the session may change.
  void run() const {
    rebase_libraries();
    rebase_flags();
    rebase_operators();
    for (std::size_t store = 0; store < kSessionStores; ++store) {
      rebase_store(static_cast<Store>(store));
    }
    // The session's terms may hold a text name that only its old program had recorded.
    if (!source_.is_empty()) {
      merge_text_names(target_.settings().store(Store::TextNames), heap_,
                       changed_.store(Store::TextNames), source_.symbols());
    }
    rebase_files();
    if (changed_.random != origin_.random) target_.settings().random = changed_.random;
    source_.for_each_own_predicate([this](const Predicate& predicate) {
      heap_.spend(1);
      rebase_predicate(predicate);
    });
  }

 private:
  void rebase_libraries() const {
    if (changed_.libraries == origin_.libraries) return;
    UserLibraries libraries(target_, heap_);
    const auto rebase_each = [&](const Settings& settings) {
      if (!settings.libraries) return;
      for (const LoadedLibrary& loaded : *settings.libraries) {
        const std::string_view alias = loaded.library->alias();
        const auto library = find_library(changed_, alias);
        const auto current = find_library(target_.settings(), alias);
        if (library == find_library(origin_, alias) || library == current) continue;
        if (!library) {
          libraries.unload(alias);
        } else if (current) {
          libraries.update(library);
        } else {
          libraries.load(library);
        }
      }
    };
    rebase_each(origin_);
    rebase_each(changed_);
  }

  void rebase_flags() const {
    Flags& flags = target_.settings().flags;
    const bool optimised_last_calls = flags.last_call_optimization;
    merge_flags(origin_.flags, changed_.flags, flags);
    if (flags.last_call_optimization != optimised_last_calls) target_.relink();
  }

  void rebase_operators() const {
    if (changed_.operators == origin_.operators) return;
    Operators operators = *target_.settings().operators;
    for (const auto& [name, op] : changed_.operators->get_changes_from(*origin_.operators)) {
      operators.define(translate_(name), op.priority, op.type);
    }
    target_.settings().operators = share_operators(std::move(operators), target_.account());
  }

  void rebase_store(Store store) const {
    const DataStore& changed = changed_.store(store);
    if (changed == origin_.store(store)) return;
    for (const Cell key : changed.get_changed_keys(origin_.store(store), heap_.account())) {
      const Heap::Mark mark = heap_.mark();
      Cell value = kNoCell;
      if (const DataStore::Entry* entry = changed.find(key)) {
        value = entry->record ? heap_.deref(heap_[translate_.load_record(entry->record->view())])
                              : translate_(entry->immediate);
      }
      target_.settings().store(store).set(heap_, translate_(key), value);
      heap_.undo(mark);
    }
  }

  // The texts are copied, because their charges belong to the source's account.
  void rebase_files() const {
    if (changed_.files == origin_.files) return;
    const auto& inherited = target_.settings().files;
    auto files = std::make_shared<SourceFiles>(inherited ? *inherited : SourceFiles{});
    for (const auto& [name, file] : *changed_.files) {
      if (origin_.files && origin_.files->contains(name) && origin_.files->at(name) == file)
        continue;
      heap_.spend(file->text.size());
      const std::shared_ptr<SourceFile> copy = make_source(target_.account(), file->text);
      copy->charge.add(kSourceFileEntryBytes + name.size());
      (*files)[name] = copy;
    }
    target_.settings().files = std::move(files);
  }

  void rebase_predicate(const Predicate& predicate) const {
    const Predicate* origin = find_non_built_in(*source_.parent(), predicate.functor());
    if (!predicate.is_defined()) {
      const bool is_abolished = source_.find(predicate.functor()) != origin;
      if (is_abolished && is_user_defined(origin)) abolish(translate_(predicate.functor()));
    } else if (const PrimitiveSite* site = predicate.primitive_site()) {
      if (!site->traits.provided || site->predicate != &predicate) return;
      const auto primitive = provided_primitive(translate_(predicate.functor()));
      target_.define_primitive(primitive->functor, primitive, primitive->traits(),
                               predicate.properties().protection);
    } else if (is_user_defined(&predicate)) {
      rebase_definition(predicate, is_user_defined(origin) ? origin : nullptr);
    }
  }

  void abolish(Cell functor) const {
    if (is_user_defined(target_.find(functor))) target_.abolish(functor);
  }

  // `origin` is the definition in the source's program, or null.
  void rebase_definition(const Predicate& predicate, const Predicate* origin) const {
    const bool owns_clauses = origin == nullptr || predicate.clauses() != origin->clauses();
    // A predicate that is in the layer only to be relinked has no changes.
    if (!owns_clauses && predicate.properties() == origin->properties()) return;

    const Cell functor = translate_(predicate.functor());
    const Predicate* lower = find_non_built_in(*target_.parent(), functor);
    const bool merges =
        is_user_defined(lower) && !(owns_clauses && replaces_definition(predicate, origin, *lower));
    Properties properties = translate_properties(&predicate);
    if (merges) {
      properties = merge_properties(translate_properties(origin), properties, lower->properties());
      properties.dynamic |= owns_clauses && predicate.properties().dynamic;
    } else if (const Predicate* existing = find_non_built_in(target_, functor);
               existing != nullptr && !is_user_defined(existing)) {
      target_.abolish(functor);
    }
    target_.declare(functor, properties);
    if (!owns_clauses) return;

    // Serial numbers below those of the program's next clause denote inherited clauses.
    const ClauseTable* lower_clauses = lower != nullptr ? lower->clauses() : nullptr;
    target_.set_clauses(
        functor,
        rebase_clauses(*predicate.clauses(), origin != nullptr ? origin->clauses() : nullptr,
                       merges ? lower->shared_clauses() : nullptr,
                       lower_clauses != nullptr ? lower_clauses->next_serial() : 0, translate_,
                       heap_));
  }

  // As in a consult, a static definition replaces a static one, and adds to a dynamic one.
  static bool replaces_definition(const Predicate& predicate, const Predicate* origin,
                                  const Predicate& lower) {
    const auto is_extensible = [](const Predicate& each) {
      return each.properties().dynamic || each.properties().multifile;
    };
    return !is_extensible(predicate) && !is_extensible(lower) && predicate.clauses()->size() != 0 &&
           (origin == nullptr || !has_inherited_clauses(*predicate.clauses(), *origin->clauses()));
  }

  Properties translate_properties(const Predicate* predicate) const {
    Properties properties = predicate != nullptr ? predicate->properties() : Properties{};
    properties.source = translate_(properties.source);
    return properties;
  }

  const Layer& source_;
  const Settings& changed_;
  const Settings& origin_;
  Layer& target_;
  Heap& heap_;
  SymbolTranslator translate_;
};

// The codec makes a deep copy on the target's account. With empty settings it includes the text of
// each file that a stream is reading, which the new program may lack.
void copy_channels(Session::State& source, Session::State& target) {
  const Settings no_files;
  Encoder encoder(source.layer().symbols());
  source.channels().save(encoder, no_files);
  Decoder decoder(encoder.get_bytes(), target.layer().symbols());
  target.channels().restore(decoder, no_files);
}

}  // namespace

Session rebase_session(Session& session, const Program& program, const SessionOptions& options,
                       const Slice& slice) {
  Session::State& source = *session.state_;
  source.synchronize_active_query();
  if (source.is_in_transaction()) source.make_way_for(nullptr);

  Session rebased(program, options);
  Session::State& target = *rebased.state_;
  Heap heap(target.layer().symbols(), target.layer().account());
  heap.pace().begin(slice);
  try {
    LayerRebaser(source.layer(), target.layer(), heap).run();
  } catch (const PrologError& error) {
    throw Refusal{Refusal::Kind::Load, explain_exception(target.layer(), heap, error.ball)};
  }
  copy_channels(source, target);
  source.channels().take_output();
  target.running_time() = source.running_time();
  if (Console* console = source.console()) target.attach_console(*console);
  return rebased;
}

void forward_changes(Session& from, Session* to) {
  from.state_->set_forwarding_target(to != nullptr ? to->state_ : nullptr);
}

}  // namespace resolvent
