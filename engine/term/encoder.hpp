// Encodes cells and records as compact bytes that contain no address. See Decoder.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "engine/term/byte_stream.hpp"
#include "engine/term/chunk_sink.hpp"
#include "engine/term/record.hpp"

namespace resolvent {

// Not thread-safe.
class Encoder : public ByteWriter {
 public:
  // An atom whose id is below `predefined_count` is written as that id; any other is written as
  // text at its first use. `symbols` and `chunk_sink` (which may be null) must outlive the encoder.
  explicit Encoder(const Symbols& symbols, std::uint32_t predefined_count = 0,
                   PartSink* chunk_sink = nullptr)
      : symbols_(symbols), predefined_count_(predefined_count), chunk_sink_(chunk_sink) {}

  const Symbols& get_symbols() const { return symbols_; }
  bool has_chunk_sink() const { return chunk_sink_ != nullptr; }

  // Any cell except a box header or a handle. An offset is written relative to `position`.
  void write_cell(Cell cell, std::size_t position = 0);
  // Cells whose offsets are relative to the first of them. Does not write their count.
  void write_cells(RecordView cells);
  void write_record(RecordView record) {
    write_varint(record.size());
    write_cells(record);
  }

  // Calls `write_content`. If there is a chunk sink and the content is large, stores it there and
  // returns its hash.
  std::optional<ChunkHash> write_chunk(const std::function<void(Encoder&)>& write_content);
  // Replaces a call of write_chunk that returned `hash`. False if the sink lacks that chunk.
  bool reuse_chunk(const ChunkHash& hash);

  void transfer_atom(Cell atom) { write_cell(atom); }
  void transfer_functor(Cell functor) { write_cell(functor); }
  void transfer_constant(Cell constant) { write_cell(constant); }

 private:
  void write_extended_tag(ExtendedTag tag, std::uint64_t payload);
  void write_symbol(Cell symbol, int shift, std::uint64_t low_bits);
  void write_box(const Cell* header);
  void write_chunk_reference(const ChunkHash& hash);

  const Symbols& symbols_;
  std::uint32_t predefined_count_;
  PartSink* chunk_sink_;
  // Maps the id of each atom written as text to its index among those atoms.
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> inline_indexes_;
};

}  // namespace resolvent
