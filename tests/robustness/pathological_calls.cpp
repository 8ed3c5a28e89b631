#include "tests/robustness/pathological_calls.hpp"

#include <algorithm>
#include <array>
#include <fstream>

namespace resolvent {
namespace {

// The first row whose word is in an input's name gives its value.
constexpr auto kPlausible = std::to_array<std::pair<std::string_view, std::string_view>>({
    {":", "ok"},        {"Options", "[]"},     {"Format", "'~w'"},   {"Output", "atom(_)"},
    {"Pairs", "[a-1]"}, {"List", "[1,2]"},     {"Set", "[1,2]"},     {"Xs", "[1,2]"},
    {"Ys", "[1,2]"},    {"Vars", "[_,_]"},     {"Arguments", "[a]"}, {"Parameters", "[]"},
    {"Free", "{}"},     {"Assoc", "t"},        {"Graph", "[a-[]]"},  {"Order", "@<"},
    {"Relation", "#="}, {"Domain", "..(1,3)"}, {"Mode", "write"},    {"Name", "a"},
    {"Key", "a"},       {"Module", "a"},       {"File", "a"},        {"Atom", "abc"},
    {"Text", "abc"},    {"Head", "p(_)"},      {"Compound", "f(a)"},
});

struct Head {
  std::string name;
  std::vector<std::string> arguments;
};

// "name(+A, -B)", "+A op -B" or "name".
Head parse_head(const std::string& text) {
  const std::size_t open = text.find('(');
  if (open == std::string::npos) {
    const std::size_t first = text.find(' ');
    const std::size_t last = text.rfind(' ');
    if (first == last) return {text};
    return {text.substr(first + 1, last - first - 1),
            {text.substr(0, first), text.substr(last + 1)}};
  }
  Head head{text.substr(0, open)};
  for (std::size_t from = open + 1, to = 0; from < text.size(); from = to + 2) {
    to = std::min(text.find(", ", from), text.size() - 1);
    head.arguments.push_back(text.substr(from, to - from));
  }
  return head;
}

std::string_view plausible(std::string_view name, std::string_view argument) {
  if (argument.starts_with('-') || argument.starts_with('?')) return "_";
  if (argument == "+Stream") {
    const bool reads =
        name.starts_with("read") || name.starts_with("get") || name.starts_with("peek");
    return reads ? "user_input" : "user_output";
  }
  for (const auto& [word, value] : kPlausible) {
    if (argument.contains(word)) return value;
  }
  return "2";
}

// With the awkward term in one position; or, beyond the last, in all.
std::string call_of(const Head& head, std::size_t position) {
  std::string call = head.name == "," ? "'" + head.name + "'" : head.name;
  for (std::size_t at = 0; at < head.arguments.size(); ++at) {
    const bool is_awkward = at == position || position == head.arguments.size();
    call.append(at == 0 ? "(" : ", ")
        .append(is_awkward ? "_T" : plausible(head.name, head.arguments[at]));
  }
  return call + ")";
}

}  // namespace

std::vector<AwkwardCall> awkward_calls() {
  std::vector<AwkwardCall> calls;
  std::ifstream reference(RESOLVENT_SOURCE_FOLDER "/docs/predicates.md");
  std::string section;
  for (std::string line; std::getline(reference, line);) {
    if (line.starts_with("## ")) section = line.substr(3);
    if (!line.starts_with("| `")) continue;
    const Head head = parse_head(line.substr(3, line.find("` | ") - 3));
    const std::size_t arity = head.arguments.size();
    for (std::size_t position = 0; position < arity + (arity > 1 ? 1 : 0); ++position) {
      const std::string call = call_of(head, position);
      calls.push_back({section, section.ends_with(" functions") ? "_ is " + call : call});
    }
  }
  return calls;
}

}  // namespace resolvent
