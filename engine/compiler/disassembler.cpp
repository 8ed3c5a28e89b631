#include "engine/compiler/disassembler.hpp"

#include <map>

namespace resolvent {
namespace {

std::string format_operand(Operand operand) {
  constexpr auto kOperandStride = static_cast<Operand>(kCellBytes);
  if (operand == kDiscard) return "_";
  return operand >= 0 ? "x" + std::to_string(operand / kOperandStride)
                      : "y" + std::to_string((-operand - kFrameHeaderBytes) / kOperandStride - 1);
}

std::string format_cell(Cell cell, const Symbols& symbols) {
  if (is_small_int(cell)) return std::to_string(small_int_value(cell));
  if (is_small_float(cell)) return std::to_string(small_float_value(cell));
  const std::string name(symbols.text(cell));
  return is_atom(cell) ? name : name + "/" + std::to_string(functor_arity(cell));
}

std::vector<const Word*> get_jump_targets(const Decoded& decoded) {
  std::vector<const Word*> targets(decoded.labels.begin(), decoded.labels.end());
  if (info(decoded.op).format == "a") targets.push_back(decoded.site->resume);
  return targets;
}

}  // namespace

std::string listing(const Code& code, const Symbols& symbols) {
  std::vector<Decoded> instructions;
  std::map<const Word*, std::string> labels;
  for (const Word* pc = code.words.data(); pc != code.words.data() + code.words.size();) {
    const Decoded& decoded = instructions.emplace_back(pc);
    for (const Word* target : get_jump_targets(decoded)) labels[target];
    for (const auto& [key, target] : decoded.cases) labels[target];
    pc = decoded.next;
  }
  std::size_t count = 0;
  for (auto& [target, name] : labels) name = "L" + std::to_string(count++);

  std::string text;
  for (const Decoded& decoded : instructions) {
    const auto append_word = [&text](const std::string& word) { text += " " + word; };
    if (labels.contains(decoded.start)) text += labels[decoded.start] + ": ";
    text += info(decoded.op).name;
    for (const Operand def : decoded.defs) append_word(format_operand(def));
    if (!decoded.defs.empty() && (!decoded.uses.empty() || decoded.cell != kNoCell))
      append_word("<-");
    for (const Operand use : decoded.uses) append_word(format_operand(use));
    if (decoded.cell != kNoCell) append_word(format_cell(decoded.cell, symbols));
    if (info(decoded.op).format.contains('i')) {
      append_word("#" + std::to_string(decoded.number));
    }
    for (const Word* target : get_jump_targets(decoded)) append_word(labels[target]);
    std::multimap<std::string, std::string> cases;
    for (const auto& [key, target] : decoded.cases) {
      cases.emplace(labels[target], format_cell(key, symbols));
    }
    for (const auto& [label, key] : cases) append_word(std::string(key).append(":").append(label));
    text += "\n";
  }
  return text;
}

}  // namespace resolvent
