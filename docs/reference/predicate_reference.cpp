// Writes docs/predicates.md from the declarations of the built-in library.
#include <algorithm>
#include <cctype>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "engine/library/builtins/built_ins.hpp"

namespace resolvent {
namespace {

constexpr std::string_view kIntroduction = R"(# Predicates and functions

Everything here is built in, and needs no import. An argument marked `+` is an input, `-` an output,
`?` either, `@` is left as it is, and `:` is a goal. A name followed by `//` is a grammar rule.

`./dev docs` writes this page from the libraries' declarations: change those, not this.

)";

struct Entry {
  std::string head;
  std::string summary;
};

struct Section {
  std::string title;
  std::vector<Entry> entries;
};

// Topics that share a title share a section, which stands where the first of them does.
class Reference {
 public:
  explicit Reference(const Library& library) : library_(library) {
    for (const Library::Topic& topic : library.topics()) section_named(topic.title);
    for (const auto& primitive : library.primitives()) add_declaration(primitive);
    for (const auto& function : library.functions()) add_declaration(function);
    for (const Library::Clauses& clauses : library.texts()) add_comments(clauses);
    std::erase_if(sections_, [](const Section& section) { return section.entries.empty(); });
  }

  void write(std::ostream& out) const {
    out << kIntroduction;
    for (const Section& section : sections_) {
      out << "- [" << section.title << "](#" << anchor(section.title) << ")\n";
    }
    for (const Section& section : sections_) {
      out << "\n## " << section.title << "\n\n| Call | Meaning |\n|---|---|\n";
      for (const Entry& entry : section.entries) {
        out << "| `" << table_cell(entry.head) << "` | " << table_cell(entry.summary) << " |\n";
      }
    }
  }

 private:
  static std::string anchor(std::string_view title) {
    std::string result;
    for (const unsigned char character : title) {
      if (character == ' ' || character == '-') result += '-';
      if (std::isalnum(character) || character == '_') {
        result += static_cast<char>(std::tolower(character));
      }
    }
    return result;
  }

  static std::string table_cell(std::string_view text) {
    std::string result;
    for (const char character : text) {
      if (character == '|') result += '\\';
      result += character;
    }
    return result;
  }

  // "Arguments: Summary." or "head: Summary."
  static Entry split(std::string_view text) {
    const std::size_t colon = text.find(": ");
    if (colon == std::string_view::npos) return {"", std::string(text)};
    return {std::string(text.substr(0, colon)), std::string(text.substr(colon + 2))};
  }

  static std::string head_of(const Signature& signature, std::string arguments) {
    const std::string& name = signature.name;
    if (arguments.empty()) return name + "/" + std::to_string(signature.arity);
    const std::size_t comma = arguments.find(", ");
    const bool is_infix = signature.arity == 2 && comma != std::string::npos &&
                          std::ispunct(static_cast<unsigned char>(name[0])) && name[0] != '$';
    return is_infix ? arguments.replace(comma, 1, " " + name) : name + "(" + arguments + ")";
  }

  Section& section_named(const std::string& title) {
    const auto found = std::ranges::find(sections_, title, &Section::title);
    return found == sections_.end() ? sections_.emplace_back(Section{title}) : *found;
  }

  void add(std::size_t topic, Entry entry) {
    if (entry.summary.empty() || entry.head.starts_with('$')) return;
    section_named(library_.topics()[topic].title).entries.push_back(std::move(entry));
  }

  template <typename Definition>
  void add_declaration(const Library::Declaration<Definition>& declaration) {
    const Signature& signature = declaration.signature;
    if (signature.arity == 0 && !signature.vararg) {
      return add(declaration.topic, {signature.name, declaration.summary});
    }
    Entry entry = split(declaration.summary);
    entry.head = head_of(signature, entry.head);
    add(declaration.topic, std::move(entry));
  }

  void add_comments(const Library::Clauses& clauses) {
    constexpr std::string_view kMark = "%! ";
    std::istringstream text(clauses.text);
    for (std::string line; std::getline(text, line);) {
      if (line.starts_with(kMark)) add(clauses.topic, split(line.substr(kMark.size())));
    }
  }

  const Library& library_;
  std::vector<Section> sections_;
};

}  // namespace
}  // namespace resolvent

int main() {
  const resolvent::Library library = resolvent::built_in_library();
  resolvent::Reference(library).write(std::cout);
}
