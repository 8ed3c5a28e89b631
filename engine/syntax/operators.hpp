// The operator table.
#pragma once

#include <array>
#include <optional>
#include <string_view>
#include <vector>

#include "engine/term/symbols.hpp"

namespace resolvent {

inline constexpr int kMaxPriority = 1200;
inline constexpr int kArgumentPriority = 999;

enum class Fixity : std::uint8_t { Prefix, Infix, Postfix };
enum class OperatorType : std::uint8_t { Fx, Fy, Xfx, Xfy, Yfx, Xf, Yf };

constexpr Fixity fixity_of(OperatorType type) {
  if (type <= OperatorType::Fy) return Fixity::Prefix;
  return type <= OperatorType::Yfx ? Fixity::Infix : Fixity::Postfix;
}
// Returns the type's name, such as "xfy".
std::string_view operator_type_name(OperatorType type);
std::optional<OperatorType> operator_type_named(std::string_view name);

struct Operator {
  std::uint16_t priority = 0;  // zero when there is no such operator
  OperatorType type = OperatorType::Fx;

  explicit operator bool() const { return priority != 0; }
  bool operator==(const Operator&) const = default;
  // The maximum priority of each operand.
  int left() const {
    return priority - (type == OperatorType::Yfx || type == OperatorType::Yf ? 0 : 1);
  }
  int right() const {
    return priority - (type == OperatorType::Xfy || type == OperatorType::Fy ? 0 : 1);
  }
};

// The operator definitions of one atom.
struct OperatorUses {
  std::array<Operator, 3> by_fixity;
  // Predefined, but not by the standard: under `iso` the atom can still be an operand.
  bool extension = false;

  Operator prefix() const { return by_fixity[0]; }
  Operator infix() const { return by_fixity[1]; }
  Operator postfix() const { return by_fixity[2]; }
  Operator operator[](Fixity fixity) const { return by_fixity[static_cast<std::size_t>(fixity)]; }
  bool any() const { return prefix() || infix() || postfix(); }
};

struct OperatorDefinition {
  Cell name;
  Operator op;
};

// A value type: sessions share a const table, which any thread may read, and copy it to modify it.
class Operators {
 public:
  static Operators standard(Symbols& symbols);

  // If `name` is not an operator, every priority in the result is zero.
  const OperatorUses& find(Cell name) const { return slots_[find_slot_index(name)].uses; }
  // Replaces the atom's operator of the same fixity. Priority zero removes it.
  void define(Cell name, int priority, OperatorType type);
  // In the order of the atoms' ids.
  std::vector<OperatorDefinition> all() const;
  // The definitions that turn `base` into this table.
  std::vector<OperatorDefinition> get_changes_from(const Operators& base) const;
  // Calls `visit` on each atom that the table holds.
  template <typename Visit>
  void for_each_symbol(const Visit& visit) const {
    for (const Slot& slot : slots_) {
      if (slot.name != kNoCell) visit(slot.name);
    }
  }
  std::size_t bytes() const { return slots_.size() * sizeof(Slot); }

 private:
  struct Slot {
    Cell name = kNoCell;
    OperatorUses uses;
  };

  std::size_t find_slot_index(Cell name) const {
    const std::size_t mask = slots_.size() - 1;
    std::size_t index = (mix(bits(name)) >> 40) & mask;
    while (slots_[index].name != name && slots_[index].name != kNoCell) index = (index + 1) & mask;
    return index;
  }
  OperatorUses& find_or_insert(Cell name);

  std::vector<Slot> slots_ = std::vector<Slot>(256);
  std::size_t used_slot_count_ = 0;
};

}  // namespace resolvent
