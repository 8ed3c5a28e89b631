// The clauses of one predicate, as records.
#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/database/clause_index.hpp"
#include "engine/term/encoding.hpp"
#include "engine/term/record.hpp"

namespace resolvent {

class ClauseTable;
class Decoder;
class Encoder;
class Predicate;

// A reference to one clause. It is valid for the lifetime of its table, even after erasure.
struct ClauseRef {
  const ClauseTable* table = nullptr;
  Row row = kNoRow;

  explicit operator bool() const { return table != nullptr; }
  std::uint32_t line() const;
  std::uint64_t serial() const;
  bool is_fact() const;
  // The record's roots are the head's arguments, followed by the body unless the clause is a fact.
  RecordView record() const;
  // Unifies the head with `args`, which lie outside the heap. Returns the body, or kNoCell.
  Cell resolve(Heap& heap, std::span<const Cell> args) const;
  // A new copy of Head :- Body.
  Cell load(Heap& heap, Cell functor) const;
};

// Identifies a past state of a table. Rows are only added or marked erased, so two counts suffice.
struct TableVersion {
  Row rows = 0;
  std::uint32_t erasures = 0;

  bool operator==(const TableVersion&) const = default;
};

// Rows are never moved or removed. A table may be a delta on an immutable base. When erased rows
// become too costly, a compacted table replaces this one, which then serves only its open cursors.
// Any number of threads may read a table while no thread modifies it.
class ClauseTable {
 public:
  // Each clause has a serial number, which copies preserve. This table's numbers start at `serial`.
  ClauseTable(std::size_t arity, MemoryAccount& account, std::uint64_t serial);
  ClauseTable(std::shared_ptr<const ClauseTable> base, MemoryAccount& account);

  std::size_t arity() const { return arity_; }
  // The number of clauses that are not erased, including the base's.
  std::size_t size() const { return live_; }
  bool has_rules() const { return has_rules_; }
  TableVersion version() const { return {static_cast<Row>(rows_.size()), erasure_count_}; }

  // The 1-based position of `clause` if clauses have only ever been appended; otherwise 0.
  std::size_t number_of(ClauseRef clause) const;

  // Returns the clause with number `serial`, or a null reference if it is erased or absent.
  ClauseRef find(std::uint64_t serial) const;

  // `body` is a result of prepare_body. Throws on a cyclic term, leaving the table unchanged.
  void add(Heap& heap, Cell head, Cell body, Position position, std::uint32_t line);
  // `clause` belongs to this table, its base, or a table that this one was copied from. Idempotent.
  void erase(ClauseRef clause, Pace& pace);

  // Whether erased rows have cost more than a copy would.
  bool wants_compaction() const;
  // Returns a table with this table's clauses at `version`, without a base or erased rows.
  std::shared_ptr<ClauseTable> copy(TableVersion version, MemoryAccount& account, Pace& pace) const;
  // Returns a delta on `onto` with the changes from `from` to this table, or a full copy if this
  // table is not a delta on `from`. `onto` holds the same clauses as `from`; either may be null.
  // Clauses keep their serial numbers. The result is charged to the heap's account.
  std::shared_ptr<ClauseTable> replay_changes(const ClauseTable* from,
                                              std::shared_ptr<const ClauseTable> onto,
                                              const std::function<Cell(Cell)>& translate,
                                              Heap& heap) const;
  // These two are in clause_rebase.cpp. This table is a delta on `origin`, or derives from a copy.
  void for_each_erased_clause(const ClauseTable& origin, Pace& pace,
                              const std::function<void(ClauseRef)>& visit) const;
  // Adds the rows of `source` itself whose serial numbers are at least `first_source_serial`, and
  // calls `translate` on the cells of each copy. This table has had no add(), and has no index.
  void copy_own_clauses(const ClauseTable& source, std::uint64_t first_source_serial,
                        const std::function<void(std::span<Cell>)>& translate);
  // Makes next_serial() at least `serial`. This table has had no add().
  void raise_next_serial(std::uint64_t serial) { first_serial_ = std::max(first_serial_, serial); }
  // Releases unused capacity.
  void shrink();

  // The predicate for which a layer created this table.
  const Predicate& owner() const { return *owner_; }
  void set_owner(const Predicate& owner) { owner_ = &owner; }
  const ClauseTable* base() const { return base_.get(); }
  // These are in clause_table_codec.cpp. The encoding omits the base, which may be null.
  void save(Encoder& out) const;
  static std::shared_ptr<ClauseTable> restored(Decoder& in, const Predicate& owner,
                                               std::shared_ptr<const ClauseTable> base,
                                               MemoryAccount& account);
  // Whether all its rows are saved in one chunk.
  bool is_single_chunk() const;
  // From the first mark_saved() on, the table records its changes since the latest such call.
  void mark_saved();
  bool is_tracking_changes() const { return saved_row_count_ != kNoRow; }
  void save_changes(Encoder& out) const;
  void restore_changes(Decoder& in);

