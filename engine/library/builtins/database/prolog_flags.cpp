#include "engine/library/builtins/database/prolog_flags.hpp"

#include <charconv>

#include "engine/library/builtins/arithmetic/operands.hpp"
#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/library/builtins/embedded_prolog.hpp"
#include "engine/library/builtins/io/streams.hpp"
#include "engine/machine/library.hpp"
#include "engine/syntax/reader.hpp"

namespace resolvent {
namespace {

using FlagValueNames = std::array<std::string_view, 4>;

// A flag that has a field in Flags. `value_names` is indexed by the field's value.
struct EngineFlag {
  std::string_view name;
  FlagValueNames value_names;
  std::size_t (*get)(const Flags&);
  void (*set)(Flags&, std::size_t);
};

template <typename Field>
constexpr EngineFlag make_engine_flag(std::string_view name, FlagValueNames value_names,
                                      Field /*field*/) {
  return {name, value_names,
          [](const Flags& flags) { return static_cast<std::size_t>(Field{}(flags)); },
          [](Flags& flags, std::size_t index) {
            auto& field = Field{}(flags);
            field = static_cast<std::remove_reference_t<decltype(field)>>(index);
          }};
}

constexpr FlagValueNames kBooleanNames{"false", "true"};
constexpr FlagValueNames kOnOffNames{"off", "on"};

// clang-format off
constexpr auto kEngineFlags = std::to_array({
    make_engine_flag("iso", kBooleanNames, [](auto& flags) -> auto& { return flags.syntax.iso; }),
    make_engine_flag("double_quotes", {"codes", "chars", "atom", "string"},
                [](auto& flags) -> auto& { return flags.syntax.double_quotes; }),
    make_engine_flag("back_quotes", {"codes", "chars", "atom", "string"},
                [](auto& flags) -> auto& { return flags.syntax.back_quotes; }),
    make_engine_flag("character_escapes", kBooleanNames,
                [](auto& flags) -> auto& { return flags.syntax.character_escapes; }),
    make_engine_flag("char_conversion", kBooleanNames,
                [](auto& flags) -> auto& { return flags.syntax.char_conversion; }),
    make_engine_flag("unknown", {"error", "fail", "warning"},
                [](auto& flags) -> auto& { return flags.unknown; }),
    make_engine_flag("occurs_check", {"false", "true", "error"},
                [](auto& flags) -> auto& { return flags.occurs_check; }),
    make_engine_flag("last_call_optimization", kOnOffNames,
                [](auto& flags) -> auto& { return flags.last_call_optimization; }),
    make_engine_flag("last_call_optimisation", kBooleanNames,
                [](auto& flags) -> auto& { return flags.last_call_optimization; }),
    make_engine_flag("track_variables", kOnOffNames,
                [](auto& flags) -> auto& { return flags.track_variables; }),
    make_engine_flag("var_prefix", kBooleanNames,
                [](auto& flags) -> auto& { return flags.syntax.var_prefix; }),
    make_engine_flag("allow_variable_name_as_functor", kBooleanNames,
                [](auto& flags) -> auto& { return flags.syntax.allow_variable_name_as_functor; }),
    make_engine_flag("character_escapes_unicode", kBooleanNames,
                [](auto& flags) -> auto& { return flags.syntax.character_escapes_unicode; }),
    make_engine_flag("float_overflow", {"infinity", "error"},
                [](auto& flags) -> auto& { return flags.float_traps.overflow; }),
    make_engine_flag("float_zero_div", {"infinity", "error"},
                [](auto& flags) -> auto& { return flags.float_traps.zero_division; }),
    make_engine_flag("float_undefined", {"nan", "error"},
                [](auto& flags) -> auto& { return flags.float_traps.undefined; }),
    make_engine_flag("float_underflow", {"ignore", "error"},
                [](auto& flags) -> auto& { return flags.float_traps.underflow; }),
    make_engine_flag("write_attributes", {"ignore", "dots", "write", "portray"},
                [](auto& flags) -> auto& { return flags.write_attributes; }),
});
// clang-format on

// The values that a stored flag can be set to.
enum class FlagDomain : std::uint8_t {
  ReadOnly,
  // SWI-Prolog has other values, whose behaviour is not implemented.
  DefaultOnly,
  Boolean,
  BooleanOrDefault,
  List,
  Encoding,
};

// A built-in flag without a field in Flags. Once it is set, its value is in Store::Flag.
struct StoredFlag {
  std::string_view name;
  // Prolog text; empty if the flag has no value.
  std::string_view default_value;
  FlagDomain domain = FlagDomain::ReadOnly;
};

constexpr auto kStoredFlags = std::to_array<StoredFlag>({
    {"bounded", "false"},
    {"max_integer", "9223372036854775807"},
    {"min_integer", "-9223372036854775808"},
    {"max_tagged_integer", "1152921504606846975"},
    {"min_tagged_integer", "-1152921504606846976"},
    {"float_max", "1.7976931348623157e308"},
    {"float_min", "2.2250738585072014e-308"},
    {"float_max_integer", "9007199254740992.0"},
    {"integer_rounding_function", "toward_zero"},
    {"max_arity", "16777215"},
    {"max_procedure_arity", "1024"},
    {"max_char_code", "1114111"},
    {"dialect", "swi"},
    {"version", "90004"},
    {"version_data", "swi(9,0,4,[])"},
    {"threads", "false"},
    {"traditional", "false"},
    {"cpu_count", "1"},
    {"argv", "[]", FlagDomain::List},
    {"print_write_options", "[portray(true),quoted(true),numbervars(true)]", FlagDomain::List},
    {"encoding", "utf8", FlagDomain::Encoding},
    {"stream_type_check", "loose", FlagDomain::BooleanOrDefault},
    {"fileerrors", "true", FlagDomain::Boolean},
    // These three flags have no effect on results.
    {"debug", "false", FlagDomain::Boolean},
    {"gc", "true", FlagDomain::Boolean},
    {"optimise", "false", FlagDomain::Boolean},
    {"access_level", "user", FlagDomain::DefaultOnly},
    {"allow_dot_in_atom", "false", FlagDomain::DefaultOnly},
    {"autoload", "true", FlagDomain::DefaultOnly},
    {"determinism_error", "error", FlagDomain::DefaultOnly},
    {"emulated_dialect", "swi", FlagDomain::DefaultOnly},
    {"file_name_case_handling", "case_sensitive", FlagDomain::DefaultOnly},
    {"file_name_variables", "false", FlagDomain::DefaultOnly},
    {"float_format", "''", FlagDomain::DefaultOnly},
    {"float_rounding", "to_nearest", FlagDomain::DefaultOnly},
    {"heartbeat", "0", FlagDomain::DefaultOnly},
    {"max_answers_for_subgoal", "", FlagDomain::DefaultOnly},
    {"max_integer_size", "", FlagDomain::DefaultOnly},
    {"max_rational_size", "", FlagDomain::DefaultOnly},
    {"max_table_answer_size", "", FlagDomain::DefaultOnly},
    {"max_table_subgoal_size", "", FlagDomain::DefaultOnly},
    {"on_error", "print", FlagDomain::DefaultOnly},
    {"on_warning", "print", FlagDomain::DefaultOnly},
    {"prefer_rationals", "false", FlagDomain::DefaultOnly},
    {"protect_static_code", "false", FlagDomain::DefaultOnly},
    {"rational_syntax", "compatibility", FlagDomain::DefaultOnly},
    {"sandboxed_load", "false", FlagDomain::DefaultOnly},
    {"table_subsumptive", "false", FlagDomain::DefaultOnly},
    {"user_flags", "silent", FlagDomain::DefaultOnly},
});

template <typename Table>
const typename Table::value_type* find_by_name(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Table::value_type::name);
  return found == table.end() ? nullptr : &*found;
}

// `true` and `on` are equivalent, as are `false` and `off`.
std::optional<bool> parse_flag_boolean(Cell value) {
  if (value == "true"_atom || value == "on"_atom) return true;
  if (value == "false"_atom || value == "off"_atom) return false;
  return std::nullopt;
}

// Returns the key under which a user-defined flag's type, or read_only, is stored.
Cell make_type_key(Cell name) { return functor(name, 1); }

PrologError make_invalid_flag_value_error(const Flags& flags, Heap& heap, Cell name, Cell value,
                                          bool is_boolean) {
  if (flags.iso()) return domain_error(heap, "flag_value", heap.make("+"_atom, {name, value}));
  if (is_boolean) return type_error(heap, "bool", value);
  return domain_error(heap, heap.atom_text(name), value);
}

void set_engine_flag(const EngineFlag& flag, Flags& flags, Heap& heap, Cell name, Cell value) {
  for (std::size_t index = 0; index < flag.value_names.size(); ++index) {
    if (flag.value_names.at(index).empty()) break;
    const Cell value_name = heap.atom(flag.value_names.at(index));
    if (value_name != value && (!parse_flag_boolean(value_name) ||
                                parse_flag_boolean(value_name) != parse_flag_boolean(value)))
      continue;
    flag.set(flags, index);
    // ISO Prolog has no string type.
    if (flag.name == "iso" && flags.iso() && flags.syntax.double_quotes == DoubleQuotes::String) {
      flags.syntax.double_quotes = DoubleQuotes::Codes;
    }
    return;
  }
  throw make_invalid_flag_value_error(flags, heap, name, value, flag.value_names == kBooleanNames);
}

// Returns kNoCell if `flag` has no default value.
Cell make_default_value(const StoredFlag& flag, const Settings& settings, Heap& heap) {
  if (flag.default_value.empty()) return kNoCell;
  const SyntaxFlags syntax;
  Reader reader(heap, *settings.operators, syntax, flag.default_value);
  reader.read_whole();
  return heap.deref(reader.term());
}

// Returns the value to store, or throws.
Cell convert_stored_value(const StoredFlag& flag, const Settings& settings, Heap& heap, Cell name,
                          Cell value) {
  if (flag.domain == FlagDomain::ReadOnly) throw permission_error(heap, "modify", "flag", name);
  if (flag.domain == FlagDomain::List) {
    read_list(heap, value);
    return value;
  }
  if (flag.domain == FlagDomain::Encoding) {
    read_encoding(heap, value);
    return value;
  }
  const std::optional<bool> boolean_value = parse_flag_boolean(value);
  const Cell normalized = !boolean_value ? value : *boolean_value ? "true"_atom : "false"_atom;
  if (normalized == make_default_value(flag, settings, heap)) return normalized;
  if (flag.domain == FlagDomain::DefaultOnly) {
    throw make_unsupported_error(heap, flag.name, value,
                                 flag.default_value.empty() ? "this flag is not supported"
                                                            : "the only supported value is " +
                                                                  std::string(flag.default_value));
  }
  if (!boolean_value)
    throw make_invalid_flag_value_error(settings.flags, heap, name, value,
                                        flag.domain == FlagDomain::Boolean);
  return normalized;
}

// For a user-defined flag. Returns the value to store, or throws.
Cell convert_typed_value(Heap& heap, Cell name, Cell type, Cell value) {
  const std::string_view type_name = heap.atom_text(type);
  if (type_name == "read_only") throw permission_error(heap, "modify", "flag", name);
  if (type_name == "boolean") {
    const std::optional<bool> boolean_value = parse_flag_boolean(value);
    if (!boolean_value) throw type_error(heap, "bool", value);
    return *boolean_value ? "true"_atom : "false"_atom;
  }
  if ((type_name == "atom" && !is_atom(value)) ||
      (type_name == "integer" && !heap.is_integer(value)) ||
      (type_name == "float" && !heap.is_number(value))) {
    throw type_error(heap, type_name, value);
  }
  return type_name == "float" ? heap.make_float(to_float(heap, value)) : value;
}

bool is_built_in_flag(const Heap& heap, Cell name) {
  return find_by_name(kEngineFlags, heap.atom_text(name)) != nullptr ||
         find_by_name(kStoredFlags, heap.atom_text(name)) != nullptr;
}

void remove_stored_flags(Settings& settings, Heap& heap, bool built_in) {
  DataStore& stored = settings.store(Store::Flag);
  for (const Cell key : stored.keys(heap.account())) {
    if (is_built_in_flag(heap, key) == built_in) stored.set(heap, key, kNoCell);
  }
}

Outcome current_flag(Request& request) {
  Heap& heap = request.heap();
  const Settings& settings = request.layer().settings();
  if (!is_var(request[0])) {
    const Cell value = flag_value(settings, heap, request.atom(0));
    if (value != kNoCell) return request.unify(1, value);
    if (settings.flags.iso()) throw domain_error(heap, "prolog_flag", request[0]);
    return Outcome::No;
  }
  Buffer<Cell> flags(heap.account());
  for (const EngineFlag& flag : kEngineFlags) flags.push_back(heap.atom(flag.name));
  for (const StoredFlag& flag : kStoredFlags) {
    if (!flag.default_value.empty()) flags.push_back(heap.atom(flag.name));
  }
  heap.mark_unrepeatable();
  for (const Cell key : settings.store(Store::Flag).keys(heap.account())) {
    if (is_atom(key) && !is_built_in_flag(heap, key)) flags.push_back(key);
  }
  for (Cell& flag : flags) flag = heap.make("-"_atom, {flag, flag_value(settings, heap, flag)});
  return each_match(request, heap.make("-"_atom, {request[0], request[1]}), flags);
}

Outcome emit_set_flag(Request& request) {
  request.emit(effect::SetFlag{strip_module(request.heap(), request[0]), request[1]});
  return Outcome::Yes;
}

// tuProlog's set_flag/2 sets a Prolog flag, and SWI-Prolog's a counter of flag/3. This does both.
Outcome set_flag_and_counter(Request& request) {
  emit_set_flag(request);
  if (is_atom(request[0]) && !is_built_in_flag(request.heap(), request[0])) {
    request.emit(effect::SetData{Store::Counter, request[0], request[1]});
  }
  return Outcome::Yes;
}

// '$create_flag'(Name, Value, Type, Access).
Outcome create_flag(Request& request) {
  Heap& heap = request.heap();
  const Cell name = request.atom(0);
  if (is_built_in_flag(heap, name)) return emit_set_flag(request);
  const Cell read_only = heap.atom("read_only");
  const DataStore::Entry* old_type =
      request.layer().settings().store(Store::Flag).find(make_type_key(name));
  if (old_type != nullptr && old_type->immediate == read_only) {
    throw permission_error(heap, "modify", "flag", name);
  }
  const Cell type = request.atom(2);
  request.emit(
      effect::SetData{Store::Flag, name, convert_typed_value(heap, name, type, request.bound(1))});
  request.emit(effect::SetData{Store::Flag, make_type_key(name),
                               request[3] == read_only ? read_only : type});
  return Outcome::Yes;
}

// '$stored_flag'(+Name, -Value) fails if the flag has not been set, even under `iso`.
Outcome get_stored_flag(Request& request) {
  Heap& heap = request.heap();
  const Cell value =
      find_stored_flag(request.layer().settings(), heap, heap.atom_text(request.atom(0)));
  return value == kNoCell ? Outcome::No : request.unify(1, value);
}

}  // namespace

