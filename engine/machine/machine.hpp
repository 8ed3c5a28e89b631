// The register machine that runs one query, or one branch of it.
#pragma once

#include <exception>
#include <vector>

#include "engine/database/clause_cursor.hpp"
#include "engine/machine/findall_stack.hpp"
#include "engine/machine/native_tier.hpp"
#include "engine/machine/primitive.hpp"
#include "engine/machine/stacks.hpp"

namespace resolvent {

// Why run() returned.
enum class Stop : std::uint8_t {
  Solution,   // the goal is proved; run() looks for the next proof
  Exhausted,  // no solutions remain
  Paused,     // the time slice has ended
  Waiting,    // a primitive's request is in term(); call reply() and run() to resume
  Exception,  // term() is the uncaught ball
  Halted,     // term() is the status given to halt
  Limit,      // see limit()
  Joining,  // a branch is blocked until it is leftmost and has reclaimed the choice points it needs
};

// One frame of a logic stack trace.
struct TraceFrame {
  Cell functor;
  // The source text's name, or []. `clause` is 1-based. `clause` and `line` are 0 if unknown.
  Cell source;
  std::uint32_t clause;
  std::uint32_t line;
};

// One thread at a time may use a machine. machine.cpp starts and stops it, and handles safepoints.
// interpreter.cpp runs bytecode; long or rare operations are in calls.cpp and exceptions.cpp, in
// methods that return the next site.
class Machine {
 public:
  // The symbols and the account are those of the host's layer.
  Machine(Host& host, Symbols& symbols, MemoryAccount& account);

  // The machine's owner uses Root::Query to keep the goal's variables.
  Heap& heap() { return heap_; }
  // Prepares to prove `goal`, a term on the heap. It may be called again after a goal has ended.
  void start(Cell goal, Scope scope = Scope::User);
  // Does not throw. Invalidates the cells held outside the heap's roots.
  Stop run(const Slice& slice);
  // After Stop::Solution: whether any alternative is open.
  bool has_alternatives() const { return stacks_.choice > Stacks::kLastChoice; }
  Cell term() const { return term_; }
  Limit limit() const { return limit_; }
  void reply(Cell term) { term_ = term; }
  // After Exception or Limit: the user's predicates that were running, innermost first.
  const std::vector<TraceFrame>& trace() const { return trace_; }
  std::uint64_t inferences() const { return inferences_at_empty_ - fuel_; }

  // Discards all alternatives. Returns true if cleanup handlers remain; run() then runs them and
  // returns Stop::Exhausted.
  bool abandon();
  // Stops backtracking from reclaiming the terms built so far.
  void keep_heap();
  // Releases the memory that a stopped machine does not need.
  void shrink();
  // Collects garbage at every call: for tests.
  void set_stress(bool stress) { is_stress_mode_ = stress; }
  // Visits every cell that may name an atom, and the address of every clause table and Code in use.
  // Call it on a stopped machine, or from Host::collect_unused.
  void for_each_reference(const std::function<void(Cell)>& visit_symbol,
                          const std::function<void(const void*)>& visit_address);

  // An uncaught error still stops the machine, but the next run() backtracks from the error.
  void survive_errors() { survives_errors_ = true; }

  // The state of a stopped machine.
  Stop last_stop() const { return stop_; }
  const Site& site() const { return *site_; }
  const Stacks& stacks() const { return stacks_; }
  std::span<const Cell> saved_registers() const { return saved_registers_; }
  // If `traced`, goals that are called by name go to the tracing driver. The heap must have a
  // Tracer.
  void set_traced(bool traced) { is_traced_ = traced; }

  // The remaining methods are for the control built-ins.

