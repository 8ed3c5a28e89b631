// The codec of a query's tables, complete or not, which are part of its image.
#pragma once

#include "engine/library/tabling/tables.hpp"
#include "engine/machine/code_reference_codec.hpp"

namespace resolvent {

class TableSpaceCodec {
 public:
  static void write(ImageWriter& out, Tables& tables, Heap& heap);
  // `tables` is new. `heap` is the query's, and has been restored.
  static void read(ImageReader& in, Tables& tables, Heap& heap);

 private:
  static void transfer_table_state(auto& codec, auto& table);
  static void transfer_tracker(auto& codec, auto& tracker);
  static void transfer_schedule(auto& codec, auto& tables);

  static void write_answers(Encoder& out, const AnswerSet& answers);
  static void read_answers(Decoder& in, AnswerSet& answers);
  static void write_consumers(ImageWriter& out, const Tables& tables);
  static void read_consumers(ImageReader& in, Tables& tables, Heap& heap);
  static void restart_observers(const ImageReader& in, DependencyTracker& tracker, Heap& heap);
  static void validate_ids(const Tables& tables);
};

}  // namespace resolvent
