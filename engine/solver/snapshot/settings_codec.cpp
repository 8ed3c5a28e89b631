#include "engine/solver/snapshot/settings_codec.hpp"

#include <boost/container/small_vector.hpp>

#include "engine/term/decoder.hpp"
#include "engine/term/encoder.hpp"
#include "engine/term/subterms.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

// Calls `visit(flag, last_value)` on each boolean or enum flag. The index of a flag identifies it
// in a snapshot, so append new ones. A flag of another type goes in transfer_settings_sections.
template <typename AnyFlags, typename Visit>
void for_each_flag(AnyFlags& flags, Visit visit) {
  visit(flags.syntax.iso, true);
  visit(flags.syntax.double_quotes, DoubleQuotes::String);
  visit(flags.syntax.back_quotes, DoubleQuotes::String);
  visit(flags.syntax.character_escapes, true);
  visit(flags.syntax.char_conversion, true);
  visit(flags.unknown, Unknown::Warning);
  visit(flags.occurs_check, OccursCheck::Error);
  visit(flags.last_call_optimization, true);
  visit(flags.track_variables, true);
  visit(flags.syntax.var_prefix, true);
  visit(flags.syntax.allow_variable_name_as_functor, true);
  visit(flags.syntax.character_escapes_unicode, true);
  visit(flags.float_traps.overflow, true);
  visit(flags.float_traps.zero_division, true);
  visit(flags.float_traps.undefined, true);
  visit(flags.float_traps.underflow, true);
  visit(flags.write_attributes, AttributeStyle::Portray);
}

// The members of Settings and Flags that were added after format 1, except for_each_flag's.
void transfer_settings_sections(auto& codec, auto& /*settings*/) { codec.end_sections(); }

void write_flags(Encoder& out, const Flags& flags) {
  // Trailing flags with default values are omitted, so that a release without them can read this.
  boost::container::small_vector<std::uint64_t, 32> values;
  for_each_flag(flags,
                [&](auto flag, auto) { values.push_back(static_cast<std::uint64_t>(flag)); });
  std::size_t index = 0;
  std::size_t count = 0;
  const Flags defaults;
  for_each_flag(defaults, [&](auto flag, auto) {
    if (values[index++] != static_cast<std::uint64_t>(flag)) count = index;
  });
  out.write_list(std::span(values.data(), count),
                 [&](std::uint64_t value) { out.write_varint(value); });
  out.write_list(flags.syntax.conversions ? *flags.syntax.conversions : CharacterMap{},
                 [&](const auto& conversion) {
                   out.write_varint(conversion.first);
                   out.write_varint(conversion.second);
                 });
}

Flags read_flags(Decoder& in) {
  Flags flags;
  std::size_t remaining = in.read_count();
  for_each_flag(flags, [&](auto& flag, auto last_value) {
    if (remaining == 0) return;
    flag = in.read_enum(last_value);
    --remaining;
  });
  if (remaining != 0) throw_unsupported("an unknown Prolog flag");
  const auto read_code = [&] {
    const auto code = static_cast<char32_t>(in.read_varint(std::numeric_limits<char32_t>::max()));
    validate(is_code_point(code), "a character is out of range");
    return code;
  };
  CharacterMap conversions;
  in.read_list([&] { conversions.insert({read_code(), read_code()}); });
  flags.syntax.conversions =
      conversions.empty() ? nullptr : std::make_shared<CharacterMap>(std::move(conversions));
  return flags;
}

void transfer_operator(auto& codec, auto& definition) {
  codec.transfer_atom(definition.name);
  codec.transfer_varint(definition.op.priority, kMaxPriority);
  codec.transfer_enum(definition.op.type, OperatorType::Yf);
}

void transfer_operators(auto& codec, auto& definitions) {
  codec.transfer_list(definitions, [&](auto& definition) { transfer_operator(codec, definition); });
}

void transfer_random_state(auto& codec, auto& random) {
  codec.transfer_enum(random.origin, RandomState::Origin::Seed);
  if (random.origin != RandomState::Origin::None) codec.transfer_fixed64(random.position);
}

// Every member of LoadedLibrary except `library`.
void transfer_library_definitions(auto& codec, auto& loaded) {
  const auto transfer_functor = [&](auto& functor) { codec.transfer_functor(functor); };
  codec.transfer_list(loaded.predicates, transfer_functor);
  codec.transfer_list(loaded.functions, transfer_functor);
  transfer_operators(codec, loaded.hidden_operators);
}

