#include "engine/compiler/verifier.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "engine/term/heap.hpp"

namespace resolvent {
namespace {

struct BytecodeError {
  std::size_t offset;
  std::string_view message;
};

constexpr auto kOperandBytes = static_cast<Operand>(kCellBytes);

// The checks of one instruction at a time. After run(), Decoded is safe on every instruction.
class EncodingVerifier {
 public:
  explicit EncodingVerifier(const Code& code) : code_(code), is_start_(code.words.size()) {
    for (const Site& site : code.sites) sites_.push_back(&site);
    std::ranges::sort(sites_);
  }

  // Returns, for each offset, whether a label or an alternative leads there.
  std::vector<bool> run() {
    require(!code_.words.empty(), "the code is empty");
    for (; start_ < code_.words.size(); start_ = cursor_) check_instruction();
    std::vector<bool> is_target(code_.words.size());
    for (const auto& [source, target] : jumps_) {
      start_ = source;
      require(target < is_start_.size() && is_start_[target],
              "a jump target is not the start of an instruction");
      is_target[target] = true;
    }
    return is_target;
  }

 private:
  void require(bool condition, std::string_view message) const {
    if (!condition) throw BytecodeError{start_, message};
  }

  const Word* read_words(std::size_t count) {
    require(count <= code_.words.size() - cursor_, "the instruction is truncated");
    return &code_.words[std::exchange(cursor_, cursor_ + count)];
  }

  std::size_t read_count() {
    const Word count = *read_words(1);
    require(count >= 0, "an operand count is negative");
    return count;
  }

  void check_instruction() {
    is_start_[start_] = true;
    // Prepare and the later opcodes are stubs, or exist only inside the compiler.
    const Word opcode = *read_words(1);
    require(opcode >= 0 && opcode < static_cast<Word>(Op::Prepare), "the opcode is invalid");
    const auto op = static_cast<Op>(opcode);
    for (const char kind : info(op).format) {
      switch (kind) {
        case 'u':
        case 'd': check_operand(*read_words(1)); break;
        case 'U':
        case 'D':
          for (std::size_t count = read_count(); count > 0; --count) check_operand(*read_words(1));
          break;
        case 'i': read_words(1); break;
        case 'l': read_label(); break;
        case 'c': check_constant(read_wide<Cell>(read_words(2))); break;
        case 'p':
          require(read_wide<const void*>(read_words(2)) != nullptr, "an address is null");
          break;
        case 'T': check_switch_table(); break;
        default: check_site(op, kind, read_wide<const Site*>(read_words(2)));
      }
    }
  }

  void check_operand(Operand operand) const {
    require(operand % kOperandBytes == 0, "an operand is misaligned");
    require(operand <= kDiscard, "a register is out of range");
    require(operand >= 0 || operand < -kFrameHeaderBytes, "a slot is inside the frame header");
  }

  void check_constant(Cell cell) const {
    require(is_small_int(cell) || is_small_float(cell) || is_atom(cell) ||
                has_kind(cell, SymbolKind::Functor),
            "a constant is neither atomic nor a functor");
  }

  void read_label() { jumps_.emplace_back(start_, start_ + *read_words(1)); }

  void check_switch_table() {
    const std::size_t size = read_count();
    require(std::has_single_bit(size), "a switch table's size is not a power of two");
    bool has_empty_entry = false;
    for (std::size_t entry = 0; entry < size; ++entry) {
      const auto key = read_wide<Cell>(read_words(2));
      has_empty_entry = has_empty_entry || key == kNoCell;
      if (key != kNoCell) check_constant(key);
      read_label();
    }
    require(has_empty_entry, "a switch table has no empty entry");
  }

  void check_site(Op op, char kind, const Site* site) {
    require(std::ranges::binary_search(sites_, site) && site->code == &code_,
            "a site does not belong to this code");
    const bool is_call = op == Op::Call || op == Op::CallNamed;
    const SiteKind inline_kind = is_call ? SiteKind::Return : SiteKind::Inline;
    require(site->kind == (kind == 'a' ? SiteKind::Alternative : inline_kind),
            "a site has the wrong kind");
    for (const Operand operand : site->live) check_operand(operand);
    const std::size_t resume = site->resume.load(std::memory_order_relaxed) - code_.words.data();
    if (kind == 'a') {
      jumps_.emplace_back(start_, resume);
    } else {
      require(resume == (kind == 's' ? cursor_ : start_), "a site has the wrong resume point");
    }
  }

