#include "engine/solver/session/session_state.hpp"

#include <boost/unordered/unordered_flat_set.hpp>
#include <random>

#include "engine/solver/query/query_state.hpp"
#include "engine/solver/session/change_forwarder.hpp"

namespace resolvent {

Session::State::State(const Program& program, const SessionOptions& options)
    : layer_(std::make_shared<Layer>(program.layer(), options.budget)),
      channels_(layer_->account()),
      is_stress_mode_(options.stress) {
  constexpr std::uint64_t kFirstRebasableSerial = std::uint64_t{1} << 48;
  layer_->account().set_limit(options.memory_limit);
  if (options.is_rebasable) layer_->set_min_serial(kFirstRebasableSerial);
}

Session::State::~State() = default;

void Session::State::synchronize_active_query() {
  if (last_active_query_ != nullptr) last_active_query_->synchronize_session();
}

void Session::State::set_forwarding_target(std::shared_ptr<State> target) {
  synchronize_active_query();
  is_forwarding_ = target != nullptr && target.get() != this;
  if (!is_forwarding_) {
    if (!is_in_transaction()) forwarder_.reset();
  } else if (!forwarder_ || forwarder_->get_target() != target) {
    forwarder_ = std::make_unique<ChangeForwarder>(*this, std::move(target));
  }
}

// SplitMix64, whose state is one word.
std::uint64_t Session::State::random_bits() {
  RandomState& random = layer_->settings().random;
  if (random.origin == RandomState::Origin::None) {
    std::random_device entropy;
    random = {RandomState::Origin::Entropy, std::uint64_t{entropy()} << 32 | entropy()};
  }
  std::uint64_t word = random.position += 0x9E3779B97F4A7C15ULL;
  word = (word ^ word >> 30) * 0xBF58476D1CE4E5B9ULL;
  word = (word ^ word >> 27) * 0x94D049BB133111EBULL;
  return word ^ word >> 31;
}

Program Session::State::freeze() {
  make_way_for(nullptr);
  RandomState& random = layer_->settings().random;
  if (random.origin != RandomState::Origin::Seed) random = {};
  if (const auto& written = channels_.get_written_files(); !written.empty()) {
    std::shared_ptr<const SourceFiles>& files = layer_->settings().files;
    auto merged = std::make_shared<SourceFiles>(written.begin(), written.end());
    if (files) merged->insert(files->begin(), files->end());
    files = std::move(merged);
  }
  layer_->freeze();
  return Program(layer_);
}

void Session::State::begin(const Query::State& owner) {
  if (transaction_depth_ == 0) {
    layer_->begin();
    transaction_owner_ = &owner;
    if (is_forwarding_) forwarder_->begin_transaction();
  }
  ++transaction_depth_;
}

void Session::State::end(const Query::State& owner, bool commit) {
  if (transaction_owner_ == &owner && --transaction_depth_ == 0)
    end_outermost_transaction(owner, commit);
}

void Session::State::end_outermost_transaction(const Query::State& owner, bool commit) {
  if (transaction_owner_ != &owner) return;
  record_activity();
  transaction_owner_ = nullptr;
  transaction_depth_ = 0;
  if (commit) {
    layer_->commit();
  } else {
    layer_->roll_back();
  }
  if (forwarder_) forwarder_->end_transaction(commit);
  if (!is_forwarding_) forwarder_.reset();
}

// Excludes the table space of swept atoms; otherwise each collection would raise the next
// threshold.
std::size_t Session::State::get_footprint() const {
  constexpr std::size_t kMinBytesPerAtom = 48;
  const Symbols& symbols = layer_->symbols();
  const std::size_t swept_count = symbols.end_id() - symbols.first_id() - symbols.live_count();
  const std::size_t used = layer_->account().used();
  return used - std::min(used, swept_count * kMinBytesPerAtom) +
         layer_->get_code_cache().get_retired_count() * sizeof(ClauseTable);
}

// A collection costs time proportional to `used_bytes`, so the next one waits until that has
// doubled, or until memory is low.
std::size_t Session::State::get_next_collection_threshold(std::size_t used_bytes) const {
  constexpr std::size_t kMinGrowth = std::size_t{64} << 10;
  constexpr std::size_t kDefaultGrowth = std::size_t{256} << 10;
  const std::size_t max_growth = std::max(layer_->account().available() / 2, used_bytes / 16);
  return used_bytes +
         std::max(kMinGrowth, std::min(std::max(used_bytes, kDefaultGrowth), max_growth));
}

void Session::State::collect_unused(Pace pace) {
  roll_back_orphaned_transaction();
  if (layer_->get_code_cache().get_retired_count() == 0 && layer_->symbols().live_count() == 0)
    return;
  const std::size_t used_bytes = get_footprint();
  collection_threshold_ =
      std::min(collection_threshold_, get_next_collection_threshold(used_bytes));
  if (used_bytes < collection_threshold_ && !is_stress_mode_) return;
  try {
    sweep(pace);
  } catch (const LimitReached&) {
    // Without memory or time for a collection, nothing is freed, and the query soon reaches the
    // limit.
  }
  collection_threshold_ = get_next_collection_threshold(get_footprint());
}

void Session::State::sweep(Pace& pace) {
  Symbols& symbols = layer_->symbols();
  std::vector<bool> atoms(symbols.end_id() - symbols.first_id());
  const std::function<void(Cell)> mark_atom = [&](Cell cell) {
    if (pace.spend(1)) pace.check();
    if (!is_atom(cell) && !has_kind(cell, SymbolKind::Functor)) return;
    const std::uint32_t position = atom_id(cell) - symbols.first_id();
    if (position < atoms.size()) atoms[position] = true;
  };
  boost::unordered_flat_set<const void*> addresses;
  const std::function<void(const void*)> mark_address = [&](const void* address) {
    addresses.insert(address);
  };
  for (Query::State* query : queries_) query->for_each_reference(mark_atom, mark_address);
  layer_->get_code_cache().release_retired(
      [&](const void* address) { return addresses.contains(address); });
  if (symbols.live_count() == 0) return;
  layer_->for_each_symbol(mark_atom);
  if (change_tracker_) change_tracker_->for_each_symbol(mark_atom);
  symbols.sweep(atoms, pace);
}

}  // namespace resolvent
