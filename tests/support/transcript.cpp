#include "tests/support/transcript.hpp"

#include <map>
#include <ostream>
#include <thread>

#include "engine/database/flags.hpp"
#include "engine/solver/query/inspection.hpp"
#include "engine/syntax/writer.hpp"
#include "tests/support/edges.hpp"
#include "tests/support/snapshot_round_trip.hpp"
#include "tests/support/workers.hpp"

namespace resolvent {
namespace {

// Writes as writeq/1 does, with variables named _A, _B and so on within one line.
class LineWriter {
 public:
  LineWriter(const Session& session, Heap& heap) : session_(session), heap_(heap) {}

  std::string write(Cell term, int priority = kMaxPriority) {
    const WriteOptions options{.iso = session_.flags().iso(),
                               .quoted = true,
                               .priority = priority,
                               .name_variable = [this](Cell var) { return name_of(var); }};
    std::string text;
    write_term(heap_, session_.operators(), term, options, text);
    return text;
  }

 private:
  std::string_view name_of(Cell var) {
    constexpr std::size_t kLetters = 26;
    const std::size_t number = names_.size();
    std::string name{'_', static_cast<char>('A' + number % kLetters)};
    if (number >= kLetters) name += std::to_string(number / kLetters);
    return names_.try_emplace(var, std::move(name)).first->second;
  }

  const Session& session_;
  Heap& heap_;
  std::map<Cell, std::string> names_;
};

std::string solution_line(LineWriter writer, const Solution& solution) {
  // The right side of =/2.
  constexpr int kValuePriority = 699;
  std::string line;
  for (const auto& [name, value] : solution.bindings) {
    line.append(line.empty() ? "" : ", ").append(name).append(" = ");
    line += writer.write(value, kValuePriority);
  }
  for (const Cell goal : solution.constraints) {
    line.append(line.empty() ? "" : ", ").append(writer.write(goal, kArgumentPriority));
  }
  return line.empty() ? "true" : line;
}

std::string halt_line(LineWriter writer, const Heap& heap, const Halt& halt) {
  switch (halt.code) {
    case Halt::Code::Exception:
      if (!heap.has_functor(halt.term, functor("error"_atom, 2)))
        return "throw: " + writer.write(halt.term);
      return "error: " + writer.write(heap.arg(halt.term, 0));
    case Halt::Code::Halted: return "halt: " + writer.write(halt.term);
    case Halt::Code::Timeout: return "halt: timeout";
    case Halt::Code::MemoryLimit: return "halt: memory_limit";
    case Halt::Code::OutputLimit: return "halt: output_limit";
    default: return "halt: cancelled";
  }
}

void add_refusal(Transcript& lines, const Refusal& refusal, const TranscriptOptions& options) {
  constexpr std::array kKinds{"bad_request", "syntax", "load"};
  lines.push_back(std::string("refused: ") + kKinds.at(static_cast<std::size_t>(refusal.kind)));
  for (const Fault& fault : refusal.faults) lines.push_back("fault: " + fault.to_string());
  if (options.shows_messages && refusal.faults.empty())
    lines.push_back("message: " + refusal.message);
}

std::string quoted(std::string_view output) {
  std::string text = "\"";
  for (const char c : output) {
    if (c == '\n' || c == '\t' || c == '"' || c == '\\') text.push_back('\\');
    text.push_back(c == '\n' ? 'n' : c == '\t' ? 't' : c);
  }
  return text + "\"";
}

// Notes the first transition of a traced query that is not the next step along an edge.
class TransitionCheck {
 public:
  void follow(Query& query, Progress progress) {
    const bool has_moved = progress == Progress::Transition || progress == Progress::Solution ||
                           progress == Progress::Done || progress == Progress::Halted;
    if (!has_moved || !query.is_stepping()) return;
    const Transition now = query.transition();
    const std::string_view from = std::exchange(state_, state_name(now.state));
    if (fault_.empty() && (now.step != steps_++ || !is_documented_edge(from, state_))) {
      fault_ = "bad transition " + std::to_string(now.step) + ": " + std::string(from) + " to " +
               std::string(state_);
    }
  }
  const std::string& fault() const { return fault_; }

 private:
  std::string_view state_;
  std::uint64_t steps_ = 0;
  std::string fault_;
};

// Runs a query from one solution to the next, and disturbs it on the way as the options ask.
class Driver {
 public:
  Driver(Session& session, Query& query, const TranscriptOptions& options,
         const QueryOptions& query_options)
      : session_(session), query_(query), options_(options), query_options_(query_options) {}

