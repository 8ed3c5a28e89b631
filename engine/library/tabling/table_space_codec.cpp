// Hash indexes depend on atom ids, so they are not saved; reading rebuilds them.
#include "engine/library/tabling/table_space_codec.hpp"

namespace resolvent {
namespace {

using Id = Tables::Id;

// Adds one, so that kNone takes one byte.
void transfer_id(Encoder& out, Id id) { out.write_varint(static_cast<Id>(id + 1)); }
void transfer_id(Decoder& in, Id& id) { id = static_cast<Id>(in.read_varint(Tables::kNone)) - 1; }
void transfer_ids(auto& codec, auto&... ids) { (transfer_id(codec, ids), ...); }

void transfer_id_list(auto& codec, auto& ids) {
  codec.transfer_list(ids, [&](auto& id) { transfer_id(codec, id); });
}

// Rotates the set, since its two highest bits are the most frequent.
void transfer_read_set(Encoder& out, ReadSet reads) { out.write_varint(std::rotl(reads, 2)); }
void transfer_read_set(Decoder& in, ReadSet& reads) { reads = std::rotr(in.read_varint(), 2); }

}  // namespace

// Every member of Tables::Table except `answers`.
void TableSpaceCodec::transfer_table_state(auto& codec, auto& table) {
  codec.transfer_varint(table.start_time);
  transfer_read_set(codec, table.reads);
  transfer_read_set(codec, table.unstable_reads);
  transfer_ids(codec, table.idle.first, table.idle.last, table.position);
  codec.transfer_enum(table.status, Tables::Status::Complete);
}

void TableSpaceCodec::transfer_tracker(auto& codec, auto& tracker) {
  codec.transfer_list(tracker.dependencies_, [&](auto& dependency) {
    codec.transfer_functor(dependency.functor);
    transfer_read_set(codec, dependency.bit);
  });
  for (auto& time : tracker.changed_at_) codec.transfer_varint(time);
  codec.transfer_varints(tracker.last_change_, tracker.now_, tracker.changes_, tracker.revision_);
}

void TableSpaceCodec::transfer_schedule(auto& codec, auto& tables) {
  transfer_id_list(codec, tables.free_);
  transfer_id_list(codec, tables.retired_);
  codec.transfer_varint(tables.retired_cells_);
  transfer_id_list(codec, tables.stack_);
  codec.transfer_list(tables.generators_, [&](auto& generator) {
    transfer_ids(codec, generator.position, generator.first_consumer);
  });
  codec.transfer_list(tables.components_, [&](auto& component) {
    transfer_read_set(codec, component.reads);
    transfer_ids(codec, component.ready.first, component.ready.last, component.position);
  });
}

void TableSpaceCodec::write_answers(Encoder& out, const AnswerSet& answers) {
  out.write_varint(answers.end());
  for (AnswerSet::Position position = 0; position != answers.end();
       position = answers.get_next_position(position)) {
    out.write_varint(small_int_value(answers.cells_[position]));
    out.write_cells(answers.get_record(position));
  }
  out.write_varint(answers.consumed_end_);
}

void TableSpaceCodec::read_answers(Decoder& in, AnswerSet& answers) {
  const std::size_t size = in.read_count();
  answers.reserve(size);
  while (answers.cells_.size() < size) {
    const std::uint64_t header = in.read_varint(kMaxSmallInt);
    answers.cells_.push_back(small_int(static_cast<std::int64_t>(header)));
    in.read_record_cells(answers.cells_, header >> AnswerSet::kKindBits, 0);
  }
  answers.consumed_end_ = in.read_varint(Tables::kNone);
}

void TableSpaceCodec::restart_observers(const ImageReader& in, DependencyTracker& tracker,
                                        Heap& heap) {
  std::ranges::sort(tracker.dependencies_, {}, &DependencyTracker::Dependency::functor);
  for (const DependencyTracker::Dependency& dependency : tracker.dependencies_) {
    if (!is_state_dependency(dependency.functor)) continue;
    validate(is_valid_state_dependency(dependency.functor), "a table depends on an unknown store");
    tracker.start_observing(dependency, heap, in.get_layer());
    // The state that was observed is not in the image, so it cannot be compared.
    if (in.has_session_changed()) tracker.mark_changed(dependency.bit);
  }
}

void TableSpaceCodec::write_consumers(ImageWriter& out, const Tables& tables) {
  Id index = 0;
  out.write_list(tables.consumers_, [&](const Tables::Consumer& consumer) {
    transfer_ids(out, consumer.table, consumer.position, consumer.next);
    out.write_list(tables.get_consumer_frames(index++), [&](const SavedFrame& frame) {
      out.write_site(*frame.site);
      if (out.write_bool(frame.handler != nullptr)) out.write_site(*frame.handler);
    });
    const std::size_t end = index < tables.consumers_.size() ? tables.consumers_[index].cells
                                                             : tables.consumer_cells_.size();
    out.write_record(
        RecordView(tables.consumer_cells_).subspan(consumer.cells, end - consumer.cells));
  });
}

void TableSpaceCodec::read_consumers(ImageReader& in, Tables& tables, Heap& heap) {
  in.transfer_list(tables.consumers_, [&](Tables::Consumer& consumer) {
    consumer.cells = tables.consumer_cells_.size();
    consumer.frames = tables.consumer_frames_.size();
    transfer_ids(in, consumer.table, consumer.position, consumer.next);
    in.read_list([&] {
      tables.consumer_frames_.push_back(
          {&in.read_site(heap), in.read_bool() ? &in.read_site(heap) : nullptr});
    });
    in.read_record_cells(tables.consumer_cells_, in.read_count(), 2);
  });
}

void Tables::save(ImageWriter& out, Heap& heap) { TableSpaceCodec::write(out, *this, heap); }

void Tables::restore(ImageReader& in, Heap& heap) { TableSpaceCodec::read(in, *this, heap); }

void TableSpaceCodec::write(ImageWriter& out, Tables& tables, Heap& heap) {
  tables.poll_changes(heap, out.get_layer());
  const Bitmap is_indexed = tables.get_indexed_tables(heap);
  for (const Id id : tables.stack_) tables.answers(id).flush(heap);
  Id index = 0;
  out.write_list(tables.tables_, [&](const Tables::Table& table) {
    write_answers(out, table.answers);
    transfer_table_state(out, table);
    out.write_bool(is_indexed.test(index++));
  });
  transfer_tracker(out, tables.tracker_);
  transfer_schedule(out, tables);
  write_consumers(out, tables);
}

void TableSpaceCodec::read(ImageReader& in, Tables& tables, Heap& heap) {
  in.read_list([&] {
    AnswerSet answers(heap.account());
    read_answers(in, answers);
    tables.reservation_.add(sizeof(Tables::Table));
    Tables::Table& table = tables.tables_.emplace_back(Tables::Table{std::move(answers)});
    transfer_table_state(in, table);
    if (!in.read_bool()) return;
    validate(table.answers.end() != 0, "an indexed table has no call");
    tables.index_.add(heap, hash_record(table.answers.call()), tables.tables_.size() - 1);
  });
  transfer_tracker(in, tables.tracker_);
  restart_observers(in, tables.tracker_, heap);
  transfer_schedule(in, tables);
  read_consumers(in, tables, heap);
  validate_ids(tables);
}

void TableSpaceCodec::validate_ids(const Tables& tables) {
  const auto validate_id = [](bool is_valid) {
    validate(is_valid, "table or consumer id out of range");
  };
  const auto validate_consumer = [&](Id id) {
    validate_id(id == Tables::kNone || id < tables.consumers_.size());
  };
  const auto validate_queue = [&](const Tables::Queue& queue) {
    validate_consumer(queue.first);
    validate_id(queue.first == Tables::kNone || queue.last < tables.consumers_.size());
  };
  for (const Buffer<Id>* ids : {&tables.free_, &tables.retired_, &tables.stack_}) {
    for (const Id id : *ids) validate_id(id < tables.tables_.size());
  }
  for (const Tables::Table& table : tables.tables_) validate_queue(table.idle);
  for (const Tables::Generator& generator : tables.generators_) {
    validate_id(generator.position < tables.stack_.size() && !tables.components_.empty() &&
                generator.first_consumer <= tables.consumers_.size());
  }
  for (const Tables::Component& component : tables.components_) {
    validate_id(component.position < tables.stack_.size());
    validate_queue(component.ready);
  }
  for (const Tables::Consumer& consumer : tables.consumers_) {
    validate_id(consumer.table == Tables::kNone ||
                (consumer.table < tables.tables_.size() &&
                 consumer.position <= tables.tables_[consumer.table].answers.end()));
    validate_consumer(consumer.next);
  }
}

}  // namespace resolvent
