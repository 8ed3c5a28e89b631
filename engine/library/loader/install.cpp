#include "engine/library/loader/install.hpp"

#include <ranges>

#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/compiler/body.hpp"
#include "engine/library/builtins/system/messages.hpp"
#include "engine/library/loader/source_clause.hpp"
#include "engine/syntax/reader.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

using Functors = boost::unordered_flat_set<Cell>;

// Parses "name(+A, -B): Summary.", "name: Summary." or "name(+A)//: Summary.".
Cell parse_documented_functor(Heap& heap, std::string_view line) {
  std::string_view head = line.substr(0, line.find(": "));
  std::size_t arity = 0;
  if (head.size() > 2 && head.ends_with("//")) {
    head.remove_suffix(2);
    arity += 2;
  }
  if (const std::size_t open = head.find('(', 1); open != std::string_view::npos) {
    int depth = 0;
    ++arity;
    for (const char character : head.substr(open)) {
      depth += static_cast<int>(character == '(' || character == '[') -
               static_cast<int>(character == ')' || character == ']');
      arity += character == ',' && depth == 1 ? 1 : 0;
    }
    head = head.substr(0, open);
  }
  if (head.size() > 2 && head.starts_with('\'')) head = head.substr(1, head.size() - 2);
  return functor(heap.atom(head), arity);
}

Functors find_documented_functors(Heap& heap, std::string_view text) {
  constexpr std::string_view kDocPrefix = "%! ";
  Functors functors;
  for (std::size_t offset = text.find(kDocPrefix); offset != std::string_view::npos;
       offset = text.find(kDocPrefix, offset)) {
    const bool starts_line = offset == 0 || text[offset - 1] == '\n';
    offset += kDocPrefix.size();
    if (starts_line)
      functors.insert(
          parse_documented_functor(heap, text.substr(offset, text.find('\n', offset) - offset)));
  }
  return functors;
}

// Wraps `run` so that a C++ exception from a user library becomes a Prolog error.
template <typename Result, typename Call>
std::function<Result(Call&)> wrap_user_callback(std::function<Result(Call&)> run) {
  return [run = std::move(run)](Call& call) {
    call.heap().mark_unrepeatable();
    // An embedder's code may block without reporting work, which must not happen on an I/O thread.
    if (call.heap().pace().slice().brief) call.heap().pace().announce_long_step();
    try {
      return run(call);
    } catch (const std::bad_alloc&) {
      throw;
    } catch (const std::exception& error) {
      Heap& heap = call.heap();
      const std::string_view what = error.what();
      const Cell text = heap.atom(what.substr(0, find_invalid_utf8(what)));
      throw iso_error(heap, heap.make("system_error", {text}));
    }
  };
}

// The last declaration of a name takes precedence, as in install().
template <typename Definition>
std::shared_ptr<Definition> find_declared(
    const Library& library, const std::vector<Library::Declaration<Definition>>& declarations,
    std::string_view name, Cell functor) {
  const std::size_t arity = functor_arity(functor);
  const auto found =
      std::find_if(declarations.rbegin(), declarations.rend(), [&](const auto& declaration) {
        const Signature& signature = declaration.signature;
        const bool is_aliased = name == library.alias() + "." + signature.name;
        return signature.covers(is_aliased ? signature.name : name, arity);
      });
  if (found == declarations.rend()) return nullptr;
  auto definition = std::make_shared<Definition>(found->definition);
  definition->functor = functor;
  return definition;
}

MetaArgument read_meta_specifier(Heap& heap, Cell specifier) {
  constexpr auto kNamedKinds = std::to_array<std::pair<std::string_view, MetaKind>>({
      {"?", MetaKind::Data},
      {"^", MetaKind::VerbatimGoal},
      {"//", MetaKind::GrammarBody},
      {"clause", MetaKind::Clause},
      {"indicators", MetaKind::Indicators},
  });
  for (const auto& [name, kind] : kNamedKinds) {
    if (is_atom(specifier) && heap.atom_text(specifier) == name) return {kind};
  }
  const auto extra_count = static_cast<std::size_t>(small_int_value(specifier));
  if (!is_small_int(specifier) || extra_count > MetaArguments::kMaxExtraCount) {
    throw domain_error(heap, "meta_argument_specifier", specifier);
  }
  return {MetaKind::Closure, extra_count};
}

