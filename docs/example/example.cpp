// Adds a library to the engine. `example` prints a goal's solutions; `example serve` is the
// resolvent server, with the library built in.
#include <iostream>

#include "engine/machine/library.hpp"
#include "engine/solver/solutions.hpp"
#include "server/server.hpp"

using namespace resolvent;

namespace {

// Deterministic, and with any number of arguments: total(Sum, 1, 2, 3).
Outcome total(Request& request) {
  Cell sum = small_int(0);
  for (std::size_t i = 1; i < request.arity(); ++i) {
    sum = request.evaluate(request.heap().make("+", {sum, request[i]}));
  }
  return request.unify(0, sum);
}

// Lazy: one answer a call, with its place in a state cell.
Outcome countdown(Request& request) {
  Cell& last = request.state()[0];
  const auto next = static_cast<std::int64_t>(
      request.is_first_call() ? request.natural(0) : read_natural(request.heap(), last) - 1);
  last = request.heap().make_integer(next);
  const Outcome outcome = request.unify(1, last);
  return next == 0 ? outcome : Request::more(outcome);
}

// Calls a sub-goal, and comes back after it.
Outcome twice(Request& request) {
  const Cell goal = request.callable(0);
  return request.is_first_call() ? request.call_and_return(goal) : request.call(goal);
}

// Changes the session, by a side effect.
Outcome remember(Request& request) {
  request.emit(effect::AddClause{request.heap().make("remembered", {request.bound(0)})});
  return Outcome::Yes;
}

// An arithmetic function. Its arguments are numbers.
Cell digits(Evaluation& call) {
  const std::int64_t number = read_integer(call.heap(), call[0]);
  return small_int(static_cast<std::int64_t>(std::to_string(number).size()) - (number < 0 ? 1 : 0));
}

Program make_program(Native native) {
  auto library = std::make_shared<Library>("demo");
  library->deterministic({"total", 1, true}, "-Sum, +Number, ...: Adds numbers.", total);
  library->lazy({"countdown", 2}, "+From, -N: Counts down to 0.", 1, countdown);
  library->lazy({"twice", 1}, ":Goal: Runs a goal, and then again.", 0, twice);
  library->deterministic({"remember", 1}, "+Term: Adds remembered(Term).", remember,
                         Purity::Changes);
  library->function({"digits", 1}, "+Integer: Its number of decimal digits.", digits);
  library->clauses("launch(N) :- countdown(3, N), twice(remember(N)).");

  Session session(Program::built_in(native));
  session.load_library(std::move(library));
  return std::move(session).freeze();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc > 1) return server::run_command_line(argc, argv, make_program);

  Session session(make_program(Native::Auto));
  const char* goal =
      "launch(N), aggregate_all(count, remembered(_), Count), total(Sum, N, digits(1000))";
  for (const Solution& solution : Solutions(session.solve(goal))) {
    for (const auto& [name, value] : solution.bindings) {
      std::cout << name << "=" << small_int_value(value) << " ";
    }
    std::cout << "\n";
  }
}
