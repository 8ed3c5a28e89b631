#include "engine/compiler/code.hpp"

namespace resolvent {

Decoded::Decoded(const Word* instruction)
    : op(static_cast<Op>(*instruction)), start(instruction), next(instruction + 1) {
  const auto read_wide_operand = [this] { return std::exchange(next, next + 2); };
  for (const char kind : info(op).format) {
    const bool is_counted = kind == 'U' || kind == 'D' || kind == 'T';
    for (Word count = is_counted ? *next++ : 1; count > 0; --count) {
      switch (kind) {
        case 'u':
        case 'U': uses.push_back(*next++); break;
        case 'd':
        case 'D': defs.push_back(*next++); break;
        case 'i': number = *next++; break;
        case 'l': labels.push_back(start + *next++); break;
        case 'c': cell = read_wide<Cell>(read_wide_operand()); break;
        case 'p': address = read_wide<const void*>(read_wide_operand()); break;
        case 'T': {
          const auto key = read_wide<Cell>(read_wide_operand());
          const Word* target = start + *next++;
          if (key != kNoCell) cases.emplace_back(key, target);
          break;
        }
        default: site = read_wide<const Site*>(read_wide_operand());
      }
    }
  }
}

}  // namespace resolvent
