// The tables of one query, and the scheduling of incomplete tables.
//
// This is SLG resolution with local scheduling. The first call of a variant is its generator, and
// runs the clauses. A call of an incomplete table becomes a consumer: its continuation is saved,
// and is run later once for each answer. Tables that depend on each other form a component. Its
// oldest generator, the leader, resumes the consumers until none is ready, and then completes all
// of its tables.
#pragma once

#include <deque>

#include "engine/library/tabling/answer_set.hpp"
#include "engine/library/tabling/dependency_tracker.hpp"
#include "engine/machine/continuation.hpp"
#include "engine/machine/host.hpp"
#include "engine/term/bitmap.hpp"

namespace resolvent {

// Root::Tabling is the number of running generators, or [] for none. An exception restores an
// earlier value, from which sync_generators() detects the abandoned generators. Used only by the
// query's thread.
class Tables final : public QueryExtension {
 public:
  static constexpr ExtensionSlot kSlot = ExtensionSlot::Tabling;
  using Id = std::uint32_t;
  static constexpr Id kNone = HashIndex::kNone;

  enum class Status : std::uint8_t {
    Empty,          // new, abandoned, or not in use
    Incomplete,     // on the stack
    EarlyComplete,  // on the stack, but already has the only answer of a ground call
    Complete,
  };

  explicit Tables(const Host& host) : Tables(host.layer(), host.durable_data()) {}

  void trace_roots(const std::function<void(Cell)>& symbol,
                   const std::function<void(const void*)>& address) const override;
  void save(ImageWriter& out, Heap& heap) override;
  void restore(ImageReader& in, Heap& heap) override;

  // Abandons the tables whose generator has exited. Must precede any other use while a machine
  // runs.
  void sync_generators(const Heap& heap) {
    const Cell running = heap.root(Root::Tabling);
    const std::size_t count = running == kNil ? 0 : small_int_value(running);
    if (count < generators_.size()) [[unlikely]] {
      abandon_from(count);
    }
  }
  void note_read(Cell functor, Heap& heap, const Layer& layer);

  // Defined in tables.cpp.

  // Returns the table for `call`, a record from append_variant. It is Empty if no up-to-date table
  // exists.
  Id find_or_create_table(RecordView call, Heap& heap, const Layer& layer, const Stacks& stacks);
  // Consider only tables that are started and up to date. The first returns the table for `call`,
  // or kNone; the second returns all of them in id order.
  Id find_current_table(RecordView call, Heap& heap, const Layer& layer);
  Buffer<Id> get_current_tables(Heap& heap, const Layer& layer);
  Status get_status(Id table) const { return tables_[table].status; }
  // The answers of a table that is not Incomplete stay readable, despite any change, while a choice
  // point of the predicate kReader has the table in its last register.
  AnswerSet& answers(Id table) { return tables_[table].answers; }
  static constexpr Cell kReader = functor("$table_answers"_atom, 2);
  // Incomplete tables are completed first, and stay valid until the outermost one completes.
  void abolish_all(Heap& heap, const Stacks& stacks);
  // A scratch buffer for the variables of a record. Each user clears it first.
  Buffer<Cell>& variables() { return variables_; }

  // Defined in schedule.cpp.

  // Starts the generator of an Empty table.
  void begin(Id table, Heap& heap);
  // `table` must be Incomplete and in the newest component.
  void add_answer(Id table, RecordView answer, Heap& heap) {
    // An idle consumer is woken only for an answer that is known to be new.
    if (tables_[table].idle.first == kNone) {
      answers(table).add_deferred(heap, answer);
    } else if (answers(table).add(heap, answer)) {
      wake_consumers(table);
    }
  }
  // Schedules the idle consumers of `table`, which has a new answer.
  void wake_consumers(Id table) {
    if (tables_[table].idle.first != kNone)
      append_queue(components_.back().ready, tables_[table].idle);
  }
  void mark_early_complete(Id table) { tables_[table].status = Status::EarlyComplete; }
  // Ends the newest generator, whose table is complete unless it depends on an older one.
  void end(Heap& heap, const Layer& layer);

