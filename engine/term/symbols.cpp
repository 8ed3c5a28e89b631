#include "engine/term/symbols.hpp"

#include "engine/term/hash_slots.hpp"
#include "engine/term/predefined_atoms.hpp"
#include "engine/term/text_hash.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

// The second half of a segment has this many bytes for each entry's text.
constexpr std::size_t kInlineTextBytes = 16;

// The bytes that a text of `size` needs outside its segment, including allocator overhead.
std::size_t get_external_bytes(std::size_t size) {
  constexpr std::size_t kOverhead = 24;
  return size > kInlineTextBytes ? size + kOverhead : 0;
}

std::uint32_t hash_atom_text(std::string_view text) { return keyed_hash(text); }

}  // namespace

Symbols::Symbols(MemoryAccount& account)
    : slots_(account), free_positions_(account), charge_(account) {
  Pace no_deadline;
  for (std::uint32_t code = 0; code < kAsciiAtoms; ++code) {
    const auto character = static_cast<char>(code);
    add({&character, 1}, hash_atom_text({&character, 1}), no_deadline);
  }
  for (const std::string_view text : kKnownAtoms) add(text, hash_atom_text(text), no_deadline);
  add("system", ~hash_atom_text("system"),
      no_deadline);  // kInternalModule: no lookup has this hash
}

Symbols::Symbols(const Symbols& parent, MemoryAccount& account)
    : parent_(&parent),
      first_id_(parent.end_id()),
      slots_(account),
      free_positions_(account),
      charge_(account) {}

Symbols::~Symbols() {
  for (std::uint32_t position = 0; position < entry_count_; ++position) {
    if (get_local_entry(position).bytes > kInlineTextBytes) delete[] get_local_entry(position).text;
  }
  for (Entry* segment : segments_) delete[] segment;
}

Cell Symbols::intern(std::string_view text, Pace& pace) {
  constexpr std::size_t kMaxUncheckedBytes = std::size_t{1} << 20;
  constexpr std::chrono::nanoseconds kTimePerByte{1};
  if (text.size() == 1) return ascii_atom(text[0]);
  if (text.size() > kMaxUncheckedBytes) pace.afford(kTimePerByte * text.size());
  const std::uint32_t hash = hash_atom_text(text);
  const auto lock = lock_if_shared();
  const Cell found = find_hashed(text, hash);
  return found != kNoCell ? found : add(text, hash, pace);
}

Cell Symbols::find(std::string_view text) const {
  const auto lock = lock_if_shared();
  return find_hashed(text, hash_atom_text(text));
}

std::unique_lock<std::mutex> Symbols::lock_if_shared() const {
  return shared_ ? std::unique_lock(mutex_) : std::unique_lock<std::mutex>();
}

Cell Symbols::find_hashed(std::string_view text, std::uint32_t hash) const {
  for (const Symbols* layer = this; layer != nullptr; layer = layer->parent_) {
    if (layer->slots_.empty()) continue;
    const std::size_t mask = layer->slots_.size() - 1;
    for (std::size_t index = hash & mask; !layer->slots_[index].is_empty();
         index = (index + 1) & mask) {
      const Slot slot = layer->slots_[index];
      if (slot.hash != hash) continue;
      const Entry& candidate = layer->get_local_entry(slot.position - 1);
      if (std::string_view(candidate.text, candidate.bytes) == text) {
        return atom_with_id(layer->first_id_ + slot.position - 1);
      }
    }
  }
  return kNoCell;
}

Cell Symbols::add(std::string_view text, std::uint32_t hash, Pace& pace) {
  if (text.size() > std::numeric_limits<std::uint32_t>::max()) throw LimitReached{Limit::Memory};
  if ((live_count() + 1) * 3 > slots_.size() * 2) {
    slots_ = rehashed(slots_, 2 * slots_.size(), pace,
                      [](Buffer<Slot>& to, Slot slot) { place_slot(to, slot, slot.hash); });
  }
  if (free_positions_.empty()) reserve_entry();
  charge_.add(get_external_bytes(text.size()));
  char* external_text = text.size() > kInlineTextBytes ? new char[text.size()] : nullptr;

  const std::uint32_t position =
      free_positions_.empty() ? entry_count_++ : free_positions_.pop_back();
  static_assert(sizeof(Entry) == kInlineTextBytes);
  Entry* inline_storage =
      &get_local_entry(position) + (std::size_t{kFirstSegmentSize} << get_segment_index(position));
  char* copy = external_text != nullptr ? external_text : reinterpret_cast<char*>(inline_storage);
  std::ranges::copy(text, copy);
  get_local_entry(position) = {copy, static_cast<std::uint32_t>(text.size()),
                               static_cast<std::uint32_t>(count_codes(text))};
  place_slot(slots_, {hash, position + 1}, hash);
  return atom_with_id(first_id_ + position);
}

void Symbols::reserve_entry() {
  const int segment = get_segment_index(entry_count_);
  if (segments_.at(segment) != nullptr) return;
  const std::size_t entry_count = 2 * (std::size_t{kFirstSegmentSize} << segment);
  charge_.add(entry_count * sizeof(Entry));
  segments_.at(segment) = new Entry[entry_count];
}

void Symbols::sweep(const std::vector<bool>& in_use, Pace& pace) {
  constexpr std::chrono::nanoseconds kTimePerAtom{10};
  free_positions_.reserve(entry_count_);
  Buffer<Slot> live_slots = rehashed(slots_, slots_.size(), pace, [&](Buffer<Slot>& to, Slot slot) {
    if (in_use[slot.position - 1]) place_slot(to, slot, slot.hash);
  });
  pace.afford(kTimePerAtom * entry_count_);
  slots_ = std::move(live_slots);
  ++sweep_count_;
  std::size_t freed_bytes = 0;
  for (std::uint32_t position = 0; position < entry_count_; ++position) {
    Entry& candidate = get_local_entry(position);
    if (in_use[position] || candidate.text == nullptr) continue;
    freed_bytes += get_external_bytes(candidate.bytes);
    if (candidate.bytes > kInlineTextBytes) delete[] candidate.text;
    candidate.text = nullptr;
    free_positions_.push_back(position);
  }
  charge_.set(charge_.bytes() - freed_bytes);
}

}  // namespace resolvent