  Progress advance() {
    for (;;) {
      if (options_.relocator != nullptr && calls_ >= move_at_) {
        move_at_ = calls_ + options_.relocator->next_gap(calls_);
      }
      const std::size_t calls = options_.relocator != nullptr ? move_at_ - calls_ : options_.calls;
      const Progress progress = query_.run(
          {.pause_at = Clock::now() + options_.slice, .deadline = deadline_, .calls = calls});
      check_.follow(query_, progress);
      if (progress == Progress::Sleeping) {
        disturb();
        std::this_thread::sleep_until(std::min(query_.wake_time(), deadline_));
      } else if (progress == Progress::Blocked) {
        std::this_thread::yield();
      } else if (progress == Progress::Paused || progress == Progress::Transition) {
        const std::size_t ran = options_.workers != 0 ? options_.share_after_calls : calls;
        calls_ += options_.traces ? 1 : ran;
        if (calls_ >= move_at_) disturb();
      } else {
        return progress;
      }
    }
  }

  void disturb() {
    if (options_.suspends) query_.suspend();
    if (options_.relocator == nullptr) return;
    options_.relocator->move(session_, query_, options_.restored_session, query_options_);
  }

  const std::string& fault() const { return check_.fault(); }

 private:
  Session& session_;
  Query& query_;
  const TranscriptOptions& options_;
  const QueryOptions& query_options_;
  Clock::time_point deadline_ = Clock::now() + options_.timeout;
  TransitionCheck check_;
  std::size_t calls_ = 0;
  std::size_t move_at_ = 0;
};

Transcript run_to_end(Session& session, Query& query, const TranscriptOptions& options,
                      const QueryOptions& query_options, bool is_load) {
  Transcript lines;
  Driver driver(session, query, options, query_options);
  Progress progress = Progress::Solution;
  while (progress == Progress::Solution && query.is_open() &&
         lines.size() < options.max_solutions) {
    progress = driver.advance();
    if (progress != Progress::Solution) break;
    lines.push_back(solution_line({session, query.heap()}, query.solution()));
    if (options.explains && query.proof().nodes.empty()) lines.emplace_back("no proof");
    driver.disturb();
  }
  if (progress == Progress::Solution && query.is_open()) lines.emplace_back("more");
  if (progress == Progress::Done && !is_load) {
    if (lines.empty()) {
      lines.emplace_back("false");
    } else if (options.shows_choice_points) {
      lines.emplace_back("choice point");
    }
  }
  if (progress == Progress::Calling) lines.push_back("calling: " + std::string(query.call().name));
  if (progress == Progress::Refused) add_refusal(lines, query.refusal(), options);
  if (progress == Progress::Halted) {
    lines.push_back(halt_line({session, query.heap()}, query.heap(), query.halt()));
    if (options.shows_messages) lines.push_back("message: " + query.halt().message);
  }
  if (!driver.fault().empty()) lines.push_back(driver.fault());

  if (options.output != nullptr) *options.output << session.take_output();
  if (session.has_output()) lines.push_back("output: " + quoted(session.take_output()));
  for (const std::string& warning : query.take_warnings()) {
    const bool is_about_engine = options.workers != 0 && warning.contains("runs sequentially");
    if (!is_about_engine) lines.push_back("warning: " + warning);
  }
  for (const Cell effect : query.take_effects()) {
    lines.push_back("effect: " + LineWriter(session, query.heap()).write(effect));
  }
  return lines;
}

}  // namespace

Transcript transcribe_load(Session& session, Source source, const TranscriptOptions& options) {
  Query query = session.consult(std::move(source));
  return run_to_end(session, query, options, {}, true);
}

Transcript transcribe(Session& session, Query& query, const TranscriptOptions& options,
                      const QueryOptions& query_options) {
  return run_to_end(session, query, options, query_options, false);
}

Transcript transcribe(Session& session, std::string_view goal, const TranscriptOptions& options,
                      const QueryOptions& query_options) {
  try {
    std::optional<Workers> workers;
    QueryOptions with_engine = query_options;
    with_engine.trace = options.traces;
    with_engine.explain = options.explains;
    if (options.workers != 0) {
      with_engine.concurrency = {.executor = &workers.emplace(options.workers - 1),
                                 .share_after_calls = options.share_after_calls};
    }
    Query query = session.solve(goal, with_engine);
    return transcribe(session, query, options, with_engine);
  } catch (const Refusal& refusal) {
    Transcript lines;
    add_refusal(lines, refusal, options);
    return lines;
  }
}

}  // namespace resolvent
