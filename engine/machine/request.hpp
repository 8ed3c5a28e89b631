// One call of a primitive: its arguments, the state it may read, and its possible outcomes.
#pragma once

#include <optional>

#include "engine/machine/host.hpp"
#include "engine/term/errors.hpp"
#include "engine/term/unify.hpp"

namespace resolvent {

struct Primitive;

// Except for No and Yes, each value comes from the Request method of the same name.
enum class Outcome : std::uint8_t {
  No,
  Yes,
  Raise,
  NoButMore,
  YesAndMore,
  Call,
  CallClauses,
  CallAndReturn,
  Yield,
  Wait,
  Halt,
};

constexpr Outcome answer(bool succeeded) { return succeeded ? Outcome::Yes : Outcome::No; }

// Valid only during the call, on the machine's thread. Positions are 0-based. The argument readers
// throw the ISO errors: an instantiation error for a variable, otherwise a type or domain error.
class Request {
 public:
  Request(Machine& machine, Heap& heap, Host& host, const Primitive& primitive, Cell* args,
          std::size_t arity)
      : machine_(machine),
        heap_(heap),
        host_(host),
        primitive_(primitive),
        args_(args),
        arity_(arity) {}

  // Dereferenced.
  Cell operator[](std::size_t position) const { return heap_.deref(args_[position]); }
  std::size_t arity() const { return arity_; }
  Heap& heap() const { return heap_; }
  const Host& host() const { return host_; }
  const Layer& layer() const { return host_.layer(); }
  const Flags& flags() const { return layer().settings().flags; }
  const Operators& operators() const { return *layer().settings().operators; }
  const Channels& channels() const { return host_.channels(); }
  // The query's instance of a QueryExtension.
  template <typename Extension>
  Extension& get_extension() const {
    return host_.get_extensions().get_or_create<Extension>();
  }
  // For the control built-ins, and for statistics.
  Machine& machine() const { return machine_; }

  // Any term but a variable.
  Cell bound(std::size_t position) const;
  Cell atom(std::size_t position) const;
  Cell callable(std::size_t position) const;
  Cell compound(std::size_t position) const;
  // Throws a representation error if the value exceeds 64 bits.
  std::int64_t integer(std::size_t position) const;
  // An integer that is not negative.
  std::size_t natural(std::size_t position) const;
  // Empty for a variable.
  std::optional<std::int64_t> optional_integer(std::size_t position) const;
  // The items of a proper list, dereferenced.
  Buffer<Cell> list(std::size_t position) const;
  // Throws unless the argument is a list or a partial list, as an output argument must be.
  void check_partial_list(std::size_t position) const;
  // Evaluates any term as is/2 does, to a number.
  Cell evaluate(Cell expression) const;

  Outcome unify(std::size_t position, Cell term) const {
    return answer(resolvent::unify(heap_, args_[position], term));
  }
  // `return request.raise(ball)` acts as a throw, without the cost of unwinding.
  Outcome raise(Cell ball) { return make_outcome(ball, Outcome::Raise); }
  // The session applies `effect` immediately. A Purity::Pure primitive must not call this.
  void emit(const SideEffect& effect) const;

  // The remaining methods are for lazy primitives.

  // The primitive's state cells, which are [] in the first call and are kept between calls. A cell
  // may hold a term built in this call, provided that this call binds none of its variables.
  std::span<Cell> state() const;
  bool is_first_call() const { return is_first_call_; }
  // Succeeds or fails as `outcome` does; backtracking then undoes the bindings and calls the
  // primitive again.
  static Outcome more(Outcome outcome) {
    return outcome == Outcome::Yes ? Outcome::YesAndMore : Outcome::NoButMore;
  }
  // Behaves as call(Goal) in user scope. system:Goal names a library predicate.
  Outcome call(Cell goal) { return make_outcome(goal, Outcome::Call); }
  // Runs the clauses of an unqualified goal's predicate directly, even if it is tabled.
  Outcome call_clauses(Cell goal) { return make_outcome(goal, Outcome::CallClauses); }
  // Succeeds once for each item of the proper list `list` that unifies with `pattern`.
  Outcome each(Cell pattern, Cell list);
  // Runs a goal, and calls the primitive again after each of its solutions.
  Outcome call_and_return(Cell goal) { return make_outcome(goal, Outcome::CallAndReturn); }
  // Calls the primitive again, after a pause if the time slice has ended. Use it to split long
  // work.
  static Outcome yield() { return Outcome::Yield; }
  bool pause_due() const { return heap_.pace().pause_due(); }
  // Stops the machine, releasing its thread, and passes `question` to its owner. On resumption the
  // primitive is called again, and reply() returns the owner's term.
  Outcome wait(Cell question) { return make_outcome(question, Outcome::Wait); }
  Cell reply() const;
  // Ends the query, as halt/1 does.
  Outcome halt(std::int64_t status) {
    return make_outcome(heap_.make_integer(status), Outcome::Halt);
  }

 private:
  friend class Machine;

  Outcome make_outcome(Cell term, Outcome outcome) {
    term_ = term;
    return outcome;
  }

  Machine& machine_;
  Heap& heap_;
  Host& host_;
  const Primitive& primitive_;
  Cell* args_;
  std::size_t arity_;
  Cell term_ = kNoCell;
  bool is_first_call_ = true;
};

// The same readers, for a dereferenced term that is not an argument.
Cell read_atom(Heap& heap, Cell term);
std::int64_t read_integer(Heap& heap, Cell term);
std::size_t read_natural(Heap& heap, Cell term);
Buffer<Cell> read_list(Heap& heap, Cell term);

}  // namespace resolvent
