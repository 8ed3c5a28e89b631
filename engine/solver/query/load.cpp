// Session::consult: applies the flags and files, runs the theory on the machine, then adds the
// facts.
#include "engine/database/clause_cursor.hpp"
#include "engine/database/text_names.hpp"
#include "engine/library/builtins/control/undefined_predicate.hpp"
#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/library/builtins/database/prolog_flags.hpp"
#include "engine/solver/query/query_state.hpp"
#include "engine/solver/theory/relation.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

Refusal bad_request(std::string message) { return {Refusal::Kind::BadRequest, std::move(message)}; }

Refusal make_flag_value_error(const std::string& flag, const std::string& value) {
  return bad_request("The Prolog flag \"" + flag + "\" cannot be set to \"" + value + "\".");
}

void validate_utf8_text(std::string_view text, std::string_view description) {
  if (find_invalid_utf8(text) != std::string_view::npos) {
    throw bad_request(std::string(description) + " is not valid UTF-8.");
  }
}

void set_flags(Host& host, Heap& heap, const NamedTexts& flags) {
  for (const auto& [name, value] : flags) {
    validate_utf8_text(name + value, "A flag");
    if (flag_value(host.layer().settings(), heap, heap.atom(name)) == kNoCell) {
      throw bad_request("There is no Prolog flag \"" + name + "\".");
    }
    try {
      host.apply(effect::SetFlag{heap.atom(name), flag_value_from_text(heap, value)}, heap);
    } catch (const PrologError&) {
      throw make_flag_value_error(name, value);
    }
  }
}

void add_files(Layer& layer, Heap& heap, NamedTexts&& files) {
  if (files.empty()) return;
  Settings& settings = layer.settings();
  auto merged_files =
      std::make_shared<SourceFiles>(settings.files ? *settings.files : SourceFiles{});
  for (auto& [name, text] : files) {
    validate_utf8_text(name, "A file's name");
    validate_utf8_text(text, "The file \"" + name + "\"");
    heap.spend(text.size());
    // A file that replaces one of the same name is no longer marked as loaded.
    if (merged_files->contains(name))
      settings.store(Store::Loaded).set(heap, heap.atom(name), kNoCell);
    std::shared_ptr<SourceFile> file = make_source(layer.account(), std::move(text));
    file->charge.add(kSourceFileEntryBytes + name.size());
    (*merged_files)[name] = std::move(file);
  }
  settings.files = std::move(merged_files);
  layer.record_file_change();
}

// Whether every term has been read and every initialization goal has been started. A load that has
// errors stops by design, and counts as complete.
bool is_load_complete(Loading& loading) {
  if (loading.depth() == 0 || !loading.faults().empty()) return true;
  const Loading::Unit& unit = loading.outermost_unit();
  return loading.depth() == 1 && unit.texts.empty() && !unit.main &&
         unit.initializations_run == unit.initializations.size();
}

class DynamicFacts final : public FactSink {
 public:
  enum class Change : std::uint8_t { Add, AddUnchecked, Remove };

  DynamicFacts(Host& host, Heap& heap, DataStore& text_names, Change change)
      : host_(host),
        heap_(heap),
        text_names_(text_names),
        base_mark_(heap.mark()),
        change_(change) {}
  DynamicFacts(const DynamicFacts&) = delete;
  DynamicFacts& operator=(const DynamicFacts&) = delete;
  ~DynamicFacts() override { heap_.undo(base_mark_); }

  Heap& heap() override { return heap_; }

  void declare(std::string_view name, std::size_t arity) override {
    validate_utf8_text(name, "A predicate's name");
    functor_ = functor(heap_.atom(name), std::min(arity, kMaxArity));
    const Predicate* existing = find_users_predicate(host_.layer(), functor_);
    if (existing == nullptr && change_ == Change::Remove) return;
    if (existing == nullptr && change_ == Change::Add) check_name({std::string(name), arity});
    Properties properties = existing != nullptr ? existing->properties() : Properties{};
    if (!std::exchange(properties.dynamic, true))
      apply(effect::DeclarePredicate{functor_, properties});
  }