  // Saves the continuation of the current primitive as a consumer. Each answer is unified with
  // `variables`.
  Obstacle suspend(Id table, Cell variables, Heap& heap, Stacks& stacks);
  // Returns a ready consumer for the newest generator to resume, or kNone.
  Id next_consumer();
  // Returns a copy of the variables and the slots of `consumer`.
  std::pair<Cell, Cell> load_consumer(Id consumer, Heap& heap) const;
  std::span<const SavedFrame> get_consumer_frames(Id consumer) const;
  // Returns the next unconsumed answer. If there is none, makes `consumer` idle.
  std::optional<RecordView> next_answer(Id consumer, Heap& heap);

 private:
  friend class TableSpaceCodec;

  // `durable_data` is owned by the query, and outlives this object.
  Tables(const Layer& layer, const DataStore& durable_data);

  // A queue of consumers, linked through Consumer::next.
  struct Queue {
    Id first = kNone;
    Id last = kNone;
  };
  struct Table {
    AnswerSet answers;
    DependencyTracker::LogicalTime start_time = 0;
    ReadSet reads = 0;
    // The subset of `reads` that changed while the table was being filled.
    ReadSet unstable_reads = 0;
    // The consumers that have consumed every answer.
    Queue idle;
    // The index in `stack_`.
    Id position = 0;
    Status status = Status::Empty;
  };
  struct Generator {
    Id position;
    // Consumers from this id onward continue the clauses of this generator's table or a newer
    // table.
    Id first_consumer;
  };
  // Contains the tables of `stack_` from `position` up to the next component's `position`.
  struct Component {
    ReadSet reads;
    Queue ready;
    Id position;
  };
  struct Consumer {
    // Start offsets in `consumer_cells_` and `consumer_frames_`. Each range ends at the next
    // consumer's offset.
    std::size_t cells;
    std::size_t frames;
    // kNone once the table whose clauses it continues is abandoned.
    Id table;
    AnswerSet::Position position;
    Id next;
  };

  std::uint32_t* find(RecordView call, std::uint32_t hash, Heap& heap);
  void poll_changes(Heap& heap, const Layer& layer) {
    using enum DependencyTracker::Phase;
    tracker_.poll_changes(heap, layer, stack_.empty() ? Idle : Filling);
  }
  bool is_stale(const Table& table) const;
  bool is_current(const Table& table) const {
    return table.status != Status::Empty && !is_stale(table);
  }
  Bitmap get_indexed_tables(Heap& heap) const;
  Id make_table(RecordView call);
  void retire(Id table);
  void free_retired(Heap& heap, const Stacks& stacks);

  void set_root(Heap& heap) const;
  bool is_leader() const { return components_.back().position == generators_.back().position; }
  void append_queue(Queue& queue, Queue& appended);
  void enqueue(Queue& queue, Id consumer);
  // Merges the components that start above `position` into the component below them.
  void merge_down_to(Id position);
  // Pops the newest component and its consumers, and returns its read set.
  ReadSet pop_component(const Generator& leader);
  void abandon_from(std::size_t generator);

  std::deque<Table> tables_;
  Charge reservation_;
  HashIndex index_;
  Buffer<Id> free_;
  // Tables removed from `index_` that may still have readers, and their total size in cells.
  Buffer<Id> retired_;
  std::size_t retired_cells_ = 0;
  DependencyTracker tracker_;
  Buffer<Cell> variables_;

  // The tables that are not complete, oldest first.
  Buffer<Id> stack_;
  Buffer<Generator> generators_;
  Buffer<Component> components_;
  Buffer<Consumer> consumers_;
  Buffer<Cell> consumer_cells_;
  Buffer<SavedFrame> consumer_frames_;
};

}  // namespace resolvent
