// One segment of a parallel search, with its machine and the solutions that it has found.
#pragma once

#include "engine/machine/machine.hpp"

namespace resolvent {

// A queue of buffered solutions, each a copy of Root::Query.
class Answers {
 public:
  explicit Answers(MemoryAccount& account) : cells_(account) {}

  bool empty() const { return next_ == cells_.size(); }
  std::size_t bytes() const { return (cells_.size() - next_) * kCellBytes; }
  void add(Heap& heap);
  // Moves all of `later` to the end.
  void append_from(Answers& later);
  // Removes the oldest solution, and loads it on `heap`.
  Cell pop(Heap& heap);
  // Each solution is its size, tagged Ref, followed by a record.
  RecordView cells() const { return RecordView(cells_).subspan(next_); }
  void save(Encoder& out) const;
  void restore(Decoder& in);

 private:
  Buffer<Cell> cells_;
  std::size_t next_ = 0;
};

// A speculative branch only reads the query's session. Only the thread that set `state` to Running
// uses `machine`; the search's mutex guards the other fields.
class Branch final : public Host {
 public:
  enum class State : std::uint8_t {
    Ready,
    Running,
    Stopped,      // `stop` is the reason; the branch must become leftmost to continue
    Invalidated,  // speculation failed, so this segment must be searched again
  };

  Branch(Host& query, Symbols& symbols);

  // Runs until `slice` ends, `max_bytes` of solutions are buffered, or the machine stops
  // permanently.
  void run(const Slice& slice, std::size_t max_bytes);

  const Layer& layer() const override { return query_.layer(); }
  const Channels& channels() const override { return query_.channels(); }
  StreamSelection selected_streams() const override { return query_.selected_streams(); }
  const DataStore& durable_data() const override { return query_.durable_data(); }
  const DataStore& get_text_names() const override { return query_.get_text_names(); }
  Clock::duration running_time() const override { return query_.running_time(); }
  QueryExtensions& get_extensions() override { return query_.get_extensions(); }
  void note_read(Cell functor, Heap& heap) override { query_.note_read(functor, heap); }
  void apply(const SideEffect& effect, Heap& heap) override { query_.apply(effect, heap); }
  std::uint64_t random_bits() override;
  void collect_unused() override {}

 private:
  Host& query_;

 public:
  Machine machine;
  // Only the running thread uses `found`; it moves the solutions to `answers`.
  Answers found;
  Answers answers;
  State state = State::Ready;
  Stop stop = Stop::Paused;
  // The choice point below the one that this branch started with.
  std::size_t origin = 0;
  // Whether all earlier branches have finished. It changes only while the branch is not running.
  bool is_leftmost = false;
  // Set when the branch's results are no longer needed.
  std::atomic<bool> is_cancelled{false};
  Clock::time_point last_split_time;
};

}  // namespace resolvent