  void add(std::span<const Cell> row) override {
    if (functor_ == kNoCell || row.size() != functor_arity(functor_)) {
      throw bad_request("A row of facts has " + std::to_string(row.size()) +
                        " values, which is not the arity of the declared predicate.");
    }
    heap_.spend(kUnitsPerRow);
    if (change_ == Change::Remove) {
      remove(row);
    } else {
      apply(effect::AddClause{heap_.make(functor_name(functor_), row)});
    }
    heap_.undo(base_mark_);
    base_mark_ = heap_.mark();
  }

  void mark_as_text(Cell text) override {
    if (change_ != Change::Remove) add_text_name(text_names_, heap_, host_.layer(), text);
  }

 private:
  static constexpr std::size_t kUnitsPerRow = 16;

  // If the program has no rules, replacing a library predicate affects only the request's own goal.
  void check_name(const Relation& relation) const {
    const Layer& layer = host_.layer();
    const std::optional<std::string> conflict = find_conflict(layer, relation);
    if (conflict && (relation.is_clause_syntax() || has_user_rules(layer))) {
      throw bad_request("In facts: " + *conflict);
    }
  }

  void remove(std::span<const Cell> row) {
    const Predicate* predicate = find_users_predicate(host_.layer(), functor_);
    if (predicate == nullptr || predicate->clauses() == nullptr) return;
    for (ClauseCursor cursor(*predicate->clauses(), heap_, row.data()); !cursor.at_end();) {
      const ClauseRef clause = cursor.take(heap_, row.data());
      heap_.spend(kUnitsPerRow);
      const Heap::Mark mark = heap_.mark();
      const bool matches = clause.is_fact() && clause.resolve(heap_, row) != kNoCell;
      heap_.undo(mark);
      if (matches) apply(effect::RemoveClause{functor_, clause});
    }
  }

  void apply(const SideEffect& effect) {
    try {
      host_.apply(effect, heap_);
    } catch (const PrologError& error) {
      throw bad_request("In facts: " + explain_exception(host_.layer(), heap_, error.ball));
    }
  }

  Host& host_;
  Heap& heap_;
  DataStore& text_names_;
  Heap::Mark base_mark_;
  Change change_;
  Cell functor_ = kNoCell;
};

}  // namespace

void Query::State::begin_load(Source source) { source_ = std::move(source); }

bool Query::State::start_load(Source& source) {
  Heap& heap = machine_.heap();
  session_->begin(*this);
  set_flags(*this, heap, source.flags);
  add_files(session_->layer(), heap, std::move(source.files));
  if (source.theory.empty()) return false;
  validate_utf8_text(source.theory, "The theory");
  extensions_.get_or_create<Loading>().open(heap.atom("theory"),
                                            make_source(heap.account(), std::move(source.theory)));
  machine_.start(heap.make("$load", {small_int(0)}), Scope::Internal);
  return true;
}

Progress Query::State::finish_load(const Source& source) {
  Loading* loading = extensions_.find<Loading>();
  if (source.rejects_early_halt && loading != nullptr && !is_load_complete(*loading)) {
    loading->add_fault(machine_.heap(), loading->unit().place,
                       "halt/0 would leave the theory partly loaded; remove the call.");
  }
  if (has_source_errors()) return end(reject_load());
  DataStore& text_names = session_->layer().settings().store(Store::TextNames);
  if (source.retractions) {
    DynamicFacts sink(*this, machine_.heap(), text_names, DynamicFacts::Change::Remove);
    source.retractions(sink);
  }
  if (source.facts) {
    using enum DynamicFacts::Change;
    DynamicFacts sink(*this, machine_.heap(), text_names,
                      source.checks_relations ? Add : AddUnchecked);
    source.facts(sink);
  }
  return end(Progress::Done);
}

Progress Query::State::reject_load() {
  const Loading& loading = extensions_.get_or_create<Loading>();
  const std::vector<Fault>& faults = loading.faults();
  std::string message = faults.front().to_string();
  if (faults.size() > 1) message += " (and " + std::to_string(faults.size() - 1) + " more)";
  const auto kind = loading.has_syntax_fault() ? Refusal::Kind::Syntax : Refusal::Kind::Load;
  refusal_ = {kind, std::move(message), faults};
  return Progress::Refused;
}

}  // namespace resolvent
