// The codec of a clause table. Rows keep their indexes, so that open cursors stay valid.
#include "engine/database/predicate.hpp"
#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"

namespace resolvent {
namespace {

// A run of rows ends when its row count plus cell count reaches this. Also the erasures per run.
constexpr std::size_t kRunWeight = 4096;

constexpr std::uint64_t kFactBit = 1;
constexpr std::uint64_t kFrontBit = 2;
constexpr int kRowFlagBits = 2;

// Above any real serial number, and far below overflow.
constexpr std::uint64_t kMaxSerial = std::uint64_t{1} << 62;

}  // namespace

bool ClauseTable::is_single_chunk() const { return rows_.size() + cells_.size() < kRunWeight; }

void ClauseTable::save(Encoder& out) const {
  out.write_varint(first_serial_);
  out.write_varint(rows_.size());
  save_rows(out);
  if (out.write_bool(!serials_.empty()))
    out.write_chunk([this](Encoder& chunk) { save_serials(chunk); });
  save_erasures(out);
}

// Rows are append-only, so a full run never changes, and neither does its chunk.
void ClauseTable::save_rows(Encoder& out) const {
  const auto weight = [this](const RowInfo& row) { return row.start + (&row - rows_.data()); };
  for (std::size_t first = 0, run = 0; first < rows_.size(); ++run) {
    const std::size_t end =
        std::ranges::lower_bound(rows_, weight(rows_[first]) + kRunWeight, {}, weight) -
        rows_.begin();
    const bool is_full = end < rows_.size();
    if (!is_full || run >= chunk_hashes_.size() || !out.reuse_chunk(chunk_hashes_[run])) {
      const std::optional<ChunkHash> hash =
          out.write_chunk([&](Encoder& chunk) { save_row_range(chunk, first, end); });
      if (hash && is_full && run == chunk_hashes_.size()) chunk_hashes_.push_back(*hash);
    }
    first = end;
  }
}

void ClauseTable::save_row_range(Encoder& out, Row begin, Row end) const {
  out.write_varint(end - begin);
  std::int64_t line = 0;
  for (Row row = begin; row < end; ++row) {
    const RowInfo& info = rows_[row];
    const RecordView record = ClauseRef{this, row}.record();
    out.write_varint(record.size() << kRowFlagBits | (info.is_fact ? kFactBit : 0) |
                     (info.at_front ? kFrontBit : 0));
    out.write_signed_varint(info.line - std::exchange(line, info.line));
    out.write_cells(record);
  }
}

// Each range of consecutive serial numbers, as its length and the gap before it; then a zero.
void ClauseTable::save_serials(Encoder& out) const {
  std::uint64_t next = 0;
  for (const std::uint64_t* first = serials_.begin(); first != serials_.end();) {
    const std::uint64_t* end = first + 1;
    while (end != serials_.end() && *end == end[-1] + 1) ++end;
    out.write_varint(end - first);
    out.write_varint(*first - std::exchange(next, end[-1] + 1));
    first = end;
  }
  out.write_varint(0);
}

// In chronological order.
void ClauseTable::save_erasures(Encoder& out) const {
  out.write_varint(erasure_count_);
  if (erasure_count_ == 0) return;
  std::vector<std::uint64_t> keys(erasure_count_);
  for (Row row = 0; row < rows_.size(); ++row) {
    if (rows_[row].erased != kAlive) keys[rows_[row].erased] = make_row_key({this, row});
  }
  for (const auto& [key, erasure] : hidden_) keys[erasure] = key;
  for (std::size_t first = 0; first < keys.size(); first += kRunWeight) {
    const auto run = std::span(keys).subspan(first, std::min(kRunWeight, keys.size() - first));
    out.write_chunk([&](Encoder& chunk) { save_erased_keys(chunk, run); });
  }
}

void ClauseTable::save_erased_keys(Encoder& out, std::span<const std::uint64_t> keys) const {
  std::uint64_t previous = make_row_key({this, 0});
  out.write_list(keys, [&](std::uint64_t key) {
    out.write_signed_varint(static_cast<std::int64_t>(key - std::exchange(previous, key)));
  });
}

void ClauseTable::mark_saved() {
  constexpr std::size_t kMaxRetainedCapacity = 64;
  saved_row_count_ = rows_.size();
  unsaved_erasures_.clear();
  if (unsaved_erasures_.capacity() > kMaxRetainedCapacity) unsaved_erasures_.shrink();
}

void ClauseTable::save_changes(Encoder& out) const {
  save_row_range(out, saved_row_count_, rows_.size());
  save_erased_keys(out, unsaved_erasures_);
}

void ClauseTable::restore_changes(Decoder& in) {
  // link() requires capacity in every index. They are rebuilt on demand.
  index_count_ = 0;
  indexes_ = {};
  restore_rows(in);
  restore_erasures(in);
}

std::shared_ptr<ClauseTable> ClauseTable::restored(Decoder& in, const Predicate& owner,
                                                   std::shared_ptr<const ClauseTable> base,
                                                   MemoryAccount& account) {
  auto table = base ? std::make_shared<ClauseTable>(std::move(base), account)
                    : std::make_shared<ClauseTable>(owner.arity(), account, 0);
  table->set_owner(owner);
  table->restore(in);
  return table;
}

void ClauseTable::restore(Decoder& in) {
  first_serial_ = in.read_varint(kMaxSerial);
  const std::size_t rows = in.read_varint(kNoRow - 1);
  rows_.reserve(std::min(rows, in.get_remaining_size()));
  for (std::size_t run = 0; rows_.size() < rows; ++run) {
    const std::optional<ChunkHash> hash =
        in.read_chunk([this](Decoder& chunk) { restore_rows(chunk); });
    if (hash && rows_.size() < rows && run == chunk_hashes_.size()) chunk_hashes_.push_back(*hash);
  }
  validate(rows_.size() == rows, "a table has too many rows");
  if (in.read_bool()) in.read_chunk([this](Decoder& chunk) { restore_serials(chunk); });
  const std::size_t erasures = in.read_varint(stored_rows());
  while (erasure_count_ < erasures)
    in.read_chunk([this](Decoder& chunk) { restore_erasures(chunk); });
  shrink();
}

void ClauseTable::restore_rows(Decoder& in) {
  std::uint32_t line = 0;
  in.read_list([&] {
    const std::uint64_t head = in.read_varint();
    const bool is_fact = (head & kFactBit) != 0;
    const std::size_t start = cells_.size();
    validate(start <= std::numeric_limits<std::uint32_t>::max() && rows_.size() + 1 < kNoRow,
             "a table is too large");
    line += static_cast<std::uint32_t>(in.read_signed_varint());
    in.read_record_cells(cells_, head >> kRowFlagBits, arity_ + (is_fact ? 0 : 1));
    link(start, is_fact, (head & kFrontBit) != 0 ? Position::First : Position::Last, line);
  });
}

void ClauseTable::restore_serials(Decoder& in) {
  std::uint64_t next = 0;
  while (std::size_t length = in.read_varint(rows_.size() - serials_.size())) {
    next += in.read_varint(kMaxSerial);
    validate(next + length <= first_serial_, "a clause's serial number is too high");
    for (; length > 0; --length) serials_.push_back(next++);
  }
}

void ClauseTable::restore_erasures(Decoder& in) {
  std::uint64_t key = make_row_key({this, 0});
  in.read_list([&] {
    key += in.read_signed_varint();
    ClauseRef clause{this, static_cast<Row>(key)};
    while (clause && clause.table->depth_ != key >> 32) clause.table = clause.table->base_.get();
    validate(clause && clause.row < clause.table->rows_.size() && is_visible(clause, version()),
             "an erased clause is not in its table");
    mark_erased(clause);
  });
}

}  // namespace resolvent
