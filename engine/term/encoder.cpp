#include "engine/term/encoder.hpp"

#include <stdexcept>

namespace resolvent {
namespace {

constexpr std::uint64_t encode_head(CellTag tag, std::uint64_t payload) {
  return payload << kCellTagBits | static_cast<std::uint64_t>(tag);
}

constexpr CellTag get_pointer_tag(Tag tag) {
  switch (tag) {
    case Tag::Struct: return CellTag::Compound;
    case Tag::AttVar: return CellTag::Attributed;
    case Tag::List: return CellTag::Pair;
    case Tag::Box: return CellTag::Boxed;
    default: return CellTag::Variable;
  }
}

}  // namespace

void Encoder::write_extended_tag(ExtendedTag tag, std::uint64_t payload) {
  write_varint(
      encode_head(CellTag::Extended, payload << kCellTagBits | static_cast<std::uint64_t>(tag)));
}

void Encoder::write_symbol(Cell symbol, int shift, std::uint64_t low_bits) {
  const std::uint32_t id = atom_id(symbol);
  const auto write = [&](std::uint64_t code) { write_varint(code << shift | low_bits); };
  if (id < predefined_count_) return write(kFirstSymbol + id);
  if (id == atom_id(kInternalModule)) return write(kInternalModuleSymbol);
  const auto [entry, is_new] = inline_indexes_.try_emplace(id, inline_indexes_.size());
  if (!is_new) return write(kFirstSymbol + predefined_count_ + entry->second);
  write(kInlineSymbol);
  write_string(symbols_.text(symbol));
}

void Encoder::write_cell(Cell cell, std::size_t position) {
  if (is_small_int(cell)) {
    write_varint(encode_head(CellTag::Integer, encode_zigzag(small_int_value(cell))));
  } else if (is_pointer(cell)) {
    const auto distance = static_cast<std::int64_t>(index_of(cell) - position);
    write_varint(encode_head(get_pointer_tag(tag_of(cell)), encode_zigzag(distance)));
  } else if (is_atom(cell)) {
    write_symbol(cell, kCellTagBits, encode_head(CellTag::Atom, 0));
  } else if (has_kind(cell, SymbolKind::Functor)) {
    write_extended_tag(ExtendedTag::Functor, functor_arity(cell));
    write_symbol(cell, 0, 0);
  } else if (is_small_float(cell)) {
    write_extended_tag(ExtendedTag::Float, 0);
    write_fixed64(std::bit_cast<std::uint64_t>(small_float_value(cell)));
  } else if (has_kind(cell, SymbolKind::Barrier)) {
    write_extended_tag(ExtendedTag::Barrier, bits(cell) >> 8);
  } else {
    throw std::logic_error("Encoder::write_cell: the cell contains an address.");
  }
}

void Encoder::write_box(const Cell* header) {
  const ExtendedTag tag = [header] {
    switch (box_kind(*header)) {
      case BoxKind::Float: return ExtendedTag::FloatBox;
      case BoxKind::PositiveInteger: return ExtendedTag::PositiveBox;
      case BoxKind::NegativeInteger: return ExtendedTag::NegativeBox;
      case BoxKind::String: return ExtendedTag::StringBox;
    }
    std::unreachable();
  }();
  write_extended_tag(tag, box_bytes(*header));
  write_raw({reinterpret_cast<const char*>(header + 1), box_bytes(*header)});
}

[[gnu::flatten]] void Encoder::write_cells(RecordView cells) {
  for (std::size_t index = 0; index < cells.size();) {
    if (is_box_header(cells[index])) [[unlikely]] {
      write_box(&cells[index]);
      index += box_cells(cells[index]);
    } else {
      write_cell(cells[index], index);
      ++index;
    }
  }
}

std::optional<ChunkHash> Encoder::write_chunk(const std::function<void(Encoder&)>& write_content) {
  constexpr std::size_t kMinChunkBytes = 1024;
  if (chunk_sink_ == nullptr) {
    write_enum(ChunkTag::Inline);
    write_content(*this);
    return std::nullopt;
  }
  Encoder inner(symbols_, predefined_count_, chunk_sink_);
  write_content(inner);
  if (inner.get_bytes().size() < kMinChunkBytes) {
    write_enum(ChunkTag::Embedded);
    write_string(inner.get_bytes());
    return std::nullopt;
  }
  const ChunkHash hash = hash_chunk(inner.get_bytes());
  if (!reuse_chunk(hash)) {
    chunk_sink_->put(format_chunk_hash(hash), inner.take_bytes());
    write_chunk_reference(hash);
  }
  return hash;
}

bool Encoder::reuse_chunk(const ChunkHash& hash) {
  if (chunk_sink_ == nullptr || !chunk_sink_->has(format_chunk_hash(hash))) return false;
  write_chunk_reference(hash);
  return true;
}

void Encoder::write_chunk_reference(const ChunkHash& hash) {
  write_enum(ChunkTag::External);
  for (const std::uint64_t half : hash) write_fixed64(half);
}

}  // namespace resolvent
