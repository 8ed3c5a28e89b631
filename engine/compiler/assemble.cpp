// Encodes each instruction according to its format, hot code first.
#include <algorithm>

#include "engine/compiler/passes.hpp"

namespace resolvent {
namespace {

class Assembler {
 public:
  Assembler(Compilation& compilation, const Allocation& allocation)
      : unit_(compilation.unit),
        ir_(compilation.ir),
        allocation_(allocation),
        code_(compilation.code),
        words_(code_.words),
        label_offsets_(ir_.label_count()) {}

  void run() {
    std::vector<const Instruction*> order;
    for (const bool cold : {false, true}) {
      for (const Instruction& instruction : ir_.code) {
        if (instruction.cold == cold) order.push_back(&instruction);
      }
    }
    for (std::size_t index = 0; index < order.size(); ++index) {
      if (!jumps_to_next(std::span(order).subspan(index))) add_instruction(*order[index]);
    }
    resolve_references();
  }

 private:
  struct Reference {
    std::size_t operand_offset;
    std::size_t instruction_offset;
    Label label;
  };
  struct PendingSite {
    // The site resumes at `label`, or at `offset` if `label` is kNoLabel.
    Label label;
    std::size_t offset;
    std::size_t first_live;
    std::size_t live_count;
  };

  static bool jumps_to_next(std::span<const Instruction* const> remaining) {
    if (remaining[0]->op != Op::Jump) return false;
    for (std::size_t index = 1; index < remaining.size() && remaining[index]->op == Op::Label;
         ++index) {
      if (static_cast<Label>(remaining[index]->number) == remaining[0]->labels[0]) return true;
    }
    return false;
  }

  void add_instruction(const Instruction& instruction) {
    switch (instruction.op) {
      case Op::Label: label_offsets_[instruction.number] = words_.size(); return;
      case Op::Move:
      case Op::Shuffle: return add_moves(instruction);
      default: return encode(instruction);
    }
  }

  // Orders parallel moves so that none overwrites the source of a later move.
  void add_moves(const Instruction& instruction) {
    struct Move {
      Operand to;
      Operand from;
    };
    boost::container::small_vector<Move, 8> moves;
    for (std::size_t i = 0; i < instruction.defs.size(); ++i) {
      const Move move{allocation_.operand(instruction.defs[i]),
                      allocation_.operand(instruction.uses[i])};
      if (move.to != move.from) moves.push_back(move);
    }
    const auto add_move = [this](Move move) {
      words_.insert(words_.end(), {static_cast<Word>(Op::Move), move.to, move.from});
    };
    while (!moves.empty()) {
      const auto ready = std::ranges::find_if(moves, [&moves](const Move& move) {
        return !std::ranges::contains(moves, move.to, &Move::from);
      });
      if (ready != moves.end()) {
        add_move(*ready);
        moves.erase(ready);
      } else {
        add_move({kDiscard, std::exchange(moves[0].from, kDiscard)});
      }
    }
  }

  template <typename T>
  void add_wide(T value) {
    const auto halves = std::bit_cast<std::array<Word, 2>>(value);
    words_.append_range(halves);
  }

  void add_label(Label label, std::size_t start) {
    references_.push_back({words_.size(), start, label});
    words_.push_back(0);
  }

  void add_counted_operands(const Regs& registers) {
    words_.push_back(static_cast<Word>(registers.size()));
    for (const Reg reg : registers) words_.push_back(allocation_.operand(reg));
  }

  void add_table(const Instruction& instruction, std::size_t start) {
    const std::size_t size = std::bit_ceil(instruction.keys.size() * 3);
    std::vector<std::pair<Cell, Label>> entries(size, {kNoCell, instruction.labels[0]});
    for (std::size_t k = 0; k < instruction.keys.size(); ++k) {
      std::size_t index = SwitchEntry::home(instruction.keys[k], size);
      while (entries[index].first != kNoCell) index = (index + 1) % size;
      entries[index] = {instruction.keys[k], instruction.labels[k + 1]};
    }
    words_.push_back(static_cast<Word>(size));
    for (const auto& [key, label] : entries) {
      add_wide(key);
      add_label(label, start);
    }
  }

  void add_site(const Instruction& instruction, char kind, std::size_t start) {
    Site& site = code_.sites.emplace_back();
    site.predicate = unit_.predicate;
    site.code = &code_;
    site.index = pending_sites_.size();
    site.clause = instruction.clause;
    site.line = unit_.clauses[instruction.clause].line;
    site.has_frame = instruction.has_frame;
    site.soft = instruction.soft;
    const bool returns = instruction.op == Op::Call || instruction.op == Op::CallNamed;
    site.kind = returns ? SiteKind::Return : SiteKind::Inline;
    if (kind == 'a') {
      site.kind = SiteKind::Alternative;
      site.arguments = instruction.number;
      site.concludes = instruction.concludes;
    }
    add_wide(&site);
    // A site that resumes after its instruction is that instruction's last operand.
    pending_sites_.push_back({kind == 'a' ? instruction.labels[0] : kNoLabel,
                              kind == 's' ? words_.size() : start, code_.live_operands.size(),
                              instruction.live.size()});
    for (const Reg reg : instruction.live) code_.live_operands.push_back(allocation_.operand(reg));
  }

  void encode(const Instruction& instruction) {
    const std::size_t start = words_.size();
    words_.push_back(static_cast<Word>(instruction.op));
    auto use = instruction.uses.begin();
    auto def = instruction.defs.begin();
    auto label = instruction.labels.begin();
    for (const char kind : info(instruction.op).format) {
      switch (kind) {
        case 'u': words_.push_back(allocation_.operand(*use++)); break;
        case 'd': words_.push_back(allocation_.operand(*def++)); break;
        case 'U': add_counted_operands(instruction.uses); break;
        case 'D': add_counted_operands(instruction.defs); break;
        case 'l': add_label(*label++, start); break;
        case 'c': add_wide(instruction.cell); break;
        case 'p': add_wide(instruction.address); break;
        case 'T': add_table(instruction, start); break;
        case 'i':
          words_.push_back(instruction.op == Op::Allocate
                               ? allocation_.frame_bytes[instruction.number]
                               : instruction.number);
          break;
        default: add_site(instruction, kind, start);
      }
    }
  }

  void resolve_references() {
    for (const auto& [operand_offset, instruction_offset, label] : references_) {
      words_[operand_offset] = static_cast<Word>(label_offsets_[label] - instruction_offset);
    }
    for (const Word bytes : allocation_.frame_bytes) {
      code_.frame_bytes = std::max(code_.frame_bytes, bytes);
    }
    words_.shrink_to_fit();
    code_.live_operands.shrink_to_fit();
    for (Site& site : code_.sites) {
      const auto& [label, offset, first_live, live_count] = pending_sites_[site.index];
      site.resume = &words_[label != kNoLabel ? label_offsets_[label] : offset];
      site.live = std::span(code_.live_operands).subspan(first_live, live_count);
    }
    code_.charge.add(sizeof(Code) + code_.sites.size() * sizeof(Site) +
                     (words_.size() + code_.live_operands.size()) * sizeof(Word));
  }

  const Unit& unit_;
  const Ir& ir_;
  const Allocation& allocation_;
  Code& code_;
  std::vector<Word>& words_;
  std::vector<std::size_t> label_offsets_;
  std::vector<Reference> references_;
  std::vector<PendingSite> pending_sites_;
};

}  // namespace

void assemble(Compilation& compilation, const Allocation& allocation) {
  Assembler(compilation, allocation).run();
}

}  // namespace resolvent