// Whether Operators::define cannot turn `base` into `operators`: it only clears `extension`.
bool restores_extension(const Operators& operators, const Operators& base) {
  bool found = false;
  operators.for_each_symbol([&](Cell name) {
    found = found || (operators.find(name).extension && !base.find(name).extension);
  });
  return found;
}

// Format 1 has only the first two.
enum class OperatorsTag : std::uint8_t { Unchanged = 0, FromPredefined = 1, FromBase = 2 };

void write_operators(Encoder& out, const Settings& settings, const Settings& base,
                     const Layer& layer) {
  if (settings.operators == base.operators) return out.write_enum(OperatorsTag::Unchanged);
  const bool uses_predefined = restores_extension(*settings.operators, *base.operators);
  out.write_enum(uses_predefined ? OperatorsTag::FromPredefined : OperatorsTag::FromBase);
  const Settings& origin = uses_predefined ? layer.built_in().settings() : base;
  const auto changes = settings.operators->get_changes_from(*origin.operators);
  transfer_operators(out, changes);
}

std::shared_ptr<const Operators> read_operators(Decoder& in, const Settings& base,
                                                const Layer& layer) {
  const OperatorsTag tag = in.read_enum(OperatorsTag::FromBase);
  if (tag == OperatorsTag::Unchanged) return base.operators;
  const Settings& origin = tag == OperatorsTag::FromBase ? base : layer.built_in().settings();
  Operators operators = *origin.operators;
  std::vector<OperatorDefinition> changes;
  transfer_operators(in, changes);
  for (const auto& [name, op] : changes) operators.define(name, op.priority, op.type);
  return share_operators(std::move(operators), layer.account());
}

// Files are never removed from Settings, so only new and replaced ones are written.
void write_files(Encoder& out, const SourceFiles* files, const SourceFiles* inherited) {
  SourceFiles changed_files = files != nullptr && files != inherited ? *files : SourceFiles{};
  std::erase_if(changed_files, [&](const auto& file) {
    return inherited != nullptr && inherited->contains(file.first) &&
           inherited->at(file.first) == file.second;
  });
  out.write_list(changed_files, [&](const auto& file) {
    out.write_string(file.first);
    write_file_text(out, *file.second);
  });
}

void read_files(Decoder& in, Settings& settings, MemoryAccount& account) {
  SourceFiles files;
  in.read_list([&] {
    const std::string name(in.read_utf8());
    const std::shared_ptr<SourceFile> file = read_file_text(in, account);
    file->charge.add(kSourceFileEntryBytes + name.size());
    files[name] = file;
  });
  if (files.empty()) return;
  if (settings.files) files.insert(settings.files->begin(), settings.files->end());
  settings.files = std::make_shared<const SourceFiles>(std::move(files));
}

void write_libraries(Encoder& out, std::span<const LoadedLibrary> libraries) {
  out.write_list(libraries, [&](const LoadedLibrary& loaded) {
    out.write_string(loaded.library->alias());
    transfer_library_definitions(out, loaded);
  });
}

std::shared_ptr<const std::vector<LoadedLibrary>> read_libraries(Decoder& in,
                                                                 const ForeignCode& foreign) {
  auto libraries = std::make_shared<std::vector<LoadedLibrary>>();
  in.read_list([&] {
    LoadedLibrary& loaded =
        libraries->emplace_back(LoadedLibrary{foreign.get_library(in.read_utf8())});
    transfer_library_definitions(in, loaded);
  });
  return libraries->empty() ? nullptr : libraries;
}

// Whether `term` is Positions-Modes: two lists of equal length, the first of argument indexes.
bool are_table_modes(Heap& heap, Cell predicate, Cell term) {
  if (!has_kind(predicate, SymbolKind::Functor) || !heap.has_functor(term, functor("-"_atom, 2)))
    return false;
  const ListShape positions = list_shape(heap, heap.arg(term, 0));
  const ListShape modes = list_shape(heap, heap.arg(term, 1));
  if (positions.end != kNil || modes.end != kNil || positions.length != modes.length) return false;
  for (Cell remaining = heap.arg(term, 0); remaining != kNil; remaining = heap.tail(remaining)) {
    const Cell position = heap.head(remaining);
    if (!is_small_int(position) ||
        static_cast<std::size_t>(small_int_value(position)) >= functor_arity(predicate))
      return false;
  }
  return true;
}

