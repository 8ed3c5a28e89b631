#include "server/query/theory_cache.hpp"

namespace resolvent::server {
namespace {

// The size of an entry, excluding its texts and Program::bytes().
constexpr std::size_t kEntryOverhead = 2048;

std::size_t hash_key(const TheoryCache::Key& key) {
  std::size_t hash = std::hash<const Layer*>{}(key.parent.layer().get());
  const auto add = [&](std::string_view text) {
    hash = mix(hash) ^ std::hash<std::string_view>{}(text);
  };
  add(key.theory);
  for (const auto& [name, arity] : key.opened) add(name + std::to_string(arity));
  for (const NamedTexts* texts : {&key.flags, &key.files}) {
    for (const auto& [name, text] : *texts) {
      add(name);
      add(text);
    }
  }
  return hash;
}

std::size_t get_entry_size(const CompiledTheory& compiled) {
  std::size_t bytes = kEntryOverhead + compiled.program.bytes();
  if (compiled.texts) bytes += compiled.texts->bytes();
  for (const auto& opened : compiled.opened) bytes += sizeof opened + opened.first.size();
  for (const std::string& warning : compiled.warnings) bytes += warning.size();
  return bytes;
}

bool matches_key(const CompiledTheory& compiled, const TheoryCache::Key& key) {
  return compiled.parent.layer() == key.parent.layer() && compiled.theory == key.theory &&
         compiled.flags == key.flags && compiled.files == key.files &&
         compiled.opened == key.opened;
}

}  // namespace

std::shared_ptr<const CompiledTheory> TheoryCache::find(const Key& key) {
  const std::size_t hash = hash_key(key);
  std::shared_ptr<const CompiledTheory> found;
  {
    const std::lock_guard lock(mutex_);
    const auto slot = entries_by_hash_.find(hash);
    if (slot == entries_by_hash_.end()) return nullptr;
    entries_.splice(entries_.begin(), entries_, slot->second);
    ++hit_count_;
    found = entries_.front().compiled;
    update_entry_size(entries_.front());
  }
  return matches_key(*found, key) ? found : nullptr;
}

void TheoryCache::add(std::shared_ptr<const CompiledTheory> compiled) {
  if (get_entry_size(*compiled) > capacity_) return;
  const std::size_t hash = hash_key(
      {compiled->parent, compiled->flags, compiled->files, compiled->theory, compiled->opened});
  const std::lock_guard lock(mutex_);
  if (const auto slot = entries_by_hash_.find(hash); slot != entries_by_hash_.end())
    evict(slot->second);
  ++insertion_count_;
  entries_.push_front({std::move(compiled), hash});
  entries_by_hash_[hash] = entries_.begin();
  update_entry_size(entries_.front());
}

void TheoryCache::retain_by_parent(const std::function<bool(const Program&)>& is_retained) {
  const std::lock_guard lock(mutex_);
  for (auto next = entries_.begin(); next != entries_.end();) {
    const auto entry = next++;
    if (!is_retained(entry->compiled->parent)) evict(entry);
  }
}

void TheoryCache::evict_bytes(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const std::size_t target_bytes = bytes_ - std::min(bytes, bytes_);
  while (bytes_ > target_bytes) evict(std::prev(entries_.end()));
}

TheoryCache::Stats TheoryCache::get_stats() const {
  const std::lock_guard lock(mutex_);
  return {entries_.size(), bytes_, hit_count_, insertion_count_};
}

// A program grows as its code and indexes are built, so its size is recomputed at every use.
void TheoryCache::update_entry_size(Entry& entry) {
  bytes_ -= std::exchange(entry.bytes, get_entry_size(*entry.compiled));
  bytes_ += entry.bytes;
  while (bytes_ > capacity_) evict(std::prev(entries_.end()));
}

void TheoryCache::evict(Entries::iterator entry) {
  bytes_ -= entry->bytes;
  entries_by_hash_.erase(entry->hash);
  scheduler_.discard(std::move(entry->compiled));
  entries_.erase(entry);
}

}  // namespace resolvent::server
