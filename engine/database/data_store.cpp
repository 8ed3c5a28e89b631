#include "engine/database/data_store.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>

#include "engine/term/deadline_guards.hpp"
#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"
#include "engine/term/word_hash.hpp"

namespace resolvent {

struct DataStore::Table {
  // Covers an entry, the table's unused capacity and a record's allocation overhead.
  static constexpr std::size_t kBytesPerEntry = 160;

  struct Hash {
    std::size_t operator()(Cell key) const {
      return is_atom(key) ? bits(key) : keyed_hash(bits(key));
    }
  };

  Charge charge;
  boost::unordered_flat_map<Cell, Entry, Hash> entries;
  std::int64_t writes = 0;
  // The keys that were set or removed since mark_saved().
  boost::unordered_flat_set<Cell, Hash> written_keys;
};

const DataStore::Entry* DataStore::find(Cell key) const {
  if (!table_) return nullptr;
  const auto found = table_->entries.find(key);
  return found == table_->entries.end() ? nullptr : &found->second;
}

std::int64_t DataStore::get_write_count() const { return table_ ? table_->writes : 0; }

Buffer<Cell> DataStore::keys(MemoryAccount& account) const {
  Buffer<Cell> keys(account);
  if (!table_) return keys;
  for (const auto& [key, entry] : table_->entries) keys.push_back(key);
  std::ranges::sort(keys);
  return keys;
}

Buffer<Cell> DataStore::get_changed_keys(const DataStore& base, MemoryAccount& account) const {
  Buffer<Cell> changed(account);
  for (const Cell key : keys(account)) {
    if (base.find(key) == nullptr || *base.find(key) != *find(key)) changed.push_back(key);
  }
  for (const Cell key : base.keys(account)) {
    if (find(key) == nullptr) changed.push_back(key);
  }
  return changed;
}

void DataStore::make_writable(MemoryAccount& account) {
  if (table_ && table_.use_count() == 1) return;
  auto copy = std::make_shared<Table>(Table{.charge = Charge(account)});
  if (table_) {
    copy->charge.set(table_->charge.bytes());
    copy->entries = table_->entries;
    copy->writes = table_->writes;
    copy->written_keys = table_->written_keys;
  }
  table_ = std::move(copy);
}

void DataStore::put(Cell key, Entry entry) {
  if (entry.immediate == kNoCell && !entry.record) {
    table_->entries.erase(key);
    return;
  }
  table_->charge.set((table_->entries.size() + 1) * Table::kBytesPerEntry);
  table_->entries.insert_or_assign(key, std::move(entry));
}

void DataStore::set(Heap& heap, Cell key, Cell value) {
  constexpr std::chrono::nanoseconds kTimeToCopyEntry{50};
  if (table_.use_count() > 1) afford(heap, kTimeToCopyEntry * table_->entries.size());
  make_writable(heap.account());
  afford_entry(heap.pace(), table_->entries);
  if (save_state_ != SaveState::Untracked) record_write(key);
  Entry entry{.immediate = value, .stamp = ++table_->writes};
  if (value != kNoCell && is_pointer(value)) {
    entry.immediate = kNoCell;
    entry.record = std::make_shared<const Record>(heap, value);
  }
  put(key, std::move(entry));
}

void DataStore::record_write(Cell key) {
  // Removed keys are not charged to the account, so their number must be bounded.
  constexpr std::size_t kMaxRemovedKeyCount = 1024;
  if (table_->written_keys.size() > 2 * table_->entries.size() + kMaxRemovedKeyCount) {
    stop_change_tracking();
    return;
  }
  table_->written_keys.insert(key);
  save_state_ = SaveState::Written;
}

void DataStore::clear_written_keys(SaveState state) {
  constexpr std::size_t kMaxRetainedCapacity = 64;
  save_state_ = state;
  // A table of a frozen layer has no written keys, and must not be modified.
  if (!table_ || table_->written_keys.empty()) return;
  table_->written_keys.clear();
  if (table_->written_keys.bucket_count() > kMaxRetainedCapacity) table_->written_keys.rehash(0);
}

void DataStore::save(Encoder& out, const DataStore& base, MemoryAccount& account) const {
  if (out.write_bool(*this != base)) save_entries(out, get_changed_keys(base, account));
}

void DataStore::restore(Decoder& in, MemoryAccount& account) {
  if (in.read_bool()) restore_entries(in, account);
}

void DataStore::save_changes(Encoder& out, const DataStore& base, MemoryAccount& account) const {
  if (out.write_bool(save_state_ == SaveState::Untracked)) return save(out, base, account);
  boost::container::small_vector<Cell, 8> keys(table_->written_keys.begin(),
                                               table_->written_keys.end());
  std::ranges::sort(keys);
  save_entries(out, {keys.data(), keys.size()});
}

void DataStore::restore_changes(Decoder& in, const DataStore& base, MemoryAccount& account) {
  if (!in.read_bool()) return restore_entries(in, account);
  table_ = base.table_;
  restore(in, account);
}

// Each run of entries is a chunk, and so is each value that has a record.
void DataStore::save_entries(Encoder& out, std::span<const Cell> keys) const {
  constexpr std::size_t kEntriesPerRun = 512;
  out.write_signed_varint(table_ ? table_->writes : 0);
  out.write_varint((keys.size() + kEntriesPerRun - 1) / kEntriesPerRun);
  while (!keys.empty()) {
    const auto run = keys.first(std::min(kEntriesPerRun, keys.size()));
    keys = keys.subspan(run.size());
    out.write_chunk([&](Encoder& chunk) {
      chunk.write_list(run, [&](Cell key) {
        const Entry entry = find(key) != nullptr ? *find(key) : Entry{};
        chunk.write_cell(key);
        chunk.write_signed_varint(entry.stamp);
        chunk.write_cell(entry.immediate);
        if (!chunk.write_bool(entry.record != nullptr)) return;
        chunk.write_chunk([&](Encoder& value) { value.write_record(entry.record->view()); });
      });
    });
  }
}

void DataStore::restore_entries(Decoder& in, MemoryAccount& account) {
  make_writable(account);
  table_->writes = std::clamp<std::int64_t>(in.read_signed_varint(), 0, kMaxSmallInt / 2);
  const auto read_entry = [&](Decoder& chunk) {
    const Cell key = chunk.read_constant();
    Entry entry{.stamp = chunk.read_signed_varint()};
    entry.immediate = chunk.read_constant();
    validate(!has_kind(entry.immediate, SymbolKind::Functor), "a stored value is a functor");
    if (chunk.read_bool()) {
      chunk.read_chunk([&](Decoder& value) {
        entry.record = std::make_shared<const Record>(value.read_record(account));
      });
    }
    put(key, std::move(entry));
  };
  in.read_list(
      [&] { in.read_chunk([&](Decoder& chunk) { chunk.read_list([&] { read_entry(chunk); }); }); });
}

void DataStore::for_each_symbol(const std::function<void(Cell)>& visit) const {
  if (!table_) return;
  std::ranges::for_each(table_->written_keys, std::cref(visit));
  for (const auto& [key, entry] : table_->entries) {
    visit(key);
    visit(entry.immediate);
    if (entry.record) for_each_cell(entry.record->view(), std::cref(visit));
  }
}

}  // namespace resolvent