Cell flag_value_from_text(Heap& heap, std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? heap.make_integer(number) : heap.atom(text);
}

Cell flag_value(const Settings& settings, Heap& heap, Cell name) {
  const std::string_view text = heap.atom_text(name);
  Cell value = kNoCell;
  if (const EngineFlag* flag = find_by_name(kEngineFlags, text)) {
    value = heap.atom(flag->value_names.at(flag->get(settings.flags)));
  } else if (const DataStore::Entry* stored = settings.store(Store::Flag).find(name)) {
    value = stored->load(heap);
  } else if (const StoredFlag* built_in = find_by_name(kStoredFlags, text)) {
    value = make_default_value(*built_in, settings, heap);
  }
  if (settings.flags.iso() && (text == "debug" || text == "char_conversion")) {
    return value == "true"_atom ? "on"_atom : "off"_atom;
  }
  return value;
}

Cell find_stored_flag(const Settings& settings, Heap& heap, std::string_view name) {
  const Cell key = heap.symbols().find(name);
  const DataStore::Entry* stored = key == kNoCell ? nullptr : settings.store(Store::Flag).find(key);
  return stored == nullptr ? kNoCell : heap.deref(stored->load(heap));
}

void set_flag(Settings& settings, Heap& heap, Cell name, Cell value) {
  if (is_var(name) || is_var(value)) throw instantiation_error(heap);
  read_atom(heap, name);
  if (const EngineFlag* flag = find_by_name(kEngineFlags, heap.atom_text(name))) {
    set_engine_flag(*flag, settings.flags, heap, name, value);
    return;
  }
  DataStore& stored = settings.store(Store::Flag);
  if (const StoredFlag* flag = find_by_name(kStoredFlags, heap.atom_text(name))) {
    value = convert_stored_value(*flag, settings, heap, name, value);
  } else if (const DataStore::Entry* type = stored.find(make_type_key(name))) {
    value = convert_typed_value(heap, name, type->immediate, value);
  } else if (settings.flags.iso() && stored.find(name) == nullptr) {
    throw domain_error(heap, "prolog_flag", name);
  }
  stored.set(heap, name, value);
}

