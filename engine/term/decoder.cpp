#include "engine/term/decoder.hpp"

#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

constexpr std::uint64_t kCellTagMask = (1U << kCellTagBits) - 1;

constexpr CellTag get_cell_tag(std::uint64_t head) {
  return static_cast<CellTag>(head & kCellTagMask);
}
constexpr ExtendedTag get_extended_tag(std::uint64_t payload) {
  return static_cast<ExtendedTag>(payload & kCellTagMask);
}
constexpr bool starts_box(std::uint64_t head) {
  const ExtendedTag tag = get_extended_tag(head >> kCellTagBits);
  return get_cell_tag(head) == CellTag::Extended && tag >= ExtendedTag::FloatBox &&
         tag <= ExtendedTag::StringBox;
}

// Rejects a cycle of bound variables, on which dereferencing would not terminate.
void validate_bindings(RecordView cells, std::size_t start, std::vector<bool>& is_checked) {
  const auto is_unchecked_binding = [&](std::size_t index) {
    return is_var(cells[index]) && !is_checked[index] &&
           cells[index_of(cells[index])] != cells[index];
  };
  std::size_t steps = 0;
  for (std::size_t index = start; is_unchecked_binding(index); index = index_of(cells[index])) {
    validate(++steps <= cells.size(), "cyclic variable bindings");
  }
  for (std::size_t index = start; is_unchecked_binding(index); index = index_of(cells[index]))
    is_checked[index] = true;
}

}  // namespace

bool DecodedRange::is_valid_cell(Cell cell) const {
  if (!is_pointer(cell)) return true;
  const std::size_t index = index_of(cell);
  switch (tag_of(cell)) {
    case Tag::Ref: return is_term_at(index);
    case Tag::Struct: return is_cell_at(index) && has_kind(cells_[index], SymbolKind::Functor);
    case Tag::Box: return is_cell_at(index) && is_box_header(cells_[index]);
    default: return is_term_at(index) && is_term_at(index + 1);
  }
}

Cell Decoder::decode_symbol(std::uint64_t code) {
  if (code == kInlineSymbol) return inline_atoms_.emplace_back(symbols_.intern(read_utf8()));
  if (code == kInternalModuleSymbol) return kInternalModule;
  code -= kFirstSymbol;
  if (code < predefined_count_) return atom_with_id(code);
  validate(code - predefined_count_ < inline_atoms_.size(), "atom index out of range");
  return inline_atoms_[code - predefined_count_];
}

Cell Decoder::decode_cell(std::uint64_t head, std::size_t position) {
  const std::uint64_t payload = head >> kCellTagBits;
  const std::size_t index = position + decode_zigzag(payload);
  switch (get_cell_tag(head)) {
    case CellTag::Variable: return pointer_to(index, Tag::Ref);
    case CellTag::Compound: return pointer_to(index, Tag::Struct);
    case CellTag::Attributed: return pointer_to(index, Tag::AttVar);
    case CellTag::Pair: return pointer_to(index, Tag::List);
    case CellTag::Boxed: return pointer_to(index, Tag::Box);
    case CellTag::Integer: return small_int(decode_zigzag(payload));
    case CellTag::Atom: return decode_symbol(payload);
    default: return decode_extended_cell(payload);
  }
}

Cell Decoder::decode_extended_cell(std::uint64_t payload) {
  const std::uint64_t value = payload >> kCellTagBits;
  switch (get_extended_tag(payload)) {
    case ExtendedTag::Functor:
      validate(value <= kMaxArity, "arity out of range");
      return functor(decode_symbol(read_varint()), value);
    case ExtendedTag::Float: {
      const Cell cell = try_small_float(std::bit_cast<double>(read_fixed64()));
      validate(is_small_float(cell), "an unboxed float is out of range");
      return cell;
    }
    case ExtendedTag::Barrier:
      // Only a query image has predefined atoms, and only it may contain a barrier.
      validate(predefined_count_ != 0, "a term contains a cut barrier");
      return Cell{value << 8 | static_cast<std::uint64_t>(SymbolKind::Barrier)};
    default: throw_damaged("unknown cell tag");
  }
}

Cell Decoder::read_constant() {
  const Cell decoded = read_cell();
  validate(decoded == kNoCell || !is_pointer(decoded), "expected a constant, found an offset");
  return decoded;
}

Cell Decoder::read_atom() {
  const Cell decoded = read_cell();
  validate(is_atom(decoded), "expected an atom");
  return decoded;
}

Cell Decoder::read_functor() {
  const Cell decoded = read_cell();
  validate(has_kind(decoded, SymbolKind::Functor), "expected a functor");
  return decoded;
}