  Bags& bags() { return bags_; }
  std::size_t newest_choice() const { return stacks_.choice; }
  // The ball of the exception that has unwound to this catch/3 or cleanup handler, or kNoCell.
  Cell take_ball();
  // Marks the newest choice point as belonging to a cleanup handler, which a cut must run.
  void arm_cleanup() { cleanup_top_ = stacks_.choice; }
  // Root::Alarms lists alarm(Kind, Due, Ball): Ball is thrown at the first call after the inference
  // count, or the run time in microseconds, exceeds Due.
  std::int64_t alarm_clock(Cell kind) const;
  // Forces a safepoint at the next call, which checks the alarms and the time slice.
  void ask_attention() { HeapInternals::attention(heap_) = 0; }
  // Updates the machine's cached session state after a side effect.
  void sync_with_session();
  // Records that the tables being evaluated depend on the clauses of `functor`. kNoCell means the
  // set of defined predicates; `functor` may also be a key from
  // library/tabling/state_dependency.hpp.
  void note_read(Cell functor) {
    if (heap_[static_cast<std::size_t>(Root::Tabling)] != kNil) [[unlikely]] {
      host_.note_read(functor, heap_);
    }
  }
  // For engine/machine/continuation.hpp.
  Stacks& stacks() { return stacks_; }

 private:
  friend struct MachineCodec;
  friend struct MachineLayout;
  friend struct NativeCalls;
  friend struct StackSplitter;

  // State that exists only during run(), on the calling thread's stack.
  struct Workspace {
    struct Name {
      Cell functor;
      const Site* entry;
    };
    static constexpr int kCallCacheBits = 6;
    static std::size_t get_cache_slot(Cell functor) {
      return mix(bits(functor)) >> (64 - kCallCacheBits);
    }

    // A direct-mapped cache of the session's predicate entries, by functor.
    std::array<Name, std::size_t{1} << kCallCacheBits> names;
    std::array<Cell, kRegisters> registers;
    // The arguments of a primitive or function that compiled code calls.
    std::array<Cell, kMaxPredicateArity> arguments;
  };

  // Alternates between the interpreter and machine code until the machine stops.
  void execute(const Site* site);
  // Runs until the machine stops or reaches machine code, or for one instruction if
  // `one_instruction`.
  Location interpret(Location from, bool one_instruction);
  // Counts a visit to a site that has no machine code. Returns false if the machine must pause
  // instead.
  bool record_site_visit(const Site& site);
  void record_wide_operand(const Site& site);
  // The slow path of the safepoint check at each call, return and retry. Returns the next site; if
  // that is `site`, the caller skips the check.
  const Site* handle_safepoint(const Site* site);
  // Makes handle_safepoint() run after at most `calls` more calls.
  void limit_fuel(std::int64_t calls) {
    if (calls < fuel_) inferences_at_empty_ -= std::exchange(fuel_, calls) - calls;
  }
  void ensure_heap_capacity(const Site& site);
  const Site* check_alarms();
  const Site* stop(Stop reason, const Site* site);
  void save_registers();

  const Site* built_in(Cell functor) const {
    return &host_.layer().find(functor, Scope::Internal)->entry();
  }
  // The arguments are in the registers.
  const Site* find_cached_entry(Cell functor) {
    const Workspace::Name& cached = workspace_->names[Workspace::get_cache_slot(functor)];
    return cached.functor == functor ? cached.entry : look_up_uncached(functor);
  }
  const Site* look_up(Cell functor, Scope scope);
  // Calls the built-in predicate `handler` on the goal whose arguments are in the registers.
  const Site* call_handler(Cell functor, Cell handler);
  const Site* start_clauses(Cell goal);
  const Site* meta_call(std::size_t arity);
  const Site* run_body(Cell goal, Cell barrier);
  ClauseCursor open_table(const Predicate& predicate);
  std::span<Cell, ClauseCursor::kCells> get_cursor_registers(const Predicate& predicate) {
    return std::span<Cell, ClauseCursor::kCells>(registers_ + predicate.arity(),
                                                 ClauseCursor::kCells);
  }
  const Site* next_clause(const Predicate& predicate, ClauseCursor cursor);
  // As ClauseRef::resolve on the registers, with the body's literal constants marked.
  Cell resolve_with_marks(const Predicate& predicate, ClauseRef clause);
  const Site* retry_from(const Predicate& predicate, const ClauseCursor& cursor);
  const Site* rerun_clause(const Site& site);
  const Site* enter_primitive(const Site& entry);
  const Site* run_lazy(const PrimitiveSite& site, bool first_call);
  // Returns kSucceededSite, kFailSite, or another site to continue at.
  const Site* call_primitive(const Primitive& primitive, Cell* args, std::size_t arity);
  // Calls the built-in predicate `name`/1 on `argument`, and then resumes at `site`.
  const Site* interrupt(const Site& site, Cell name, Cell argument);
  const Site* resume();
  const Site* cut_slow_path(const Site& site, std::size_t choice);