void reset_flags(Settings& settings, Heap& heap) {
  remove_stored_flags(settings, heap, true);
  settings.flags = {};
}

void clear_flags(Settings& settings, Heap& heap) { remove_stored_flags(settings, heap, false); }

void merge_flags(const Flags& origin, const Flags& changed, Flags& target) {
  for (const EngineFlag& flag : kEngineFlags) {
    if (flag.get(changed) != flag.get(origin)) flag.set(target, flag.get(changed));
  }
  const auto& old_conversions = origin.syntax.conversions;
  const auto& new_conversions = changed.syntax.conversions;
  if (old_conversions && new_conversions ? *old_conversions != *new_conversions
                                         : old_conversions != new_conversions)
    target.syntax.conversions = new_conversions;
}

void add_prolog_flags(Library& library) {
  library.topic("Flags", Protection::Iso);
  library.lazy({"current_prolog_flag", 2}, "?Name, ?Value: Each flag.", 0, current_flag);
  library.deterministic({"set_prolog_flag", 2}, "+Name, +Value: Sets a flag for the session.",
                        emit_set_flag, Purity::Changes);
  library.topic("Flags", Protection::Library);
  library.lazy({"current_flag", 2}, "?Name, ?Value: The same as current_prolog_flag/2.", 0,
               current_flag);
  library.deterministic({"set_flag", 2},
                        "+Name, +Value: As set_prolog_flag/2; get_flag/2 sees a new name too.",
                        set_flag_and_counter, Purity::Changes);
  library.clauses(embedded_prolog("builtins/database/prolog_flags.pl"));
  library.topic("Flags", Protection::Internal);
  library.deterministic({"$create_flag", 4}, "", create_flag, Purity::Changes);
  library.deterministic({"$stored_flag", 2}, "", get_stored_flag);
}

}  // namespace resolvent