MetaArguments read_meta_arguments(Heap& heap, Cell head) {
  if (heap.arity_of(head) > MetaArguments::kMaxCount) {
    throw representation_error(heap, "max_meta_arity");
  }
  MetaArguments arguments;
  for (std::size_t index = 0; index < heap.arity_of(head); ++index) {
    arguments.set_argument(index, read_meta_specifier(heap, heap.arg(head, index)));
  }
  return arguments;
}

class Installer {
 public:
  Installer(LoadedLibrary& loaded, Layer& layer, Heap& heap)
      : loaded_(loaded),
        library_(*loaded.library),
        layer_(layer),
        heap_(heap),
        is_built_in_(layer.parent() == nullptr) {}

  void install() {
    for (const auto& declaration : library_.primitives()) {
      for_each_functor(declaration.signature,
                       [&](Cell functor) { add_primitive(declaration, functor); });
    }
    for (const auto& declaration : library_.functions()) {
      for_each_functor(declaration.signature,
                       [&](Cell functor) { add_function(declaration, functor); });
    }
    for (const Library::Clauses& clauses : library_.texts()) add_text(clauses);
    for (const auto& [functor, arguments] : meta_predicates_) {
      if (find(functor) == nullptr) {
        throw existence_error(heap_, "procedure", heap_.make_indicator(functor));
      }
      layer_.set_meta_arguments(functor, arguments);
    }
  }

 private:
  // The state of the text being read.
  struct TextState {
    Protection protection;
    Functors documented;
    Functors defined;
    // Predicates whose names are already in use. Their clauses are skipped.
    Functors skipped;
    Functors ssu_predicates;
    std::shared_ptr<const Operators> operators;
  };

  template <typename Visit>
  void for_each_functor(const Signature& signature, Visit visit) {
    if (signature.arity > kMaxPredicateArity)
      throw representation_error(heap_, "max_procedure_arity");
    const std::size_t max_arity = std::max(signature.arity, signature.vararg ? kMaxVarargs : 0);
    const Cell name = heap_.atom(signature.name);
    const Cell alias = is_built_in_ ? kNoCell : heap_.atom(library_.alias() + "." + signature.name);
    for (std::size_t arity = signature.arity; arity <= max_arity; ++arity) {
      visit(functor(name, arity));
      if (!is_built_in_) visit(functor(alias, arity));
    }
  }

  Protection get_topic_protection(std::size_t topic) const {
    const Protection protection = library_.topics()[topic].protection;
    return is_built_in_ || protection == Protection::System ? protection : Protection::Library;
  }

  // Returns true if the library may define `functor`. Throws on a conflict within the built-in
  // library.
  bool claim_name(Cell functor) {
    const Predicate* existing = find(functor);
    if (existing != nullptr) {
      if (is_built_in_)
        throw permission_error(heap_, "redefine", "procedure", heap_.make_indicator(functor));
      const Protection protection = existing->properties().protection;
      if (protection == Protection::User || protection == Protection::Iso) return false;
      if (existing->scope() == Scope::User) layer_.abolish(functor);
    }
    loaded_.predicates.push_back(functor);
    return true;
  }

  void add_primitive(const Library::Declaration<Primitive>& declaration, Cell functor) {
    if (!claim_name(functor)) return;
    auto primitive = std::make_shared<Primitive>(declaration.definition);
    primitive->functor = functor;
    if (!is_built_in_) primitive->run = wrap_user_callback(std::move(primitive->run));
    layer_.define_primitive(functor, primitive, primitive->traits(),
                            get_topic_protection(declaration.topic));
  }

  void add_function(const Library::Declaration<Function>& declaration, Cell functor) {
    if (!is_built_in_ && layer_.built_in().find_function(functor) != nullptr) return;
    auto function = std::make_shared<Function>(declaration.definition);
    function->functor = functor;
    if (!is_built_in_) function->apply = wrap_user_callback(std::move(function->apply));
    loaded_.functions.push_back(functor);
    layer_.define_function(functor, std::move(function));
  }

