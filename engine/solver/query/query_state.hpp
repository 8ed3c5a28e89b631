// The state of a query, which owns a machine and is its host. Used by one thread at a time.
#pragma once

#include "engine/library/loader/load_context.hpp"
#include "engine/machine/machine.hpp"
#include "engine/solver/parallel/parallel_search.hpp"
#include "engine/solver/session/session_state.hpp"

namespace resolvent {

struct ImageRecord;

StackFrame make_stack_frame(const Heap& heap, const TraceFrame& frame);

class Query::State final : public Host {
 public:
  State(std::shared_ptr<Session::State> session, QueryOptions options);
  ~State() override;

  // Call one of these first. They throw Refusal or LimitReached.
  void begin_goal(std::string_view text, const Slice& slice);
  void begin_load(Source source);

  const Layer& layer() const override { return session_->layer(); }
  const Channels& channels() const override { return session_->channels(); }
  StreamSelection selected_streams() const override { return streams_; }
  const DataStore& durable_data() const override { return durable_; }
  const DataStore& get_text_names() const override { return text_names_; }
  Clock::duration running_time() const override;
  QueryExtensions& get_extensions() override { return extensions_; }
  void note_read(Cell functor, Heap& heap) override;
  void apply(const SideEffect& effect, Heap& heap) override;
  std::uint64_t random_bits() override;
  void collect_unused() override { session_->collect_unused(machine_.heap().pace()); }
  void await_input(Heap& heap) const override;

  // Stops the parallel branches, and stores in the session what nb_setarg/3 has changed in global
  // variables. Not while the query runs. If memory is short, the query ends with that limit.
  void synchronize_session();

  // As Machine::for_each_reference, and also visits the query's other references.
  void for_each_reference(const std::function<void(Cell)>& visit_symbol,
                          const std::function<void(const void*)>& visit_address);

 private:
  friend class Query;
  friend class EffectApplier;
  friend struct Snapshots;

  enum class Phase : std::uint8_t { Unstarted, Running, Sleeping, Calling, Ended };

  // The arguments of the '$query' term in Root::Query.
  enum Part : std::uint8_t {
    kShownVariables,
    kResiduals,        // Values-Goals, when the variables have attributes
    kHiddenVariables,  // this and the goal, only until the first run
    kGoal,
  };

  // query_state.cpp: driving the machine.
  Progress run(const Slice& slice);
  // Adds the text names that `effect` stores in the session to the session's own set.
  void propagate_text_names(const SideEffect& effect, Heap& heap);
  Progress advance(const Slice& slice);
  Progress drive(const Slice& slice);
  Progress drive_concurrently(const Slice& slice);
  Progress on_stop(Stop stop, Machine& machine);
  Progress handle_request(Heap& heap, Cell request);
  void send_reply(std::string_view kind, Cell term);
  // Runs the cleanup handlers, and ends any transaction. Nothing runs after it.
  Progress end(Progress progress);
  void run_cleanup_handlers();
  bool survives_errors() const {
    return options_.concurrency && options_.concurrency->continue_on_error;
  }
  void warn(std::string_view message);

  // goal.cpp: goal parsing, solutions and halts.
  bool bind(std::string_view name, Cell value);
  void start_goal();
  // `query` has the form of Root::Query's term.
  void read_solution(Heap& heap, Cell query);
  void read_exception(Machine& machine);
  void read_stack(Machine& machine);

  // stepping.cpp: a traced query's states. A true result means that run() stops at a transition.
  void begin_tracing();
  bool step_before_running();
  bool step_before_stopping(Stop stop);
  void step_to_end(Progress progress);

  // load.cpp: Session::consult. start_load() returns true if the machine has a theory to read.
  bool start_load(Source& source);
  Progress finish_load(const Source& source);
  bool has_load_errors() const {
    const Loading* loading = extensions_.find<Loading>();
    return loading != nullptr && !loading->faults().empty();
  }
  bool has_source_errors() const { return source_ && has_load_errors(); }
  Progress reject_load();

  // query_codec.cpp: its image. restore() leaves a new query in Phase::Ended, and returns the
  // saved phase for the caller to set once nothing more can fail.
  void save(ImageWriter& out);
  Phase restore(ImageReader& in);
  void restore_progress(ImageReader& in, Phase phase);
  void transfer_warnings(auto& codec);
  void transfer_goal_state(auto& codec);

  std::shared_ptr<Session::State> session_;
  Machine machine_;
  QueryOptions options_;
  // Created when a concurrent query has run long enough to justify parallel search.
  std::shared_ptr<Search> search_;
  Phase phase_ = Phase::Unstarted;
  bool has_effects_ = false;
  // Set when synchronize_session() runs out of memory.
  bool has_unstored_globals_ = false;
  // The start time of the current run().
  Clock::time_point started_at_;
  Clock::time_point wake_time_;

  // The goal's variable names. Those that solutions report come first.
  std::vector<std::string> names_;
  // The variables with their cells, sorted by name. Filled by bind(), until the first run.
  std::vector<std::pair<std::string_view, Cell>> bindable_;
  std::optional<Source> source_;
  QueryExtensions extensions_{*this};
  DataStore durable_;
  DataStore text_names_;
  StreamSelection streams_;
  // Null until the query is saved or restored.
  std::unique_ptr<ImageRecord> last_image_;

  Solution solution_;
  Halt halt_;
  Refusal refusal_;
  Call call_;
  std::vector<std::string> warnings_;
  std::size_t warning_count_ = 0;
  // Concatenated records, and the size of each.
  Buffer<Cell> effects_;
  Buffer<std::size_t> effect_sizes_;
};

}  // namespace resolvent
