// Generators, consumers and completion.
#include "engine/library/tabling/tables.hpp"

namespace resolvent {

void Tables::set_root(Heap& heap) const {
  const auto count = static_cast<std::int64_t>(generators_.size());
  heap.set_root(Root::Tabling, count == 0 ? kNil : small_int(count));
}

void Tables::begin(Id table, Heap& heap) {
  const Id position = stack_.size();
  stack_.reserve(position + 1);
  components_.reserve(components_.size() + 1);
  generators_.push_back({position, static_cast<Id>(consumers_.size())});
  components_.push_back({DependencyTracker::kCode, {}, position});
  stack_.push_back(table);
  Table& entry = tables_[table];
  entry.status = Status::Incomplete;
  entry.position = position;
  entry.start_time = tracker_.advance_clock();
  set_root(heap);
}

void Tables::end(Heap& heap, const Layer& layer) {
  if (is_leader()) {
    const Generator leader = generators_.back();
    const std::span members = std::span(stack_).subspan(leader.position);
    std::size_t cell_count = 0;
    for (const Id id : members) {
      heap.spend(1);
      answers(id).flush(heap);
      cell_count += sizeof(Table) / kCellBytes + answers(id).get_close_cost();
    }
    using enum DependencyTracker::Phase;
    tracker_.poll_changes(heap, layer, leader.position == 0 ? EndingOutermost : Filling);
    afford_cells(heap, cell_count);
    // Any member may have used answers of any other, so all get the leader's start time.
    const DependencyTracker::LogicalTime start_time = tables_[members[0]].start_time;
    const ReadSet all_reads = pop_component(leader);
    const ReadSet unstable_reads = tracker_.get_changes_since(start_time, all_reads);
    const ReadSet reads = all_reads & ~(unstable_reads & DependencyTracker::kAnyStateChange);
    for (const Id id : members) {
      Table& table = tables_[id];
      table.status = Status::Complete;
      table.idle = {};
      table.start_time = start_time;
      table.reads = reads;
      table.unstable_reads = unstable_reads;
      table.answers.close();
    }
    stack_.truncate(leader.position);
  }
  generators_.pop_back();
  set_root(heap);
}

ReadSet Tables::pop_component(const Generator& leader) {
  const ReadSet reads = components_.pop_back().reads;
  if (!components_.empty()) components_.back().reads |= reads;
  if (leader.first_consumer < consumers_.size()) {
    consumer_cells_.truncate(consumers_[leader.first_consumer].cells);
    consumer_frames_.truncate(consumers_[leader.first_consumer].frames);
    consumers_.truncate(leader.first_consumer);
  }
  return reads;
}

void Tables::abandon_from(std::size_t generator) {
  const Generator oldest = generators_[generator];
  generators_.truncate(generator);
  merge_down_to(oldest.position);
  if (components_.back().position == oldest.position) pop_component(oldest);
  // The remaining consumers wait on older tables, whose queues still link through them.
  for (Consumer& consumer : std::span(consumers_).subspan(oldest.first_consumer)) {
    consumer.table = kNone;
  }
  while (stack_.size() > oldest.position) {
    Table& table = tables_[stack_.pop_back()];
    table.status = Status::Empty;
    table.idle = {};
    table.answers.drop_answers();
  }
}

void Tables::append_queue(Queue& queue, Queue& appended) {
  if (appended.first == kNone) return;
  (queue.first == kNone ? queue.first : consumers_[queue.last].next) = appended.first;
  queue.last = std::exchange(appended, {}).last;
}

void Tables::enqueue(Queue& queue, Id consumer) {
  consumers_[consumer].next = kNone;
  Queue singleton{consumer, consumer};
  append_queue(queue, singleton);
}

void Tables::merge_down_to(Id position) {
  while (components_.back().position > position) {
    Component merged = components_.pop_back();
    components_.back().reads |= merged.reads;
    append_queue(components_.back().ready, merged.ready);
  }
}

Obstacle Tables::suspend(Id table, Cell variables, Heap& heap, Stacks& stacks) {
  const Consumer consumer{consumer_cells_.size(), consumer_frames_.size(), table,
                          answers(table).begin(), kNone};
  if (consumers_.size() == kNone) throw LimitReached{Limit::Memory};
  consumers_.reserve(consumers_.size() + 1);
  // Merge even if the capture fails, because the caller has observed that the table is incomplete.
  merge_down_to(tables_[table].position);
  std::array roots{variables, kNil};
  try {
    const Obstacle capture_error =
        capture_frames(heap, stacks, functor("$table_fill"_atom, 4), consumer_frames_, roots[1]);
    if (capture_error != Obstacle::None) return capture_error;
    append_record(heap, roots, consumer_cells_, Attributes::Keep);
  } catch (...) {
    consumer_frames_.truncate(consumer.frames);
    throw;
  }
  consumers_.push_back(consumer);
  enqueue(answers(table).empty() ? tables_[table].idle : components_.back().ready,
          consumers_.size() - 1);
  return Obstacle::None;
}

// FIFO order: otherwise a mode-directed table would improve one answer many times before the other
// consumers ran.
Tables::Id Tables::next_consumer() {
  Queue& ready = components_.back().ready;
  while (is_leader() && ready.first != kNone) {
    const Id consumer = std::exchange(ready.first, consumers_[ready.first].next);
    if (consumers_[consumer].table != kNone) return consumer;
  }
  return kNone;
}

std::pair<Cell, Cell> Tables::load_consumer(Id consumer, Heap& heap) const {
  const std::size_t start = consumers_[consumer].cells;
  const std::size_t end =
      consumer + 1 < consumers_.size() ? consumers_[consumer + 1].cells : consumer_cells_.size();
  const std::size_t roots =
      load_record(heap, RecordView(consumer_cells_).subspan(start, end - start));
  return {heap[roots], heap[roots + 1]};
}

std::span<const SavedFrame> Tables::get_consumer_frames(Id consumer) const {
  const std::size_t start = consumers_[consumer].frames;
  const std::size_t end =
      consumer + 1 < consumers_.size() ? consumers_[consumer + 1].frames : consumer_frames_.size();
  return std::span(consumer_frames_).subspan(start, end - start);
}

std::optional<RecordView> Tables::next_answer(Id consumer, Heap& heap) {
  AnswerSet::Position& position = consumers_[consumer].position;
  Table& table = tables_[consumers_[consumer].table];
  position = table.answers.skip_to_answer(position);
  if (position == table.answers.end()) table.answers.flush(heap);
  if (position != table.answers.end()) return table.answers.consume(position);
  enqueue(table.idle, consumer);
  return std::nullopt;
}

}  // namespace resolvent
