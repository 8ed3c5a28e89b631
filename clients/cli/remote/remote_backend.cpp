#include "clients/cli/remote/remote_backend.hpp"

#include "clients/cli/remote/resumable_session.hpp"
#include "engine/syntax/operators.hpp"
#include "engine/term/utf8.hpp"
#include "protocol/json_writer.hpp"

namespace resolvent::cli {
namespace {

using protocol::append_integer;
using protocol::append_string;

// The first kLargePageSize solutions use small pages; later ones use large pages to reduce round
// trips.
constexpr std::size_t kSmallPageSize = 100;
constexpr std::size_t kLargePageSize = 1000;

void append_memory_limit(std::string& out, const ProgramOptions& options) {
  if (options.memory_mb) append_integer(out += R"(,"memory_mb":)", *options.memory_mb);
}

// Decodes the terms of a solution event onto a private heap.
class DecodedSolution {
 public:
  DecodedSolution(const Reply& event, const Symbols& parent_symbols, MemoryAccount& account)
      : symbols_(parent_symbols, account), heap_(symbols_, account) {
    protocol::TermLoader loader(event.terms);
    for (const std::string& name : event.names) {
      solution_.bindings.push_back({name, loader.next(heap_)});
    }
    Cell goals = event.has_constraints ? loader.next(heap_) : kNil;
    for (; is_pair(goals); goals = heap_.tail(goals)) {
      solution_.constraints.push_back(heap_.head(goals));
    }
  }

  Heap& get_heap() { return heap_; }
  const Solution& get_solution() const { return solution_; }

 private:
  Symbols symbols_;
  Heap heap_;
  Solution solution_;
};

class RemoteBackend final : public SessionBackend {
 public:
  RemoteBackend(const ProgramOptions& options, Printer& printer, StandardInput* input)
      : SessionBackend(options.timeout_ms),
        options_(options),
        printer_(printer),
        input_(input),
        session_(options.server, [&printer] { printer.flush(); }),
        interrupted_(install_interrupt_handler()) {}

  void close() override { execute_request(R"({"op":"close")", std::nullopt); }

 private:
  using OnSolution = std::function<void(const Reply&)>;

  QueryOutcome load_with_deadline(SourceBundle bundle, Deadline deadline) override {
    std::string request = R"({"op":"consult",)";
    append_source_bundle(request, bundle, options_);
    if (!options_.use.empty()) append_string(request += R"(,"use":)", options_.use);
    if (options_.use_version) request += R"(,"version":)" + std::to_string(*options_.use_version);
    if (bundle.needs_input && input_ != nullptr && !StandardInput::is_terminal()) {
      append_string(request += R"(,"input":)", read_all_input());
    }
    return execute_request(std::move(request), deadline);
  }

  QueryOutcome solve_with_deadline(const std::string& goal, Deadline deadline) override {
    if (const QueryOutcome outcome = fetch_operators(); !outcome.is_normal()) return outcome;
    std::string request = R"({"op":"solve","limit":1,"goal":)";
    append_string(request, goal);
    append_memory_limit(request, options_);
    return request_one_solution(std::move(request), deadline,
                                [this](const Reply& event) { print_solution_event(event); });
  }

  QueryOutcome next_with_deadline(std::size_t limit, Deadline deadline) override {
    const std::size_t initial_count = printer_.get_counts().solution_count;
    QueryOutcome outcome{QueryOutcome::Kind::More};
    for (std::size_t found_count = 0;
         outcome.kind == QueryOutcome::Kind::More && found_count < limit;
         found_count = printer_.get_counts().solution_count - initial_count) {
      std::string request = R"({"op":"next","limit":)";
      append_integer(request,
                     std::min(limit - found_count,
                              found_count < kLargePageSize ? kSmallPageSize : kLargePageSize));
      outcome = execute_request(std::move(request), deadline);
    }
    return outcome;
  }

  std::string read_all_input() {
    std::string text;
    for (std::string lines; !interrupted_ && !(lines = input_->read_available_lines()).empty();)
      text += lines;
    if (find_invalid_utf8(text) != std::string_view::npos) {
      throw std::runtime_error("standard input is not valid UTF-8");
    }
    return text;
  }

  // Solutions are formatted by the client, which needs the session's operator table.
  QueryOutcome fetch_operators() {
    return request_one_solution(
        R"json({"op":"solve","goal":"findall([_P,_T,_N], current_op(_P,_T,_N), All)")json",
        std::nullopt, [this](const Reply& event) { load_operators(event); });
  }

