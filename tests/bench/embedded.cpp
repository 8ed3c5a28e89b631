// bench_embedded SECONDS RUNS: times the engine as a library. Prints "table|label|figure" lines.
#include <iostream>

#include "engine/solver/snapshot.hpp"
#include "engine/solver/solutions.hpp"
#include "tests/support/workers.hpp"

namespace resolvent {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::string_view kFamily =
    "parent(ada, ben). parent(ben, cleo). parent(cleo, dan). parent(ada, eve).\n"
    "ancestor(X, Y) :- parent(X, Y).\n"
    "ancestor(X, Z) :- parent(X, Y), ancestor(Y, Z).\n"
    "tree(0, leaf) :- !.\n"
    "tree(N, node(L, N, R)) :- M is N - 1, tree(M, L), tree(M, R).\n"
    "nest(0) :- !, member(_, [1, 2]).\n"
    "nest(N) :- M is N - 1, nest(M), integer(N).\n";
constexpr std::string_view kSmallGoal = "ancestor(ada, Who)";
constexpr double kMillion = 1e6;

class Bench {
 public:
  Bench(double seconds, int runs) : seconds_(seconds), runs_(runs) {
    Session session(program_);
    load(session, {.theory = std::string(kFamily)});
    program_ = std::move(session).freeze();
  }

  void queries() const {
    Workers workers(1);
    const auto solve_all = [&](const QueryOptions& options) {
      return kMillion * time([&] {
               Session session(program_);
               Query query = session.solve(kSmallGoal, options);
               while (query.run() == Progress::Solution && query.is_open()) {
               }
             });
    };
    print("small", "a new session and a query, us", solve_all({}));
    print("small", "the same, concurrent, us", solve_all({Concurrency{.executor = &workers}}));
    const Trip trip = round_trip(kSmallGoal);
    print("small", "its snapshot, bytes", trip.bytes);
    print("small", "saving it, us", kMillion * trip.saving);
    print("small", "restoring it, us", kMillion * trip.restoring);
  }

  void large(std::string_view label, std::string_view goal) const {
    const Trip trip = round_trip(goal);
    for (const double figure :
         {trip.bytes, trip.bytes / trip.saving, trip.bytes / trip.restoring}) {
      print("large", label, figure / kMillion);
    }
  }

  // In a saved session with a million clauses, 10,000 predicates and 900 open queries.
  void measure_change_records() const {
    constexpr int kOpenQueryCount = 900;
    constexpr int kSampleCount = 2001;
    Session session(program_);
    load(session,
         {.theory = ":- forall(between(1, 1000000, N), assertz(row(N, a))).\n"
                    ":- forall(between(1, 10000, N), (atom_concat(p, N, P), assertz(P))).\n"
                    ":- open(log, write, _, [alias(log)])."});
    std::vector<Query> queries;
    for (int index = 0; index < kOpenQueryCount; ++index) {
      queries.push_back(session.solve("row(N, _)"));
      queries.back().run();
      save_query(queries.back());
    }
    save_session(session);
    for (const auto& [label, goal] : std::to_array<std::pair<const char*, const char*>>({
             {"no change", "row(7, _)"},
             {"assertz/1", "assertz(row(0, b))"},
             {"retract/1", "retract(row(_, a))"},
             {"nb_setval/2", "nb_setval(key, f(x))"},
             {"set_prolog_flag/2",
              "current_prolog_flag(unknown, Old), select(Old, [error, fail], [New]), "
              "set_prolog_flag(unknown, New)"},
             {"op/3", "(current_op(200, _, o) -> P = 300 ; P = 200), op(P, xfx, o)"},
             {"appending to a file", "write(log, line)"},
         })) {
      std::vector<double> samples;
      std::size_t record_size = 0;
      for (int sample = 0; sample < kSampleCount; ++sample) {
        session.solve(goal).run();
        const Clock::time_point start = Clock::now();
        record_size = save_session_changes(session).value_or("").size();
        samples.push_back(Seconds(Clock::now() - start).count());
      }
      std::ranges::sort(samples);
      print("changes", label, static_cast<double>(record_size));
      print("changes", label, kMillion * samples[samples.size() / 2]);
    }
  }

 private:
  struct Trip {
    double bytes;
    double saving;
    double restoring;
  };

  Trip round_trip(std::string_view goal) const {
    Session session(program_);
    Query query = session.solve(goal);
    if (query.run() != Progress::Solution) throw std::runtime_error("The goal has no solution.");
    std::string data;
    std::string image;
    const double saving = time([&] {
      data = save_session(session);
      image = save_query(query);
    });
    const double restoring = time([&] {
      Session restored = restore_session(data, program_);
      discard(restore_query(image, restored));
    });
    return {static_cast<double>(data.size() + image.size()), saving, restoring};
  }

  // Seconds for one call: the best of the runs.
  double time(const std::function<void()>& work) const {
    double best = std::numeric_limits<double>::max();
    for (int run = 0; run < runs_; ++run) {
      const Clock::time_point start = Clock::now();
      int calls = 0;
      for (; calls == 0 || Clock::now() - start < seconds_; ++calls) work();
      best = std::min(best, Seconds(Clock::now() - start).count() / calls);
    }
    return best;
  }

  static void print(std::string_view table, std::string_view label, double figure) {
    std::cout << table << '|' << label << '|' << figure << '\n';
  }

  Seconds seconds_;
  int runs_;
  Program program_ = Program::built_in();
};

}  // namespace
}  // namespace resolvent

int main(int argc, char** argv) {
  if (argc != 3) {
    std::cerr << "usage: bench_embedded SECONDS RUNS\n";
    return 2;
  }
  const resolvent::Bench bench(std::stod(argv[1]), std::stoi(argv[2]));
  bench.queries();
  bench.measure_change_records();
  bench.large("a list of a million", "numlist(1, 1000000, L), member(_, [1, 2])");
  bench.large("a tree of a million", "tree(20, T), member(_, [1, 2])");
  bench.large("a million frames", "nest(1000000)");
  bench.large("a million clauses",
              "forall(between(1, 1000000, N), assertz(row(N, a, \"b\"))), repeat");
}
