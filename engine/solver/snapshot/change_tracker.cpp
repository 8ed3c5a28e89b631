#include "engine/solver/snapshot/change_tracker.hpp"

#include "engine/solver/snapshot/layer_codec.hpp"
#include "engine/solver/snapshot/settings_codec.hpp"
#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"

namespace resolvent {
namespace {

// Channels follow settings, which have the files that a stream may read. Layer changes follow
// settings too, which have the libraries that define primitives.
constexpr SectionTag kSettingsSection = 1;
constexpr SectionTag kStoresSection = 2;
constexpr SectionTag kLayerSection = 3;

}  // namespace

bool ChangeTracker::has_store_changes() const {
  return std::ranges::any_of(layer_.settings().stores, &DataStore::has_changes);
}

bool ChangeTracker::has_changes() const {
  switch (baseline_) {
    case Baseline::None: return true;
    case Baseline::Loading: return has_activity_ || channels_.has_changes();
    case Baseline::Complete: break;
  }
  return layer_.changes() != saved_change_count_ || !layer_.get_changed_predicates().empty() ||
         is_loading() || has_store_changes() ||
         !are_equal_except_stores(layer_.settings(), saved_settings_) || channels_.has_changes();
}

void ChangeTracker::update_version() {
  if (needs_new_version()) history_.advance();
  has_activity_ = false;
}

void ChangeTracker::write_changes(Encoder& out) const {
  const Settings& settings = layer_.settings();
  if (out.write_section(kSettingsSection, !are_equal_except_stores(settings, saved_settings_))) {
    write_settings_changes(out, layer_, saved_settings_);
  }
  if (out.write_section(kStoresSection, has_store_changes())) write_store_changes(out, layer_);
  if (out.write_section(kLayerSection, layer_.changes() != saved_change_count_ ||
                                           !layer_.get_changed_predicates().empty())) {
    LayerWriter(layer_).write_changes(out, layer_.code_changed_at() != saved_code_change_count_);
  }
  out.end_sections();
  channels_.save_changes(out, settings);
}

void ChangeTracker::read_changes(Decoder& in, const ForeignCode::Libraries& libraries) {
  if (in.read_section(kSettingsSection)) {
    read_settings_changes(in, layer_, ForeignCode(layer_, libraries));
  }
  if (in.read_section(kStoresSection)) read_store_changes(in, layer_);
  if (in.read_section(kLayerSection)) LayerReader(layer_, libraries).read_changes(in);
  in.end_sections();
  channels_.restore_changes(in, layer_.settings());
}

void ChangeTracker::mark_saved() {
  layer_.start_change_tracking();
  mark_changes_saved();
}

void ChangeTracker::mark_changes_saved() {
  layer_.mark_changes_saved();
  channels_.mark_saved();
  if (!are_equal_except_stores(layer_.settings(), saved_settings_)) {
    saved_settings_ = layer_.settings();
    saved_settings_.stores = {};
  }
  saved_change_count_ = layer_.changes();
  saved_code_change_count_ = layer_.code_changed_at();
  saved_version_ = history_.get_version();
  baseline_ = is_loading() ? Baseline::Loading : Baseline::Complete;
}

void ChangeTracker::for_each_symbol(const std::function<void(Cell)>& visit) const {
  if (saved_settings_.operators) saved_settings_.for_each_symbol(visit);
}

}  // namespace resolvent