  const Code& code_;
  std::vector<const Site*> sites_;
  std::vector<bool> is_start_;
  // The offsets of the source and the target.
  std::vector<std::pair<std::size_t, std::size_t>> jumps_;
  std::size_t start_ = 0;
  std::size_t cursor_ = 0;
};

// The state that holds on every path to an instruction.
struct PathState {
  static constexpr Word kNoFrame = 0;

  // Each is empty where paths disagree, as they may on the way to a Fail.
  std::optional<Word> frame_bytes = kNoFrame;
  std::optional<bool> is_marked = false;
  std::vector<Operand> initialized;
  // The heap cells that may be built without a capacity check, now and at the Mark.
  std::size_t free_cells = Heap::kSlack;
  std::size_t free_cells_at_mark = Heap::kSlack;

  bool operator==(const PathState&) const = default;

  void merge(const PathState& other) {
    if (frame_bytes != other.frame_bytes) frame_bytes.reset();
    if (is_marked != other.is_marked) is_marked.reset();
    std::erase_if(initialized, [&](Operand operand) {
      return !std::ranges::contains(other.initialized, operand);
    });
    free_cells = std::min(free_cells, other.free_cells);
    free_cells_at_mark = std::min(free_cells_at_mark, other.free_cells_at_mark);
  }
};

constexpr std::size_t count_cells_built(Op op) {
  switch (op) {
    case Op::MakePair:
    case Op::GetPair:
    case Op::GetPairValue: return 2;
    case Op::NewVar:
    case Op::PutStruct:
    case Op::SetValue:
    case Op::SetVar:
    case Op::SetConst:
    case Op::SetLink: return 1;
    default: return 0;
  }
}

// A forward data-flow analysis, iterated to its fixed point.
class FlowVerifier {
 public:
  FlowVerifier(const Code& code, std::size_t arity, std::vector<bool> is_target)
      : code_(code), arity_(arity), is_target_(std::move(is_target)) {}

  void run() {
    PathState entry;
    add_arguments(entry, arity_);
    propagate(code_.words.data(), entry);
    while (!pending_.empty()) {
      offset_ = pending_.extract(pending_.begin()).value();
      state_ = states_.at(offset_);
      check_block();
    }
  }

 private:
  void require(bool condition, std::string_view message) const {
    if (!condition) throw BytecodeError{offset_, message};
  }

  static void add_arguments(PathState& state, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      state.initialized.push_back(static_cast<Operand>(i * kCellBytes));
    }
  }

  void propagate(const Word* target, const PathState& state) {
    const auto [entry, is_new] = states_.try_emplace(target - code_.words.data(), state);
    if (!is_new) {
      const PathState before = entry->second;
      entry->second.merge(state);
      if (entry->second == before) return;
    }
    pending_.insert(entry->first);
  }

  void check_block() {
    for (;;) {
      const Decoded instruction(&code_.words[offset_]);
      check_instruction(instruction);
      if (info(instruction.op).flow == Flow::Terminator) return;
      const std::size_t next = instruction.next - code_.words.data();
      require(next < code_.words.size(), "execution runs past the end of the code");
      if (is_target_[next]) return propagate(instruction.next, state_);
      offset_ = next;
    }
  }

  // An instruction writes its results only where it falls through.
  void check_instruction(const Decoded& instruction) {
    const std::string_view format = info(instruction.op).format;
    const Site* site = instruction.site;
    if (site != nullptr) {
      require(state_.frame_bytes && site->has_frame == (state_.frame_bytes != PathState::kNoFrame),
              "a site's has_frame does not match the path");
    }
    if (format.contains('r')) keep_live_operands(state_, *site);
    for (const Operand use : instruction.uses) check_initialized(use);
    for (const Word* label : instruction.labels) propagate(label, state_);
    for (const auto& [key, target] : instruction.cases) propagate(target, state_);
    check_control(instruction);

    require(count_cells_built(instruction.op) <= state_.free_cells,
            "more cells are built than are reserved on the heap");
    state_.free_cells -= count_cells_built(instruction.op);
    for (const Operand def : instruction.defs) {
      require(def >= -state_.frame_bytes.value_or(0), "a slot is outside the frame");
      if (!std::ranges::contains(state_.initialized, def)) state_.initialized.push_back(def);
    }
    if (format.contains('s')) keep_live_operands(state_, *site);
    if (format.contains('a')) check_alternative(*site);
  }