  void add_text(const Library::Clauses& clauses) {
    if (find_invalid_utf8(clauses.text) != std::string_view::npos) {
      throw representation_error(heap_, "utf8");
    }
    TextState text{.protection = get_topic_protection(clauses.topic),
                   .operators = layer_.settings().operators};
    if (is_built_in_) text.documented = find_documented_functors(heap_, clauses.text);
    const SyntaxFlags flags;
    for (TextPosition next;;) {
      const Heap::Mark mark = heap_.mark();
      const std::shared_ptr<const Operators> operators = text.operators;
      Reader reader(heap_, *operators, flags, clauses.text, next);
      const ReadStatus status = reader.read();
      if (status == ReadStatus::EndOfText) break;
      if (status == ReadStatus::Fault)
        throw make_load_error(clauses, reader.fault().position, reader.fault().message);
      try {
        add_term(text, heap_.deref(reader.term()));
      } catch (const PrologError& error) {
        throw make_load_error(clauses, reader.start(),
                              describe_exception(heap_, *operators, error.ball));
      }
      next = reader.position();
      heap_.undo(mark);
    }
    for (const Cell functor : text.ssu_predicates) add_clause(no_match_clause(heap_, functor));
  }

  PrologError make_load_error(const Library::Clauses& clauses, TextPosition position,
                              const std::string& message) {
    const std::string location = "topic \"" + library_.topics()[clauses.topic].title + "\", line " +
                                 std::to_string(position.line) + ", column " +
                                 std::to_string(position.column);
    return iso_error(
        heap_, heap_.make("domain_error", {heap_.atom("library"), heap_.atom(library_.alias())}),
        location + ": " + message);
  }

  void add_term(TextState& text, Cell term) {
    if (const Cell directive = get_directive_goal(heap_, term); directive != kNoCell) {
      add_directive(text, read_head(heap_, directive));
      return;
    }
    const auto [clause, is_matching_rule] = translate_clause(heap_, term);
    const Cell functor = heap_.functor_of(clause.head);
    if (!define(text, functor, false)) return;
    if (is_matching_rule) text.ssu_predicates.insert(functor);
    add_clause(clause);
  }

  void add_clause(ClauseParts clause) {
    layer_.add_clause(heap_, clause.head, prepare_body(heap_, clause.body).goal, Position::Last);
  }

  const Predicate* find(Cell functor) const {
    return layer_.find(functor, is_built_in_ ? Scope::Internal : Scope::User);
  }

  // Makes `text` a definer of `functor`. Returns false if the name is not available.
  bool define(TextState& text, Cell functor, bool multifile) {
    if (text.defined.contains(functor)) return true;
    if (text.skipped.contains(functor)) return false;
    const Predicate* existing = find(functor);
    const bool extends_existing = is_built_in_ && existing != nullptr &&
                                  existing->clauses() != nullptr &&
                                  (multifile || existing->properties().multifile);
    if (!extends_existing && !claim_name(functor)) {
      text.skipped.insert(functor);
      return false;
    }
    text.defined.insert(functor);
    const bool visible = !is_built_in_ || text.documented.contains(functor);
    if (!extends_existing)
      layer_.declare(functor, {.protection = visible ? text.protection : Protection::Internal});
    return true;
  }

  void add_directive(TextState& text, Cell directive) {
    const std::string_view name = heap_.atom_text(heap_.name_of(directive));
    const std::size_t arity = heap_.arity_of(directive);
    if (name == "op" && arity == 3) {
      const bool has_local_operators = text.operators != layer_.settings().operators;
      if (has_local_operators) define_operator(text.operators, directive, nullptr);
      define_operator(layer_.settings().operators, directive, &loaded_.hidden_operators);
      if (!has_local_operators) text.operators = layer_.settings().operators;
    } else if (name == "module" && arity == 2 && is_built_in_) {
      for (const Cell op : read_list(heap_, heap_.arg(directive, 1))) {
        define_operator(text.operators, op, nullptr);
      }
      const Cell fact = heap_.make("$library", {heap_.arg(directive, 0), heap_.arg(directive, 1)});
      define(text, heap_.functor_of(fact), true);
      add_clause({fact, "true"_atom});
    } else if (name == "meta_predicate" && arity == 1 && is_built_in_) {
      const Cell head = read_head(heap_, heap_.arg(directive, 0));
      meta_predicates_.emplace_back(heap_.functor_of(head), read_meta_arguments(heap_, head));
    } else if (arity == 1 && (name == "dynamic" || name == "discontiguous" || name == "multifile" ||
                              (is_built_in_ && (name == "$expanded" || name == "$uncompiled")))) {
      for (const Cell functor : read_indicators(heap_, heap_.arg(directive, 0))) {
        if (define(text, functor, name == "multifile")) declare(functor, name);
      }
    } else {
      throw domain_error(heap_, "library_directive", directive);
    }
  }

