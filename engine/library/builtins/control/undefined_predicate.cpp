#include "engine/library/builtins/control/undefined_predicate.hpp"

#include <numeric>

#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/library/builtins/database/prolog_flags.hpp"
#include "engine/library/builtins/system/messages.hpp"
#include "engine/machine/library.hpp"

namespace resolvent {
namespace {

constexpr std::size_t kMaxComparedNameLength = 64;
constexpr std::size_t kMaxSuggestions = 5;
constexpr std::string_view kConstraintsHint =
    "Constraints over integers need :- use_module(library(clpfd)).";

// Counts insertions, deletions, substitutions and adjacent transpositions, ignoring case and
// underscores.
std::size_t compute_edit_distance(std::string_view left_name, std::string_view right_name) {
  const auto normalize_name = [](std::string_view name) {
    std::string normalized;
    for (const char c : name) {
      if (c != '_')
        normalized.push_back(c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c);
    }
    return normalized;
  };
  const std::string left = normalize_name(left_name);
  const std::string right = normalize_name(right_name);
  std::array<std::size_t, kMaxComparedNameLength + 1> second_previous_row{};
  auto previous_row = second_previous_row;
  auto row = second_previous_row;
  std::iota(row.begin(), row.end(), 0);
  for (std::size_t i = 1; i <= left.size(); ++i) {
    second_previous_row = std::exchange(previous_row, row);
    row[0] = i;
    for (std::size_t j = 1; j <= right.size(); ++j) {
      const std::size_t substitution_cost =
          previous_row[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1);
      row[j] = std::min({substitution_cost, previous_row[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1]) {
        row[j] = std::min(row[j], second_previous_row[j - 2] + 1);
      }
    }
  }
  return row[right.size()];
}

struct Suggestion {
  // Smaller for a more similar predicate.
  std::size_t distance;
  bool built_in;
  std::string_view name;
  std::size_t arity;

  auto operator<=>(const Suggestion&) const = default;
};

std::vector<Suggestion> find_suggestions(const Layer& layer, Heap& heap, Cell functor) {
  const std::string_view undefined_name = heap.atom_text(functor);
  const std::size_t max_edits = std::min<std::size_t>(undefined_name.size() / 4, 2);
  std::vector<Suggestion> suggestions;
  layer.for_each_predicate([&](const Predicate& predicate) {
    const std::string_view name = heap.atom_text(predicate.functor());
    const bool is_user_defined = predicate.properties().protection == Protection::User;
    std::size_t distance = 0;
    if (name != undefined_name) {
      if (std::max(name.size(), undefined_name.size()) > kMaxComparedNameLength ||
          name.starts_with('$') ||
          (!is_user_defined && predicate.arity() != functor_arity(functor))) {
        return;
      }
      heap.spend(name.size() * undefined_name.size());
      const std::size_t edits = compute_edit_distance(name, undefined_name);
      if (edits > max_edits) return;
      distance = 1 + edits + (predicate.arity() == functor_arity(functor) ? 0 : 2);
    }
    suggestions.push_back({distance, !is_user_defined, name, predicate.arity()});
    std::ranges::sort(suggestions);
    if (suggestions.size() > kMaxSuggestions) suggestions.pop_back();
  });
  return suggestions;
}

std::string format_indicator(std::string_view name, std::size_t arity) {
  return std::string(name) + "/" + std::to_string(arity);
}

// Returns the functor in error(existence_error(procedure, Name/Arity), _), or kNoCell.
Cell find_undefined_procedure(Heap& heap, Cell ball) {
  if (!heap.has_functor(ball, functor("error"_atom, 2))) return kNoCell;
  const Cell formal = heap.arg(ball, 0);
  if (!heap.has_functor(formal, functor(heap.atom("existence_error"), 2)) ||
      heap.arg(formal, 0) != heap.atom("procedure")) {
    return kNoCell;
  }
  try {
    return read_indicator(heap, heap.arg(formal, 1));
  } catch (const PrologError&) {
    return kNoCell;
  }
}

// Returns the goal to call instead of the undefined `goal`, or kNoCell: main/1 for main/0, and
// system:Name for 'system.Name'.
Cell find_implied_goal(const Request& request, Cell goal) {
  Heap& heap = request.heap();
  constexpr std::string_view kSystemPrefix = "system.";
  const std::string_view name = heap.atom_text(heap.name_of(goal));
  if (name == "main" && is_atom(goal) && request.layer().find(functor(goal, 1)) != nullptr) {
    return heap.make(goal, {flag_value(request.layer().settings(), heap, heap.atom("argv"))});
  }
  if (!name.starts_with(kSystemPrefix)) return kNoCell;
  const Cell unprefixed_name = heap.atom(name.substr(kSystemPrefix.size()));
  const std::size_t arity = heap.arity_of(goal);
  if (request.layer().find(functor(unprefixed_name, arity), Scope::Library) == nullptr)
    return kNoCell;
  WorkStack args(heap);
  for (std::size_t i = 0; i < arity; ++i) args.push(heap.arg(goal, i));
  return heap.make(":"_atom, {"system"_atom, heap.make(unprefixed_name, args.cells())});
}

Outcome handle_undefined_predicate(Request& request) {
  Heap& heap = request.heap();
  const Cell goal = read_head(heap, request[0]);
  if (const Cell implied = find_implied_goal(request, goal); implied != kNoCell) {
    return request.call(implied);
  }
  const Cell name = heap.functor_of(goal);
  if (request.flags().unknown == Unknown::Error) {
    const Cell indicator = heap.make_indicator(name);
    const Cell formal = heap.make("existence_error", {heap.atom("procedure"), indicator});
    return request.raise(heap.make("error"_atom, {formal, indicator}));
  }
  if (request.flags().unknown == Unknown::Fail) return Outcome::No;
  // '$add_warning'/1 emits the side effect, so that this primitive can be declared pure.
  const Cell text = heap.make_string("Unknown procedure: " +
                                     format_indicator(heap.atom_text(name), functor_arity(name)));
  return request.call(
      make_internal_goal(heap, ",", {heap.make("$add_warning", {text}), "fail"_atom}));
}

}  // namespace

std::string unknown_procedure_hint(const Layer& layer, Heap& heap, Cell functor) {
  std::string hint;
  for (const Suggestion& suggestion : find_suggestions(layer, heap, functor)) {
    hint += hint.empty() ? "Did you mean " : ", ";
    hint += format_indicator(suggestion.name, suggestion.arity);
  }
  return hint.empty() ? hint : hint + "?";
}

std::string explain_exception(const Layer& layer, Heap& heap, Cell ball) {
  ball = heap.deref(ball);
  std::string message = describe_exception(heap, *layer.settings().operators, ball);
  const Cell undefined_functor = find_undefined_procedure(heap, ball);
  if (undefined_functor == kNoCell) return message;
  const std::string hint = unknown_procedure_hint(layer, heap, undefined_functor);
  if (!hint.empty()) message += (message.ends_with('.') ? " " : ". ") + hint;
  return message;
}

std::string explain_syntax_fault(const SyntaxFault& fault, std::string_view text) {
  text.remove_prefix(std::min(fault.position.offset, text.size()));
  const auto is_next = [&](const char* token) { return text.starts_with(token); };
  if (std::ranges::none_of(std::array{"#=", "#\\", "#<", "#>", "in ", "ins "}, is_next))
    return fault.message;
  return fault.message + ". " + std::string(kConstraintsHint);
}

void add_undefined_predicate_handler(Library& library) {
  library.topic("Control", Protection::Internal);
  library.lazy({"$unknown", 1}, "", 0, handle_undefined_predicate);
}

}  // namespace resolvent
