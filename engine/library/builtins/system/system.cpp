// System built-ins: residual goals, sleep, statistics and the random seed.
#include "engine/compiler/body.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/machine/library.hpp"
#include "engine/machine/machine.hpp"
#include "engine/term/numbers.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

Outcome has_residuals(Request& request) {
  Heap& heap = request.heap();
  Subterms subterms(heap, request[0]);
  for (Cell term = subterms.next(); term != kNoCell; term = subterms.next()) {
    if (is_attvar(term)) return Outcome::Yes;
  }
  return Outcome::No;
}

// The alarm clock does not advance during a wait, so a sleep is subtracted from each time alarm's
// deadline instead; backtracking does not undo this. Returns `seconds`, capped at the time until
// the earliest deadline.
double charge_sleep_to_alarms(const Request& request, double seconds) {
  constexpr double kMicrosecondsPerSecond = 1e6;
  Heap& heap = request.heap();
  const std::int64_t now = request.machine().alarm_clock("time"_atom);
  WorkStack alarms(heap);
  for (Cell remaining = heap.root(Root::Alarms); remaining != kNil;
       remaining = heap.tail(remaining)) {
    const Cell alarm = heap.head(remaining);
    if (heap.arg(alarm, 0) != "time"_atom) continue;
    alarms.push(alarm);
    const std::int64_t remaining_microseconds =
        std::max<std::int64_t>(small_int_value(heap.arg(alarm, 1)) - now, 0);
    seconds =
        std::min(seconds, static_cast<double>(remaining_microseconds + 2) / kMicrosecondsPerSecond);
  }
  for (const Cell alarm : alarms.cells()) {
    const auto sleep_microseconds = static_cast<std::int64_t>(seconds * kMicrosecondsPerSecond);
    heap[Heap::args_of(alarm) + 1] =
        small_int(small_int_value(heap.arg(alarm, 1)) - sleep_microseconds);
  }
  return seconds;
}

Outcome sleep(Request& request) {
  if (!request.is_first_call()) return Outcome::Yes;
  Heap& heap = request.heap();
  const Cell seconds = request[0];
  if (!heap.is_number(seconds)) throw expected(heap, "float", seconds);
  if (!std::is_gt(compare_numbers(heap, seconds, small_int(0)))) return Outcome::Yes;
  const double requested_seconds =
      heap.float_value(request.evaluate(heap.make("float"_atom, {seconds})));
  return request.wait(
      heap.make("$sleep", {heap.make_float(charge_sleep_to_alarms(request, requested_seconds))}));
}

// '$usage'(-Seconds, -Inferences, -Bytes, -FreeBytes).
Outcome unify_resource_usage(Request& request) {
  Heap& heap = request.heap();
  const auto make_count = [&](std::uint64_t value) {
    return heap.make_integer(static_cast<std::int64_t>(value));
  };
  heap.mark_unrepeatable();
  const std::chrono::duration<double> seconds = request.host().running_time();
  return answer(unify(heap, request[0], heap.make_float(seconds.count())) &&
                unify(heap, request[1], make_count(request.machine().inferences())) &&
                unify(heap, request[2], make_count(heap.account().used())) &&
                unify(heap, request[3], make_count(heap.account().available())));
}

Outcome set_random(Request& request) {
  Heap& heap = request.heap();
  if (!heap.has_functor(request[0], functor(heap.atom("seed"), 1))) {
    throw expected(heap, "random_option", request[0]);
  }
  const Cell seed = heap.arg(request[0], 0);
  if (heap.is_integer(seed)) {
    const IntegerView number(heap, seed);
    const std::uint64_t low_bits = mpz_get_ui(number.get());
    request.emit(effect::SeedRandom{mpz_sgn(number.get()) < 0 ? -low_bits : low_bits});
  } else if (seed == heap.atom("random")) {
    request.emit(effect::SeedRandom{});
  } else {
    throw expected(heap, "seed", seed);
  }
  return Outcome::Yes;
}

}  // namespace

void add_system_predicates(Library& library) {
  library.topic("Time and statistics", Protection::Internal);
  library.deterministic({"$has_residuals", 1}, "", has_residuals);
  library.deterministic({"$usage", 4}, "", unify_resource_usage);
  library.deterministic(
      {"$add_warning", 1}, "",
      [](Request& request) {
        request.emit(effect::Warn{request.heap().box_text(request[0])});
        return Outcome::Yes;
      },
      Purity::Changes);

  library.topic("Time and statistics", Protection::System);
  library.lazy({"sleep", 1}, "+Seconds: Waits, and holds no thread.", 0, sleep, Purity::Changes);
  library.clauses(embedded_prolog("builtins/system/system.pl"));

  library.topic("Random numbers", Protection::System);
  library.deterministic({"set_random", 1},
                        "+Option: seed(Integer) or seed(random) restarts the generator.",
                        set_random, Purity::Changes);

  library.topic("Control", Protection::Library);
  library.deterministic({"ensure_executable", 1},
                        "+Goal: Raises as call/1 would, but runs nothing.", [](Request& request) {
                          prepare_body(request.heap(), request.callable(0));
                          return Outcome::Yes;
                        });
  library.clauses(R"(
%! natural(?N): N is 0, 1, 2 and so on without end.
natural(N) :- between(0, inf, N).
)");
}

}  // namespace resolvent