  void declare(Cell functor, std::string_view property) {
    Properties properties = find(functor)->properties();
    properties.dynamic |= property == "dynamic";
    properties.multifile |= property == "multifile";
    properties.expanded |= property == "$expanded";
    properties.uncompiled |= property == "$uncompiled";
    // A user library's dynamic predicate belongs to the program, which may modify it.
    if (properties.dynamic && !is_built_in_) properties.protection = Protection::User;
    layer_.declare(functor, properties);
  }

  void define_operator(std::shared_ptr<const Operators>& table, Cell op,
                       std::vector<OperatorDefinition>* hidden) {
    if (!heap_.has_functor(op, functor(heap_.atom("op"), 3))) throw type_error(heap_, "op", op);
    const std::int64_t priority = read_integer(heap_, heap_.arg(op, 0));
    const auto type = operator_type_named(heap_.atom_text(read_atom(heap_, heap_.arg(op, 1))));
    if (priority < 0 || priority > kMaxPriority || !type) throw domain_error(heap_, "operator", op);
    const Cell names = heap_.arg(op, 2);
    auto changed = std::make_shared<Operators>(*table);
    for (const Cell name :
         read_list(heap_, is_pair(names) ? names : heap_.make_pair(names, kNil))) {
      const Operator before = changed->find(read_atom(heap_, name))[fixity_of(*type)];
      if (hidden != nullptr) hidden->push_back({name, before ? before : Operator{0, *type}});
      changed->define(name, static_cast<int>(priority), *type);
    }
    table = std::move(changed);
  }

  LoadedLibrary& loaded_;
  const Library& library_;
  Layer& layer_;
  Heap& heap_;
  bool is_built_in_;
  // Applied last, since a declaration precedes its predicate.
  std::vector<std::pair<Cell, MetaArguments>> meta_predicates_;
};

}  // namespace

void install(LoadedLibrary& loaded, Layer& layer, Heap& heap) {
  Installer(loaded, layer, heap).install();
}

std::shared_ptr<const Primitive> library_primitive(const Library& library, std::string_view name,
                                                   Cell functor) {
  auto primitive = find_declared(library, library.primitives(), name, functor);
  if (primitive) primitive->run = wrap_user_callback(std::move(primitive->run));
  return primitive;
}

std::shared_ptr<const Function> library_function(const Library& library, std::string_view name,
                                                 Cell functor) {
  auto function = find_declared(library, library.functions(), name, functor);
  if (function) function->apply = wrap_user_callback(std::move(function->apply));
  return function;
}

void uninstall(const LoadedLibrary& loaded, Layer& layer) {
  for (const Cell functor : loaded.predicates) {
    const Predicate* predicate = layer.find(functor);
    if (predicate != nullptr && predicate->scope() == Scope::User &&
        predicate->properties().protection != Protection::User) {
      layer.abolish(functor);
    }
  }
  for (const Cell functor : loaded.functions) layer.define_function(functor, nullptr);
  if (loaded.hidden_operators.empty()) return;
  auto restored = std::make_shared<Operators>(*layer.settings().operators);
  std::ranges::for_each(std::views::reverse(loaded.hidden_operators),
                        [&](const OperatorDefinition& hidden) {
                          restored->define(hidden.name, hidden.op.priority, hidden.op.type);
                        });
  layer.settings().operators = std::move(restored);
}

}  // namespace resolvent