  std::uint64_t next_serial() const { return first_serial_ + rows_.size() - serials_.size(); }
  // These counts include the base's rows and erased rows.
  std::size_t stored_rows() const { return rows_.size() + (base_ ? base_->stored_rows() : 0); }
  std::size_t stored_cells() const { return cells_.size() + (base_ ? base_->stored_cells() : 0); }
  // Calls `visit` on each of this table's own cells, except the payload words of boxes.
  template <typename Visit>
  void for_each_own_cell(const Visit& visit) const {
    for_each_cell(RecordView(cells_.data(), cells_.size()), visit);
  }

 private:
  friend struct ClauseRef;
  friend class ClauseCursor;

  static constexpr std::uint32_t kAlive = kNoRow;
  // A table of at most this many rows is scanned, not indexed.
  static constexpr std::size_t kMaxScannedRows = 8;
  static constexpr std::size_t kMaxIndexes = 12;

  struct RowInfo {
    std::uint32_t start;
    std::uint32_t line;
    Row next;
    std::uint32_t erased : 29;  // the table's erasure count when this row was erased, or kAlive
    bool at_front : 1;          // added by asserta
    bool is_fact : 1;
    bool is_flat : 1;  // a fact whose cells hold no offset
  };

  static std::uint64_t make_row_key(ClauseRef clause) {
    return std::uint64_t{clause.table->depth_} << 32 | clause.row;
  }
  const Cell* get_row_cells(Row row) const { return cells_.data() + rows_[row].start; }
  bool is_hidden(ClauseRef clause, std::uint32_t erasures) const;
  void link(std::size_t start, bool is_fact, Position position, std::uint32_t line);
  // Adds another table's clause, with its serial number, and returns its cells.
  std::span<Cell> add_copy(ClauseRef clause);
  bool is_visible(ClauseRef clause, TableVersion version) const {
    const std::uint32_t erased = clause.table->rows_[clause.row].erased;
    if (clause.table == this) return clause.row < version.rows && erased >= version.erasures;
    return erased == kAlive && !is_hidden(clause, version.erasures);
  }
  std::uint64_t serial_of(Row row) const {
    return row < serials_.size() ? serials_[row] : first_serial_ + row - serials_.size();
  }
  ClauseRef find_serial(std::uint64_t serial) const;
  void mark_erased(ClauseRef clause);
  void skip_erased_heads(Row row);

  void save_rows(Encoder& out) const;
  void save_row_range(Encoder& out, Row begin, Row end) const;
  void save_erased_keys(Encoder& out, std::span<const std::uint64_t> keys) const;
  void save_serials(Encoder& out) const;
  void save_erasures(Encoder& out) const;
  void restore(Decoder& in);
  void restore_rows(Decoder& in);
  void restore_serials(Decoder& in);
  void restore_erasures(Decoder& in);

  // These are in clause_lookup.cpp. The offsets in `args` are relative to `cells`. The work of
  // hashing a long string or number is reported to `work_counter`, unless that is null.
  static KeyHash key_of(const Cell* cells, const Cell* args, ArgumentSet arguments,
                        Heap* work_counter = nullptr);
  const ClauseIndex* choose_index(Heap& heap, const Cell* args) const;
  const ClauseIndex* find_or_build_index(ArgumentSet arguments, Heap& heap) const;
  const ClauseIndex* find_index(ArgumentSet arguments) const;

  std::size_t arity_;
  Buffer<Cell> cells_;
  Buffer<RowInfo> rows_;
  Chain order_;
  std::size_t live_ = 0;
  std::uint32_t erasure_count_ = 0;
  bool has_rules_ = false;

  std::shared_ptr<const ClauseTable> base_;
  std::uint32_t depth_ = 0;
  // Maps the make_row_key of each lower table's row that is erased here to its RowInfo::erased
  // value.
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> hidden_;
  // For the table itself and for hidden_.
  Charge charge_;

  // The serial numbers of the rows that were copied in, and then of the first row added.
  Buffer<std::uint64_t> serials_;
  std::uint64_t first_serial_;

  const Predicate* owner_ = nullptr;
  // The hashes of the full row ranges that a session has saved as chunks.
  mutable std::vector<ChunkHash> chunk_hashes_;
  // The row count at the last mark_saved(), or kNoRow; and the make_row_key of each row erased
  // since.
  Row saved_row_count_ = kNoRow;
  Buffer<std::uint64_t> unsaved_erasures_;

  // Built on demand under `index_mutex_`. The first `index_count_` are read without the lock.
  mutable std::array<std::unique_ptr<ClauseIndex>, kMaxIndexes> indexes_;
  mutable std::atomic<std::size_t> index_count_{0};
  mutable std::mutex index_mutex_;
  mutable std::atomic<std::size_t> skipped_row_count_{0};
};

}  // namespace resolvent
