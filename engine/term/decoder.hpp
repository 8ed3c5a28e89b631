// Decodes and validates the output of an Encoder.
#pragma once

#include <boost/container/small_vector.hpp>
#include <vector>

#include "engine/term/byte_stream.hpp"
#include "engine/term/chunk_sink.hpp"
#include "engine/term/record.hpp"

namespace resolvent {

// Decoded cells, for validating offsets that point into them. Valid until the cells move.
class DecodedRange {
 public:
  // Whether the cell at `index` is a term, as opposed to a functor or a word of a box.
  bool is_term_at(std::size_t index) const {
    return is_cell_at(index) && !is_box_header(cells_[index]) &&
           !has_kind(cells_[index], SymbolKind::Functor);
  }
  // Whether `cell` has no offset, or one whose target matches its tag.
  bool is_valid_cell(Cell cell) const;

 private:
  friend class Decoder;

  bool is_cell_at(std::size_t index) const {
    return index < cells_.size() && (is_box_payload_.empty() || !is_box_payload_[index]);
  }

  RecordView cells_;
  // Empty if there is no box.
  boost::container::small_vector<bool, 64> is_box_payload_;
  bool has_offsets_ = false;
};

// Not thread-safe. Every method can throw BadSnapshot; those that allocate can throw LimitReached.
class Decoder : public ByteReader {
 public:
  // `predefined_count` is the value given to the Encoder. `bytes`, `symbols` and `chunk_source`
  // (which may be null) must outlive the decoder.
  Decoder(std::string_view bytes, Symbols& symbols, std::uint32_t predefined_count = 0,
          const PartSource* chunk_source = nullptr)
      : ByteReader(bytes),
        symbols_(symbols),
        predefined_count_(predefined_count),
        chunk_source_(chunk_source) {}

  Symbols& get_symbols() const { return symbols_; }

  // Does not validate an offset: see DecodedRange::is_valid_cell.
  Cell read_cell(std::size_t position = 0) { return decode_cell(read_varint(), position); }
  // A cell without an offset, or kNoCell.
  Cell read_constant();
  Cell read_atom();
  Cell read_functor();
  // These two append `size` cells that Encoder::write_cells wrote. A heap's variables may be bound.
  DecodedRange read_heap(Buffer<Cell>& out, std::size_t size);
  void read_record_cells(Buffer<Cell>& out, std::size_t size, std::size_t root_count);
  // These two read a record that has one root. The first appends it to `out`.
  void read_record(Buffer<Cell>& out) { read_record_cells(out, read_count(), 1); }
  Record read_record(MemoryAccount& account);

  // Calls `read_content` on what Encoder::write_chunk wrote. Returns an external chunk's hash.
  std::optional<ChunkHash> read_chunk(const std::function<void(Decoder&)>& read_content);

  void transfer_atom(Cell& atom) { atom = read_atom(); }
  void transfer_functor(Cell& functor) { functor = read_functor(); }
  void transfer_constant(Cell& constant) { constant = read_constant(); }

 private:
  Cell decode_cell(std::uint64_t head, std::size_t position);
  Cell decode_extended_cell(std::uint64_t payload);
  Cell decode_symbol(std::uint64_t code);
  // Returns the box's size in cells.
  std::size_t read_box(std::uint64_t payload, std::span<Cell> destination);
  // Does not validate offsets.
  DecodedRange read_cells(Buffer<Cell>& out, std::size_t size);

  Symbols& symbols_;
  std::uint32_t predefined_count_;
  const PartSource* chunk_source_;
  std::vector<Cell> inline_atoms_;
};

}  // namespace resolvent