  void load_operators(const Reply& event) {
    Heap heap(symbols_, account_);
    operators_ = {};
    Cell rows = protocol::TermLoader(event.terms).next(heap);
    for (; is_pair(rows); rows = heap.tail(rows)) define_operator(heap, heap.head(rows));
  }

  void define_operator(const Heap& heap, Cell row) {
    std::vector<Cell> fields;
    for (; is_pair(row); row = heap.tail(row)) fields.push_back(heap.head(row));
    if (fields.size() != 3 || !is_atom(fields[1]) || !is_atom(fields[2])) return;
    if (const auto type = operator_type_named(heap.atom_text(fields[1]))) {
      operators_.define(fields[2], static_cast<int>(small_int_value(fields[0])), *type);
    }
  }

  void print_solution_event(const Reply& event) {
    DecodedSolution decoded(event, symbols_, account_);
    printer_.print_solution(decoded.get_heap(), operators_, decoded.get_solution());
  }

  // Sends `request`, and then `next` requests while the query is suspended before its first
  // solution.
  QueryOutcome request_one_solution(std::string request, Deadline deadline,
                                    const OnSolution& on_solution) {
    bool is_found = false;
    const auto record_solution = [&](const Reply& event) {
      is_found = true;
      on_solution(event);
    };
    QueryOutcome outcome = execute_request(std::move(request), deadline, record_solution);
    while (outcome.kind == QueryOutcome::Kind::More && !is_found) {
      outcome = execute_request(R"({"op":"next","limit":1)", deadline, record_solution);
    }
    return outcome;
  }

  QueryOutcome execute_request(std::string request, Deadline deadline) {
    return execute_request(std::move(request), deadline,
                           [this](const Reply& event) { print_solution_event(event); });
  }

  // `request` is a JSON object without its closing brace.
  QueryOutcome execute_request(std::string request, Deadline deadline,
                               const OnSolution& on_solution) {
    if (interrupted_) return {QueryOutcome::Kind::Cancelled};
    if (deadline) {
      const auto remaining = std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now());
      // Checked here because pages that each finish within the minimum `timeout_ms` never time out
      // on the server.
      if (remaining.count() <= 0) return report_timeout();
      append_integer(request += R"(,"timeout_ms":)", remaining.count());
    }
    return handle_end_event(session_.execute_request(std::move(request), [&](const Reply& event) {
      if (event.event == "solution") on_solution(event);
      if (event.event == "output") printer_.print_output(event.output);
    }));
  }

  QueryOutcome handle_end_event(const Reply& end_event) {
    for (const std::string& warning : end_event.warnings) printer_.print_warning(warning);
    if (!end_event.error.json.empty()) return handle_error(printer_, end_event.error);
    if (end_event.halted) return {QueryOutcome::Kind::Halted};
    return {end_event.status == "more" ? QueryOutcome::Kind::More : QueryOutcome::Kind::Done};
  }

  QueryOutcome report_timeout() {
    close();
    return handle_error(printer_, make_error_info(halt_for(Limit::Time), nullptr));
  }

  const ProgramOptions& options_;
  Printer& printer_;
  StandardInput* input_;
  MemoryAccount account_{MemoryAccount::kUnlimited, nullptr};
  Symbols symbols_{account_};
  Operators operators_;
  ResumableSession session_;
  const std::atomic<bool>& interrupted_;
};

}  // namespace

void append_source_bundle(std::string& out, const SourceBundle& bundle,
                          const ProgramOptions& options) {
  append_string(out += R"("theory":)", bundle.theory);
  out += R"(,"files":{)";
  protocol::append_joined(out, bundle.files, [&](const auto& file) {
    append_string(out, file.first);
    append_string(out += ':', file.second);
  });
  out += '}';
  append_memory_limit(out, options);
}

std::unique_ptr<SessionBackend> create_remote_backend(const ProgramOptions& options,
                                                      Printer& printer, StandardInput& input,
                                                      InputMode input_mode) {
  try {
    return std::make_unique<RemoteBackend>(options, printer,
                                           input_mode == InputMode::AllLines ? &input : nullptr);
  } catch (const SessionRejectedError& rejection) {
    printer.print_error(rejection.error);
    throw std::runtime_error("the server rejected the session");
  }
}

}  // namespace resolvent::cli
