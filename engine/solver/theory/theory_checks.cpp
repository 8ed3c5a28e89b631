#include "engine/solver/theory/theory_checks.hpp"

#include "engine/analysis/undefined_predicates.hpp"
#include "engine/library/builtins/control/undefined_predicate.hpp"
#include "engine/solver/session/program_delta.hpp"
#include "engine/syntax/lexer.hpp"

namespace resolvent {
namespace {

std::set<Relation> find_undefined_relations(const Program& program) {
  std::set<Relation> relations;
  for (const auto& [name, arity] : find_undefined_callees(program.layer())) {
    relations.insert({name, arity});
  }
  return relations;
}

// "Did you mean ...?" over the predicates of `parent` and `candidates`, or an empty string.
std::string suggest_relation(std::shared_ptr<const Layer> parent,
                             const std::set<Relation>& candidates, const Relation& relation) {
  Layer layer(std::move(parent), nullptr);
  Heap heap(layer.symbols(), layer.account());
  for (const auto& [name, arity] : candidates) {
    const Cell candidate = functor(heap.atom(name), arity);
    if (layer.find(candidate) == nullptr) layer.declare(candidate, {.dynamic = true});
  }
  return unknown_procedure_hint(layer, heap, functor(heap.atom(relation.name), relation.arity));
}

}  // namespace

std::optional<std::string> check_updated_relation(const Program& program, const Relation& relation,
                                                  bool create) {
  const Layer& layer = *program.layer();
  if (auto conflict = find_conflict(layer, relation)) return conflict;
  if (create || find_relation(layer, relation) != nullptr || !has_user_rules(layer)) {
    return std::nullopt;
  }
  const std::set<Relation> callees = find_undefined_relations(program);
  if (callees.contains(relation)) return std::nullopt;
  const std::string indicator = relation.to_string();
  const std::string hint = suggest_relation(program.layer(), callees, relation);
  return "the rules neither define, declare nor call " + indicator + ". " + hint +
         (hint.empty() ? "" : " ") + "For a new relation, send \"create\": true or add " +
         "':- dynamic " + indicator + ".' to the theory";
}

std::vector<std::string> find_misnamed_relations(const Program& program,
                                                 std::span<const Relation> relations) {
  std::vector<std::string> warnings;
  if (relations.empty()) return warnings;
  std::set<Relation> callees = find_undefined_relations(program);
  for (const PredicateSummary& predicate : summarise(program)) {
    if (predicate.dynamic && predicate.clauses == 0)
      callees.insert({predicate.name, predicate.arity});
  }
  for (const Relation& relation : relations) callees.erase(relation);
  if (callees.empty()) return warnings;
  const std::shared_ptr<const Layer>& base = program.layer()->parent();
  for (const Relation& relation : relations) {
    const std::string hint = suggest_relation(base, callees, relation);
    if (hint == suggest_relation(base, {}, relation)) continue;
    warnings.push_back(relation.to_string() +
                       " has rows, but the rules use a similar predicate that has none. " + hint);
  }
  return warnings;
}

bool has_commented_out_clauses(const Program& base, std::string_view text) {
  if (text.contains('\n') || text.contains('\r')) return false;
  if (text.starts_with("#!")) return true;
  if (!text.contains('%')) return false;
  Layer layer(base.layer(), nullptr);
  Heap heap(layer.symbols(), layer.account());
  Lexer lexer(heap, layer.settings().flags.syntax, text, 0);
  std::size_t offset = 0;
  for (Token token;; offset = token.end) {
    const Heap::Mark mark = heap.mark();
    lexer.next(token);
    heap.undo(mark);
    if (token.kind == TokenKind::Invalid) return false;
    if (token.kind == TokenKind::EndOfText) break;
  }
  // Only white space and comments follow the last token.
  while ((offset = text.find_first_of("%/", offset)) != std::string_view::npos) {
    if (text[offset] == '%') return text.substr(offset).contains('.');
    offset = std::min(text.find("*/", offset + 2), text.size()) + 2;
  }
  return false;
}

}  // namespace resolvent