// The engine uses the contents of these stores without checking them.
void validate_engine_stores(const Settings& settings, Symbols& symbols, MemoryAccount& account) {
  const DataStore& flags = settings.store(Store::Flag);
  for (const Cell key : flags.keys(account)) {
    const bool is_type = has_kind(key, SymbolKind::Functor) && is_atom(flags.find(key)->immediate);
    validate(is_atom(key) || is_type, "a flag is malformed");
  }
  const DataStore& modes = settings.store(Store::Modes);
  for (const Cell key : modes.keys(account)) {
    Heap heap(symbols, account);
    validate(are_table_modes(heap, key, modes.find(key)->load(heap)),
             "a table's modes are malformed");
  }
}

// Encodes the first `store_count` stores, and all other members, relative to `base`.
void write_settings(Encoder& out, const Settings& settings, const Settings& base,
                    std::size_t store_count, const Layer& layer) {
  write_flags(out, settings.flags);
  write_operators(out, settings, base, layer);
  out.write_varint(store_count);
  for (std::size_t store = 0; store < store_count; ++store) {
    settings.stores.at(store).save(out, base.stores.at(store), layer.account());
  }
  write_files(out, settings.files.get(), base.files.get());
  if (out.write_bool(settings.libraries != base.libraries)) {
    write_libraries(out, settings.libraries ? std::span(*settings.libraries)
                                            : std::span<const LoadedLibrary>());
  }
  transfer_random_state(out, settings.random);
  transfer_settings_sections(out, settings);
}

Settings read_settings(Decoder& in, const Settings& base, const Layer& layer,
                       const ForeignCode& foreign) {
  // The members that are not encoded as differences keep their defaults unless they are present.
  Settings settings{.flags = read_flags(in),
                    .operators = read_operators(in, base, layer),
                    .stores = base.stores,
                    .files = base.files,
                    .libraries = base.libraries};
  const std::size_t store_count = in.read_count();
  if (store_count > kSessionStores) throw_unsupported("an unknown data store");
  for (DataStore& store : std::span(settings.stores).first(store_count)) {
    store.restore(in, layer.account());
  }
  if (store_count != 0) validate_engine_stores(settings, in.get_symbols(), layer.account());
  read_files(in, settings, layer.account());
  if (in.read_bool()) settings.libraries = read_libraries(in, foreign);
  transfer_random_state(in, settings.random);
  transfer_settings_sections(in, settings);
  return settings;
}

}  // namespace

void save_settings(Encoder& out, const Settings& settings, const Layer& layer) {
  write_settings(out, settings, layer.parent()->settings(), kSessionStores, layer);
}

Settings restore_settings(Decoder& in, const Layer& layer, const ForeignCode& foreign) {
  return read_settings(in, layer.parent()->settings(), layer, foreign);
}

bool are_equal_except_stores(const Settings& left, const Settings& right) {
  // The binding stops this from compiling once Settings has another member.
  const auto& [flags, operators, stores, files, libraries, random] = left;
  return flags == right.flags && operators == right.operators && files == right.files &&
         libraries == right.libraries && random == right.random;
}

void write_settings_changes(Encoder& out, const Layer& layer, const Settings& saved) {
  write_settings(out, layer.settings(), saved, 0, layer);
}

void read_settings_changes(Decoder& in, Layer& layer, const ForeignCode& foreign) {
  layer.settings() = read_settings(in, layer.settings(), layer, foreign);
}

// A section list, in which each changed store has its index plus one as the tag.
void write_store_changes(Encoder& out, const Layer& layer) {
  for (SectionTag index = 0; index < kSessionStores; ++index) {
    const DataStore& store = layer.settings().stores.at(index);
    if (out.write_section(index + 1, store.has_changes())) {
      store.save_changes(out, layer.parent()->settings().stores.at(index), layer.account());
    }
  }
  out.end_sections();
}

void read_store_changes(Decoder& in, Layer& layer) {
  Settings& settings = layer.settings();
  for (SectionTag index = 0; index < kSessionStores; ++index) {
    if (!in.read_section(index + 1)) continue;
    settings.stores.at(index).restore_changes(in, layer.parent()->settings().stores.at(index),
                                              layer.account());
    if (static_cast<Store>(index) == Store::Flag || static_cast<Store>(index) == Store::Modes) {
      validate_engine_stores(settings, in.get_symbols(), layer.account());
    }
  }
  in.end_sections();
}

}  // namespace resolvent
