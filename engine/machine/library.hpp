// A named set of primitives, functions, clauses and operators. The built-ins are one such library.
#pragma once

#include <string>
#include <vector>

#include "engine/machine/primitive.hpp"

namespace resolvent {

struct Signature {
  std::string name;
  std::size_t arity = 0;
  // Whether it also accepts more arguments, up to kMaxVarargs in total.
  bool vararg = false;

  bool covers(std::string_view called_name, std::size_t argument_count) const {
    return called_name == name && (argument_count == arity || (vararg && argument_count > arity));
  }
};

inline constexpr std::size_t kMaxVarargs = 64;

class Library {
 public:
  using Run = std::function<Outcome(Request&)>;
  using Apply = std::function<Cell(Evaluation&)>;

  // The reference heading and the protection of the declarations that follow.
  struct Topic {
    std::string title;
    Protection protection = Protection::Library;
  };
  template <typename Definition>
  struct Declaration {
    Signature signature;
    // One sentence for the reference, after the arguments: "+Atom, ?Length: Counts characters."
    std::string summary;
    std::size_t topic;
    Definition definition;
  };
  // Prolog text. A line "%! name(+Argument, ...): Summary." documents a predicate for the
  // reference.
  struct Clauses {
    std::string text;
    std::size_t topic;
  };

  // Use Dropped if the library's clauses are installed by other means, so their text is not needed.
  enum class Texts : bool { Kept, Dropped };

  explicit Library(std::string alias, Texts texts = Texts::Kept)
      : alias_(std::move(alias)), topics_{{alias_}}, keeps_texts_(texts == Texts::Kept) {}

  void topic(std::string title, Protection protection) {
    topics_.push_back({std::move(title), protection});
  }
  // Declares a primitive with at most one solution.
  void deterministic(Signature signature, std::string summary, Run run,
                     Purity purity = Purity::Pure);
  // Declares a primitive that may have many solutions, call subgoals or wait; see Request::state.
  void lazy(Signature signature, std::string summary, std::size_t state_cells, Run run,
            Purity purity = Purity::Pure);
  void function(Signature signature, std::string summary, Apply apply, bool pure = true);
  // Clauses, grammar rules and declarations such as op/3.
  void clauses(std::string_view text) {
    if (keeps_texts_) texts_.push_back({std::string(text), topics_.size() - 1});
  }

  const std::string& alias() const { return alias_; }
  const std::vector<Topic>& topics() const { return topics_; }
  const std::vector<Declaration<Primitive>>& primitives() const { return primitives_; }
  const std::vector<Declaration<Function>>& functions() const { return functions_; }
  const std::vector<Clauses>& texts() const { return texts_; }

 private:
  std::string alias_;
  std::vector<Topic> topics_;
  std::vector<Declaration<Primitive>> primitives_;
  std::vector<Declaration<Function>> functions_;
  std::vector<Clauses> texts_;
  bool keeps_texts_;
};

}  // namespace resolvent
