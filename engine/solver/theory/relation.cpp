#include "engine/solver/theory/relation.hpp"

#include "engine/database/layer.hpp"

namespace resolvent {
namespace {

const Predicate* find_visible_predicate(const Layer& layer, const Relation& relation) {
  const Cell atom = layer.symbols().find(relation.name);
  if (atom == kNoCell || relation.arity > kMaxPredicateArity) return nullptr;
  return layer.find(functor(atom, relation.arity));
}

}  // namespace

std::string Relation::to_string() const {
  const auto is_alphanumeric = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '_';
  };
  const bool is_plain = !name.empty() && name[0] >= 'a' && name[0] <= 'z' &&
                        std::ranges::all_of(name, is_alphanumeric);
  return (is_plain ? name : "'" + name + "'") + "/" + std::to_string(arity);
}

bool Relation::is_clause_syntax() const {
  if (arity == 1) return name == ":-" || name == "?-";
  return arity == 2 && (name == ":-" || name == "-->" || name == "=>" || name == ":");
}

const Predicate* find_relation(const Layer& layer, const Relation& relation) {
  const Predicate* predicate = find_visible_predicate(layer, relation);
  const bool is_own = predicate != nullptr && predicate->clauses() != nullptr &&
                      predicate->properties().protection == Protection::User;
  return is_own ? predicate : nullptr;
}

std::size_t count_clauses(const Layer& layer, const Relation& relation) {
  const Predicate* predicate = find_relation(layer, relation);
  return predicate != nullptr ? predicate->clauses()->size() : 0;
}

bool has_user_rules(const Layer& layer) {
  bool has_rules = false;
  layer.for_each_predicate([&](const Predicate& predicate) {
    has_rules = has_rules || (predicate.scope() == Scope::User && predicate.clauses() != nullptr &&
                              predicate.clauses()->has_rules());
  });
  return has_rules;
}

std::optional<std::string> find_conflict(const Layer& layer, const Relation& relation) {
  if (relation.is_clause_syntax()) {
    return relation.to_string() + " is clause syntax, not a relation; send rules as Prolog text";
  }
  if (relation.arity > kMaxPredicateArity) {
    return relation.to_string() + " exceeds the maximum arity, " +
           std::to_string(kMaxPredicateArity);
  }
  const Predicate* predicate = find_visible_predicate(layer, relation);
  if (predicate == nullptr) return std::nullopt;
  const Properties& properties = predicate->properties();
  const bool is_own = properties.protection == Protection::User;
  if (is_own && (properties.dynamic || !predicate->clauses()->has_rules())) return std::nullopt;
  const std::string indicator = relation.to_string();
  if (properties.protection == Protection::Iso) {
    return indicator + " is a built-in predicate that cannot be redefined; use another name";
  }
  const std::string declaration = "add ':- dynamic " + indicator + ".' to the theory";
  if (is_own) return indicator + " is defined by rules; to give it rows too, " + declaration;
  return indicator + " is a library predicate, which rows would replace inside the rules; use " +
         "another name, or " + declaration;
}

}  // namespace resolvent
