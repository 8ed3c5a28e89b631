// A goal that is solved one time slice at a time.
#pragma once

#include <memory>
#include <optional>

#include "engine/solver/executor.hpp"
#include "engine/solver/source.hpp"

namespace resolvent {

// See query/inspection.hpp.
struct Inspection;
struct Proof;
struct Transition;

// The terms of a Solution, a Halt or a Call are valid on Query::heap() until the query next runs or
// is suspended.
struct Solution {
  struct Binding {
    std::string_view name;
    Cell value;
  };
  // The goal's variables in order of appearance, except those whose names start with "_".
  std::vector<Binding> bindings;
  // Residual goals. No term in a solution is cyclic: a cycle is replaced by a variable, whose
  // equation is listed here.
  std::vector<Cell> constraints;
};

struct StackFrame {
  std::string predicate;  // "name/arity"
  std::string source;
  std::size_t clause = 0;
  std::size_t line = 0;
};

// Why a query ended early.
struct Halt {
  enum class Code : std::uint8_t {
    Exception,
    Timeout,
    MemoryLimit,
    OutputLimit,
    Cancelled,
    Halted
  };

  Code code = Code::Exception;
  std::string message;
  // The ball, never cyclic, or the status given to halt/1; otherwise kNoCell.
  Cell term = kNoCell;
  std::vector<StackFrame> stack;
};

Halt halt_for(Limit limit);

// A call of a predicate that the session's owner provides.
struct Call {
  std::string_view name;
  std::vector<Cell> args;
};

struct Statistics {
  std::uint64_t inferences = 0;
  std::uint64_t branches = 0;
  std::uint64_t steals = 0;
  std::uint64_t bytes_copied = 0;
};

// The result of run().
enum class Progress : std::uint8_t {
  Solution,    // see solution()
  Done,        // no solutions remain, or the load is complete
  Paused,      // the time slice has ended: call run() again
  Blocked,     // other branches are running: call run() again after Concurrency::wake
  Sleeping,    // call run() again at wake_time()
  Calling,     // see call(); call run() again after reply() or reply_error()
  Halted,      // see halt()
  Refused,     // a load: see refusal()
  Transition,  // see transition()
};

struct Concurrency {
  // Outlives the query.
  Executor* executor = nullptr;
  // Called from any thread, once for each Progress::Blocked, perhaps before run() has returned it.
  std::function<void()> wake;
  // Whether an uncaught error ends only its own branch. Each error is then reported as
  // Progress::Halted while is_open() stays true.
  bool continue_on_error = false;
  // For tests: if not zero, a branch tries to split its work after this many calls.
  std::size_t share_after_calls = 0;
};

struct QueryOptions {
  // Or-parallel search. It gives the same solutions, output and errors, in the same order.
  std::optional<Concurrency> concurrency;
  // Whether to keep a list for take_effects().
  bool record_effects = false;
  // Whether run() stops at each state. It returns Progress::Transition, except at End and Halt,
  // where it returns Solution, Done or Halted.
  bool trace = false;
  // Whether to record the data for proof().
  bool explain = false;
};

// A query shares ownership of its session's state. A session and all its queries are used by one
// thread at a time. Destroying a query runs its cleanup handlers, under a small budget.
class Query {
 public:
  class State;

  explicit Query(std::unique_ptr<State> state);
  Query(Query&& other) noexcept;
  Query& operator=(Query&& other) noexcept;
  ~Query();

  Heap& heap();
  // Before the first run: binds the goal's variable `name` to `value`, a term on heap(). Returns
  // false if the goal has no such variable.
  bool bind(std::string_view name, Cell value);
  // Before bind() or reply(): marks an atom or a string in the term as untrusted text, so that
  // arithmetic does not evaluate it. Throws LimitReached.
  void mark_as_text(Cell text);

  // Does not throw. If `slice` is cancelled or past its deadline, the query halts immediately, even
  // if it was waiting.
  Progress run(const Slice& slice = {});
  // False after Done, Halted, Refused, or a solution with no alternative.
  bool is_open() const;
  // Stops the query's branches and releases unused memory, until the next run(). Required before
  // any other use of the session of a concurrent query.
  void suspend();

  const Solution& solution() const;
  // Also valid after Progress::Done, where the code is Halted if halt/0 ended the query.
  const Halt& halt() const;
  const Refusal& refusal() const;
  Clock::time_point wake_time() const;
  const Call& call() const;
  // `rows` is a list of argument lists on heap(); any other term raises an error in the query.
  void reply(Cell rows);
  void reply_error(Cell ball);

  // These three methods build terms on heap(), and throw LimitReached. Suspend a concurrent query
  // before calling them.
  Transition transition();
  Inspection inspect();
  // The proof of the current solution; empty without QueryOptions::explain.
  Proof proof();
  // Whether a traced query still stops at each state.
  bool is_stepping();
  void set_stepping(bool stepping);

  Statistics statistics() const;
  // The warnings since the last call.
  std::vector<std::string> take_warnings();
  // Each effect is a term on heap(), such as add_clause(dynamic, last, Clause).
  std::vector<Cell> take_effects();
  // After a load is Done: whether its directives were only declarations, so that loading the same
  // source again would produce the same program and no output.
  bool only_declared() const;

 private:
  friend struct Snapshots;

  std::unique_ptr<State> state_;
};

}  // namespace resolvent
