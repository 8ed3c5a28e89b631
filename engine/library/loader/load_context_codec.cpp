// The codec of a load in progress, which is part of a query image.
#include "engine/database/channels.hpp"
#include "engine/library/loader/load_context.hpp"
#include "engine/machine/code_reference_codec.hpp"
#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"

namespace resolvent {
namespace {

void transfer_location(auto& codec, auto& location) {
  codec.transfer_atom(location.source);
  codec.transfer_varints(location.line, location.column);
}

void transfer_diagnostics(auto& codec, auto& faults) {
  codec.transfer_list(faults, [&](auto& diagnostic) {
    codec.transfer_utf8(diagnostic.source);
    codec.transfer_varints(diagnostic.line, diagnostic.column);
    codec.transfer_utf8(diagnostic.message);
  });
}

// Every member of Loading::OpenSource except `file`.
void transfer_text_position(auto& codec, auto& text) {
  codec.transfer_atom(text.name);
  codec.transfer_varints(text.next.offset, text.next.line, text.next.column);
  codec.transfer_utf8(text.encoding);
}

// Every member of Loading::Unit except its texts and its initialization goals.
void transfer_unit_state(auto& codec, auto& unit) {
  codec.transfer_atom(unit.source);
  transfer_location(codec, unit.place);
  codec.transfer_list(unit.conditionals, [&](auto& conditional) {
    codec.transfer_enum(conditional.branch, Loading::Conditional::Branch::Skipped);
    transfer_location(codec, conditional.place);
    codec.transfer_bool(conditional.in_else);
  });
  codec.transfer_varint(unit.initializations_run, unit.initializations.size());
  codec.transfer_map(unit.defined, [&](auto& functor, auto& is_reported) {
    codec.transfer_functor(functor);
    codec.transfer_bool(is_reported);
  });
  codec.transfer_constant(unit.last_defined);
  codec.transfer_utf8(unit.module);
  codec.transfer_optional(unit.exports, [&](auto& exports) {
    codec.transfer_list(exports, [&](auto& functor) { codec.transfer_functor(functor); });
  });
  codec.transfer_bool(unit.warns_of_singletons);
  codec.transfer_bool(unit.warns_of_discontiguous);
}

void transfer_owners(auto& codec, auto& owners) {
  codec.transfer_map(owners, [&](auto& functor, auto& owner) {
    codec.transfer_functor(functor);
    codec.transfer_atom(owner.source);
    codec.transfer_bool(owner.is_private);
  });
}

void write_initialization(Encoder& out, const Loading::Initialization& initialization) {
  out.write_record(initialization.goal.view());
  transfer_location(out, initialization.place);
}

Loading::Initialization read_initialization(Decoder& in, MemoryAccount& account) {
  Loading::Initialization initialization{in.read_record(account), {}};
  transfer_location(in, initialization.place);
  return initialization;
}

void write_unit(Encoder& out, const Loading::Unit& unit, const Settings& settings) {
  out.write_list(unit.texts, [&](const Loading::OpenSource& text) {
    transfer_text_position(out, text);
    write_source_file(out, text.file.get(), settings);
  });
  out.write_list(unit.initializations, [&](const auto& goal) { write_initialization(out, goal); });
  out.write_bool(unit.main.has_value());
  if (unit.main) write_initialization(out, *unit.main);
  transfer_unit_state(out, unit);
}

Loading::Unit read_unit(Decoder& in, const Settings& settings, MemoryAccount& account) {
  Loading::Unit unit{.source = kNil};
  in.read_list([&] {
    Loading::OpenSource& text = unit.texts.emplace_back();
    transfer_text_position(in, text);
    text.file = read_source_file(in, settings, account);
    validate(text.file && text.next.offset <= text.file->text.size(),
             "a load's position is outside its text");
  });
  in.read_list([&] { unit.initializations.push_back(read_initialization(in, account)); });
  if (in.read_bool()) unit.main = read_initialization(in, account);
  transfer_unit_state(in, unit);
  return unit;
}

}  // namespace

void write_faults(Encoder& out, const std::vector<Fault>& faults) {
  transfer_diagnostics(out, faults);
}

std::vector<Fault> read_faults(Decoder& in) {
  std::vector<Fault> faults;
  transfer_diagnostics(in, faults);
  return faults;
}

void Loading::transfer_state(auto& codec, auto& loading) {
  transfer_owners(codec, loading.owners_);
  transfer_diagnostics(codec, loading.diagnostics_);
  codec.transfer_bool(loading.has_syntax_error_);
  codec.transfer_bool(loading.ran_code_);
}

void Loading::save(ImageWriter& out, Heap& /*heap*/) {
  const Settings& settings = out.get_layer().settings();
  // A load in progress refers to files by name, and their texts can be replaced.
  if (depth() != 0) out.get_dependencies().requires_same_state = true;
  out.write_list(units_, [&](const Unit& unit) { write_unit(out, unit, settings); });
  out.write_varint(reservation_.bytes());
  transfer_state(out, *this);
}

void Loading::restore(ImageReader& in, Heap& /*heap*/) {
  const Settings& settings = in.get_layer().settings();
  in.read_list([&] { units_.push_back(read_unit(in, settings, reservation_.account())); });
  reservation_.set(in.read_varint(MemoryAccount::kUnlimited));
  transfer_state(in, *this);
}

}  // namespace resolvent
