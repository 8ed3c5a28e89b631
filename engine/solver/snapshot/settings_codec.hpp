// The codec of a layer's settings, which encodes their difference from other settings.
#pragma once

#include "engine/solver/snapshot/foreign_resolver.hpp"

namespace resolvent {

// Relative to the parent's settings. `settings` are the layer's, or its transaction's copy of them.
void save_settings(Encoder& out, const Settings& settings, const Layer& layer);
Settings restore_settings(Decoder& in, const Layer& layer, const ForeignCode& foreign);

// Compares shared members by address.
bool are_equal_except_stores(const Settings& left, const Settings& right);
// For change records. The first two cover all but the stores, relative to the settings `saved`.
void write_settings_changes(Encoder& out, const Layer& layer, const Settings& saved);
void read_settings_changes(Decoder& in, Layer& layer, const ForeignCode& foreign);
void write_store_changes(Encoder& out, const Layer& layer);
void read_store_changes(Decoder& in, Layer& layer);

}  // namespace resolvent