  void check_initialized(Operand operand) const {
    require(std::ranges::contains(state_.initialized, operand),
            "an operand is read before it is written");
  }

  void check_arguments(std::size_t count) const {
    for (std::size_t i = 0; i < count; ++i) check_initialized(static_cast<Operand>(i * kCellBytes));
  }

  // The garbage collector and woken goals preserve only the operands that `site` lists.
  void keep_live_operands(PathState& state, const Site& site) const {
    for (const Operand operand : site.live) {
      check_initialized(operand);
      require(operand < 0 || site.kind == SiteKind::Inline, "a register is live across a call");
    }
    state.initialized.assign_range(site.live);
  }

  void check_alternative(const Site& site) {
    check_arguments(site.arguments);
    PathState resumed{.frame_bytes = state_.frame_bytes};
    keep_live_operands(resumed, site);
    add_arguments(resumed, site.arguments);
    propagate(site.resume.load(std::memory_order_relaxed), resumed);
  }

  void check_control(const Decoded& instruction) {
    switch (instruction.op) {
      case Op::Reserve: state_.free_cells = Heap::kSlack + instruction.number; break;
      case Op::Mark:
        require(state_.is_marked == false, "a mark is already in force");
        state_.is_marked = true;
        state_.free_cells_at_mark = state_.free_cells;
        break;
      case Op::Undo:
      case Op::Guard:
      case Op::Commit:
      case Op::TryMarked:
        require(state_.is_marked == true, "no mark is in force");
        check_arguments(arity_);
        state_.is_marked = instruction.op == Op::Guard;
        if (instruction.op == Op::Undo) state_.free_cells = state_.free_cells_at_mark;
        break;
      case Op::Allocate:
        require(state_.frame_bytes == PathState::kNoFrame, "a frame is already allocated");
        require(instruction.number >= kFrameHeaderBytes &&
                    instruction.number <= code_.frame_bytes &&
                    instruction.number % kOperandBytes == 0,
                "the frame size is invalid");
        state_.frame_bytes = instruction.number;
        break;
      case Op::Deallocate:
        require(has_frame(), "no frame is allocated");
        state_.frame_bytes = PathState::kNoFrame;
        std::erase_if(state_.initialized, [](Operand operand) { return operand < 0; });
        break;
      case Op::Call:
      case Op::Execute:
        check_transfer(instruction, static_cast<const Site*>(instruction.address)->arguments);
        break;
      case Op::CallNamed:
      case Op::ExecuteNamed: check_transfer(instruction, functor_arity(instruction.cell)); break;
      case Op::MetaCall:
      case Op::RunBody: check_transfer(instruction, arity_); break;
      case Op::Proceed: check_transfer(instruction, 0); break;
      default: break;
    }
  }

  bool has_frame() const { return state_.frame_bytes > PathState::kNoFrame; }

  // A call, a last call or a return.
  void check_transfer(const Decoded& instruction, std::size_t argument_count) {
    check_arguments(argument_count);
    require(state_.is_marked == false, "control leaves the clause under a mark");
    if (info(instruction.op).flow == Flow::Terminator) {
      require(state_.frame_bytes == PathState::kNoFrame, "the frame is not deallocated");
    } else {
      require(has_frame(), "no frame is allocated");
    }
    state_.free_cells = Heap::kSlack;
  }

  const Code& code_;
  std::size_t arity_;
  std::vector<bool> is_target_;
  // By the offset of a block's first instruction.
  std::map<std::size_t, PathState> states_;
  std::set<std::size_t> pending_;
  std::size_t offset_ = 0;
  PathState state_;
};

}  // namespace

std::optional<std::string> find_bytecode_error(const Code& code, std::size_t arity) {
  try {
    FlowVerifier(code, arity, EncodingVerifier(code).run()).run();
  } catch (const BytecodeError& error) {
    return "word " + std::to_string(error.offset) + ": " + std::string(error.message);
  }
  return std::nullopt;
}

}  // namespace resolvent