  // These are in slow_paths.cpp. calculate() returns kNoCell if it has raised an error.
  Cell evaluate_term(Cell expression);
  Cell calculate(const Function& function, std::span<Cell> operands, const Site*& handler);
  bool compare_values(Cell left, Cell right, OrderSet orders);
  Cell order_terms(Cell left, Cell right);
  // Returns null unless woken goals must decide the result.
  const Site* test_unifiable(const Site& site, Cell left, Cell right, bool keep, Cell& result);

  void set_newest_choice(std::size_t choice) {
    stacks_.choice = choice;
    stacks_.frame_top = stacks_.choice_at(choice).frame_top;
    HeapInternals::boundary(heap_) = stacks_.choice_at(choice).heap_top;
  }
  void push_choice(const Site& alternative, std::size_t heap_top, std::size_t trail_top) {
    stacks_.push_choice(&alternative, registers_, heap_top, trail_top);
    HeapInternals::boundary(heap_) = heap_top;
  }
  // Ends a Mark that began at `trail_top`, and keeps its bindings.
  void commit(std::size_t trail_top) {
    const std::size_t boundary = stacks_.choice_at(stacks_.choice).heap_top;
    HeapInternals::boundary(heap_) = boundary;
    Buffer<Cell>& trail = HeapInternals::trail(heap_);
    while (trail.size() > trail_top && is_var(trail.back()) && index_of(trail.back()) >= boundary) {
      trail.pop_back();
    }
  }

  // Sets the error context from `culprit_`. A ball that '$throw'/1 rethrows keeps its trace.
  const Site* raise(Cell ball);
  void unwind_to(std::size_t choice);
  const Site* join(const Site& site, std::size_t reach);
  const Site* end_branch();

  // These are in frames.cpp.
  const Site* run_rule(const Predicate& predicate, ClauseRef clause, Cell body, Cell barrier);
  // A call of a predicate that is declared det.
  const Site* enter_det(const Predicate& predicate);
  void record_trace();
  bool is_tracing();
  const Site* look_up_uncached(Cell name);
  const Site* trace_goal(Cell goal);
  void trace_exception();

  Stacks stacks_;
  Heap heap_;
  // Calls left before the clock is read.
  std::int64_t fuel_ = 0;
  // Saved by the active Mark instruction.
  std::size_t mark_heap_top_ = 0;
  std::size_t mark_trail_top_ = 0;
  // No choice point above this belongs to a cleanup handler or to another branch.
  std::size_t cleanup_top_ = 0;
  Cell* registers_ = nullptr;
  Workspace* workspace_ = nullptr;
  // The current site, or null if unknown; and the primitive to name in an error's context.
  const Site* site_ = &kExhaustedSite;
  Cell culprit_ = kNoCell;

  Host& host_;
  NativeTier* tier_;
  // An exception from a call made by machine code, which cannot unwind through that code.
  std::exception_ptr pending_exception_;
  std::uint64_t revision_ = 0;
  std::uint64_t inferences_at_empty_ = 0;
  std::uint64_t pause_inference_count_ = 0;
  // The size of the heap and trail after the last collection, and the size that triggers the next.
  std::size_t live_bytes_ = 0;
  std::size_t collection_threshold_;
  Buffer<Cell> saved_registers_;
  Bags bags_;
  // The ball as a record, while an exception unwinds to a handler.
  Buffer<Cell> ball_;
  std::vector<TraceFrame> trace_;
  Cell term_ = kNoCell;
  Stop stop_ = Stop::Exhausted;
  Limit limit_ = Limit::Time;
  std::size_t join_choice_ = 0;
  bool is_stress_mode_ = false;
  bool survives_errors_ = false;
  bool is_traced_ = false;
  // has_text_constants(host_), as of the start of run().
  bool has_text_constants_ = false;
};

}  // namespace resolvent