std::size_t Decoder::read_box(std::uint64_t payload, std::span<Cell> destination) {
  constexpr std::array kKinds{BoxKind::Float, BoxKind::PositiveInteger, BoxKind::NegativeInteger,
                              BoxKind::String};
  const BoxKind kind =
      kKinds.at((payload & kCellTagMask) - static_cast<std::uint64_t>(ExtendedTag::FloatBox));
  const std::string_view bytes = read_raw(payload >> kCellTagBits);
  const std::size_t size = box_cells(box_header(kind, bytes.size()));
  validate(size <= destination.size(), "a box overruns its record");
  destination[size - 1] = Cell{};
  destination[0] = box_header(kind, bytes.size());
  std::ranges::copy(bytes, reinterpret_cast<char*>(destination.data() + 1));
  switch (kind) {
    case BoxKind::String:
      validate(find_invalid_utf8(bytes) == std::string_view::npos, "a string is not UTF-8");
      if (count_codes(bytes) != bytes.size())
        destination[0] = Cell{bits(destination[0]) | kWideString};
      break;
    case BoxKind::Float:
    case BoxKind::PositiveInteger:
    case BoxKind::NegativeInteger:
      validate(size > 1 && bytes.size() % kCellBytes == 0 && destination[size - 1] != Cell{} &&
                   (kind != BoxKind::Float || size == 2),
               "a number's box is malformed");
  }
  return size;
}

[[gnu::flatten]] DecodedRange Decoder::read_cells(Buffer<Cell>& out, std::size_t size) {
  validate(size <= get_remaining_size(), "unexpected end of input");
  const std::span destination(out.extend(size), size);
  DecodedRange range;
  range.cells_ = destination;
  // The index after the last argument of the latest functor.
  std::size_t arguments_end = 0;
  for (std::size_t index = 0; index < size; ++index) {
    const std::uint64_t head = read_varint();
    if (starts_box(head)) [[unlikely]] {
      validate(index >= arguments_end, "a box header is in an argument position");
      range.is_box_payload_.resize(size);
      for (std::size_t remaining = read_box(head >> kCellTagBits, destination.subspan(index));
           remaining > 1; --remaining) {
        range.is_box_payload_[++index] = true;
      }
      continue;
    }
    const Cell cell = destination[index] = decode_cell(head, index);
    range.has_offsets_ |= is_pointer(cell);
    if (has_kind(cell, SymbolKind::Functor)) {
      validate(index >= arguments_end && functor_arity(cell) != 0 && cell != kPairFunctor,
               "a compound term is malformed");
      arguments_end = index + 1 + functor_arity(cell);
    }
  }
  validate(arguments_end <= size, "a compound term overruns its record");
  return range;
}

DecodedRange Decoder::read_heap(Buffer<Cell>& out, std::size_t size) {
  DecodedRange range = read_cells(out, size);
  const RecordView decoded = range.cells_;
  for_each_cell(decoded, [&](Cell cell) { validate(range.is_valid_cell(cell), "invalid offset"); });
  std::vector<bool> is_checked(size);
  for_each_cell(decoded, [&](const Cell& cell) {
    if (is_var(cell)) validate_bindings(decoded, &cell - decoded.data(), is_checked);
  });
  return range;
}

void Decoder::read_record_cells(Buffer<Cell>& out, std::size_t size, std::size_t root_count) {
  const DecodedRange range = read_cells(out, size);
  for (std::size_t root = 0; root < root_count; ++root) {
    validate(range.is_term_at(root), "a record has too few roots");
  }
  if (!range.has_offsets_) return;
  for_each_cell(range.cells_, [&](Cell cell) {
    validate(range.is_valid_cell(cell) && (!is_var(cell) || range.cells_[index_of(cell)] == cell),
             "invalid offset");
  });
}

Record Decoder::read_record(MemoryAccount& account) {
  Buffer<Cell> cells(account);
  read_record(cells);
  return {cells, account};
}

std::optional<ChunkHash> Decoder::read_chunk(const std::function<void(Decoder&)>& read_content) {
  const auto read_separately = [&](std::string_view bytes) {
    Decoder inner(bytes, symbols_, predefined_count_, chunk_source_);
    inner.set_version(get_version());
    read_content(inner);
    inner.expect_end();
  };
  const ChunkTag tag = read_enum(ChunkTag::External);
  if (tag != ChunkTag::External) {
    tag == ChunkTag::Inline ? read_content(*this) : read_separately(read_string());
    return std::nullopt;
  }
  const ChunkHash hash{read_fixed64(), read_fixed64()};
  const std::optional<std::string> found = chunk_source_ != nullptr && *chunk_source_
                                               ? (*chunk_source_)(format_chunk_hash(hash))
                                               : std::nullopt;
  if (!found)
    throw_mismatched("requires the chunk " + format_chunk_hash(hash) + ", which is missing");
  validate(hash_chunk(*found) == hash, "a chunk does not match its hash");
  read_separately(*found);
  return hash;
}

}  // namespace resolvent
