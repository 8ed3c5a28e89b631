// The threaded bytecode interpreter. See instruction.hpp for what each instruction does.
#include <utility>

#include "engine/compiler/code.hpp"
#include "engine/machine/evaluate.hpp"
#include "engine/machine/machine.hpp"
#include "engine/machine/register_cache.hpp"
#include "engine/term/compare.hpp"

namespace resolvent {
namespace {

constexpr std::int64_t as_signed(Cell cell) { return static_cast<std::int64_t>(bits(cell)); }

// Returns the OrderSet bit index for the order of two small integers.
constexpr int get_order_bit(Cell left, Cell right) {
  return (as_signed(left) >= as_signed(right) ? 1 : 0) +
         (as_signed(left) > as_signed(right) ? 1 : 0);
}

[[gnu::always_inline]] inline const Word* find_switch_target(const Word* table, Cell key) {
  const auto size = static_cast<std::size_t>(*table++);
  for (std::size_t index = SwitchEntry::home(key, size);; index = (index + 1) & (size - 1)) {
    const Word* entry = table + index * SwitchEntry::kWords;
    if (read_wide<Cell>(entry) == key || read_wide<Cell>(entry) == kNoCell) return entry + 2;
  }
}

}  // namespace

// Operands are numbered as in the instruction's format.
#define INSTRUCTION(name) op_##name : if ([[maybe_unused]] constexpr Op kOp = Op::name; true)
#define AT(operand) (pc + std::integral_constant<std::size_t, operand_offset(kOp, operand)>::value)
#define WORD(operand) (*AT(operand))
#define REG(operand) core[WORD(operand)]
#define VALUE(operand) core.value(WORD(operand))
#define CELL(operand) read_wide<Cell>(AT(operand))
#define ADDRESS(Type, operand) read_wide<const Type*>(AT(operand))
#define GO(target)       \
  {                      \
    pc = (target);       \
    goto* handlers[*pc]; \
  }
#define NEXT GO(AT(info(kOp).format.size()))
#define NEXT_AFTER_LIST(operand) GO(AT(operand) + 1 + WORD(operand))
#define JUMP(operand) GO(pc + WORD(operand))
#define NEXT_IF(condition, operand) \
  {                                 \
    if (condition) NEXT;            \
    JUMP(operand);                  \
  }
// Runs a `statement` that accesses the machine directly and may throw. `error_site` may be null.
#define CALL_RUNTIME(error_site, statement) \
  core.save();                              \
  site_ = (error_site);                     \
  statement;                                \
  core.load()
#define CONTINUE_AT(error_site, next)        \
  {                                          \
    CALL_RUNTIME(error_site, site = (next)); \
    goto enter;                              \
  }
#define RECORD_WIDE(operand)                                         \
  if (!ADDRESS(Site, operand)->wide.load(std::memory_order_relaxed)) \
  record_wide_operand(*ADDRESS(Site, operand))
#define ARITHMETIC(name, operation, operand)                                                     \
  INSTRUCTION(name) {                                                                            \
    const Cell left = VALUE(1);                                                                  \
    const Cell right = operand;                                                                  \
    Cell result = try_small_arithmetic<Op::operation>(left, right);                              \
    if (!is_small_int(result)) RECORD_WIDE(4);                                                   \
    if (result == kNoCell) {                                                                     \
      std::array operands{left, right};                                                          \
      CALL_RUNTIME(ADDRESS(Site, 4), result = calculate(*ADDRESS(Function, 3), operands, site)); \
      if (result == kNoCell) goto enter;                                                         \
    }                                                                                            \
    REG(0) = result;                                                                             \
    NEXT;                                                                                        \
  }
#define COMPARISON(name, operand)                                                              \
  INSTRUCTION(name) {                                                                          \
    const Cell left = VALUE(0);                                                                \
    const Cell right = operand;                                                                \
    if (both_small_ints(left, right))                                                          \
      NEXT_IF((WORD(2) >> get_order_bit(left, right) & 1) != 0, 3);                            \
    RECORD_WIDE(4);                                                                            \
    CALL_RUNTIME(ADDRESS(Site, 4), const bool is_true = compare_values(left, right, WORD(2))); \
    NEXT_IF(is_true, 3);                                                                       \
  }

Location Machine::interpret(Location from, bool one_instruction) {
#define HANDLER(name, format, flow) &&op_##name,
#define STEPPED(name, format, flow) &&stepped,
  static const std::array kHandlers = {RESOLVENT_INSTRUCTIONS(HANDLER)};
  static const std::array kStepped = {RESOLVENT_INSTRUCTIONS(STEPPED)};
  void* const* handlers = one_instruction ? kStepped.data() : kHandlers.data();
  Core core(heap_, stacks_, registers_);
  Buffer<Cell>& trail = HeapInternals::trail(heap_);
  std::size_t& boundary = HeapInternals::boundary(heap_);
  const std::size_t& attention = HeapInternals::attention(heap_);
  const Site* site = from.site;
  const Word* pc = from.pc;

  // The safepoint check, at each call, retry and return. It is expanded in each handler, so that
  // each has its own indirect branch.
#define RETURN_TO(target)                               \
  {                                                     \
    site = (target);                                    \
    if (core.top() >= attention) goto handle_safepoint; \
    if (tier_ != nullptr) goto choose_tier;             \
    GO(site->resume.load(std::memory_order_acquire));   \
  }
#define CALL(target)                        \
  {                                         \
    site = (target);                        \
    if (--fuel_ < 0) goto handle_safepoint; \
    RETURN_TO(site);                        \
  }

  if (pc == nullptr) goto counted;
  if (site == nullptr || pc != site->resume.load(std::memory_order_acquire)) goto* kHandlers[*pc];
  goto safepoint_passed;
stepped:
  core.save();
  return {site, pc};
enter:
  if (site == nullptr) return {};
  if (site->kind == SiteKind::Entry) --fuel_;
counted:
  if (site == &kFailSite || site == &kExceptionSite) goto op_Fail;
  if (fuel_ >= 0) RETURN_TO(site);
handle_safepoint: {
  const Site* original_site = site;
  CALL_RUNTIME(site, site = handle_safepoint(site));
  if (site != original_site) goto enter;
}
safepoint_passed:
  if (tier_ == nullptr || heap_.occurs_check() != OccursCheck::Off)
    GO(site->resume.load(std::memory_order_acquire));
choose_tier:
  pc = site->resume.load(std::memory_order_acquire);
  if (site->heat.load(std::memory_order_relaxed) < tier_->threshold() &&
      site->kind != SiteKind::Fixed && pc != &kStub<Op::Prepare>) {
    CALL_RUNTIME(site, const bool should_continue = record_site_visit(*site));
    if (!should_continue) return {stop(Stop::Paused, site)};
  }
  if (site->native.load(std::memory_order_acquire) == nullptr) GO(pc);
  core.save();
  return {site, nullptr};

  INSTRUCTION(Move) {
    REG(0) = REG(1);
    NEXT;
  }
  INSTRUCTION(LoadConst) {
    REG(0) = CELL(1);
    NEXT;
  }
  INSTRUCTION(LoadLiteral) {
    CALL_RUNTIME(nullptr, const std::size_t root = load_record(heap_, *ADDRESS(Literal, 1)));
    REG(0) = heap_[root];
    NEXT;
  }
  INSTRUCTION(NewVar) {
    REG(0) = core.push_var();
    NEXT;
  }
  INSTRUCTION(MakePair) {
    const Cell pair = core.next(Tag::List);
    core.push(REG(1));
    core.push(REG(2));
    REG(0) = pair;
    NEXT;
  }

  INSTRUCTION(Reserve) {
    CALL_RUNTIME(nullptr, heap_.reserve(WORD(0)));
    NEXT;
  }
  INSTRUCTION(PutPair) {
    REG(0) = core.next(Tag::List);
    NEXT;
  }
  INSTRUCTION(PutStruct) {
    REG(0) = core.next(Tag::Struct);
    core.push(CELL(1));
    NEXT;
  }
  INSTRUCTION(SetValue) {
    core.push(REG(0));
    NEXT;
  }
  INSTRUCTION(SetVar) {
    REG(0) = core.push_var();
    NEXT;
  }
  INSTRUCTION(SetConst) {
    core.push(CELL(0));
    NEXT;
  }
  INSTRUCTION(SetLink) {
    core.push(Cell{core.top() + WORD(0)});
    NEXT;
  }

  INSTRUCTION(Unify) {
    site_ = nullptr;
    NEXT_IF(core.unify(REG(0), REG(1)), 2);
  }
  INSTRUCTION(GetConst) {
    const Cell term = VALUE(0);
    if (!is_var(term)) NEXT_IF(term == CELL(1), 2);
    core.bind(term, CELL(1));
    NEXT;
  }
  INSTRUCTION(GetPair) {
    Cell term = VALUE(0);
    if (is_var(term)) {
      const Cell var = std::exchange(term, core.next(Tag::List));
      core.push_var();
      core.push_var();
      core.bind(var, term);
    } else if (!is_pair(term)) {
      JUMP(1);
    }
    const Cell* parts = core.at<Tag::List>(term);
    REG(2) = parts[0];
    REG(3) = parts[1];
    NEXT;
  }
  INSTRUCTION(GetPairValue) {
    const Cell term = VALUE(0);
    site_ = nullptr;
    if (is_var(term)) {
      const Cell pair = core.next(Tag::List);
      core.push(REG(2));
      const Cell tail = core.push_var();
      if (!core.bind_checked(term, pair)) JUMP(1);
      REG(3) = tail;
      NEXT;
    }
    if (!is_pair(term) || !core.unify(core.at<Tag::List>(term)[0], REG(2))) JUMP(1);
    REG(3) = core.at<Tag::List>(term)[1];
    NEXT;
  }
  INSTRUCTION(MatchPair) {
    const Cell term = VALUE(0);
    if (is_var(term)) JUMP(2);
    if (!is_pair(term)) JUMP(1);
    const Cell* parts = core.at<Tag::List>(term);
    REG(3) = parts[0];
    REG(4) = parts[1];
    NEXT;
  }
  INSTRUCTION(MatchStruct) {
    const Cell term = VALUE(0);
    if (is_var(term)) JUMP(3);
    if (!is_struct(term)) JUMP(2);
    const Cell* parts = core.at<Tag::Struct>(term);
    if (*parts != CELL(1)) JUMP(2);
    for (Word i = 1; i <= WORD(4); ++i) core[AT(4)[i]] = parts[i];
    NEXT_AFTER_LIST(4);
  }
  INSTRUCTION(Bind) {
    site_ = nullptr;
    NEXT_IF(core.bind_checked(VALUE(0), REG(1)), 2);
  }
  INSTRUCTION(UnpackPair) {
    const Cell* parts = core.at<Tag::List>(VALUE(0));
    REG(1) = parts[0];
    REG(2) = parts[1];
    NEXT;
  }
  INSTRUCTION(UnpackStruct) {
    const Cell* parts = core.at<Tag::Struct>(VALUE(0));
    for (Word i = 1; i <= WORD(1); ++i) core[AT(1)[i]] = parts[i];
    NEXT_AFTER_LIST(1);
  }
  INSTRUCTION(TryUnify) {
    const Cell left = VALUE(1);
    const Cell right = VALUE(2);
    if (!is_pointer(left) && !is_pointer(right)) {
      REG(0) = left == right ? "true"_atom : "false"_atom;
      NEXT;
    }
    CALL_RUNTIME(ADDRESS(Site, 4),
                 site = test_unifiable(*site_, left, right, WORD(3) != 0, REG(0)));
    if (site != nullptr) goto enter;
    NEXT;
  }
  INSTRUCTION(Argument) {
    const Cell position = VALUE(1);
    const Cell term = VALUE(2);
    const auto index = static_cast<std::size_t>(small_int_value(position) - 1);
    if (!is_small_int(position) || !is_compound(term) || index >= heap_.arity_of(term)) JUMP(3);
    REG(0) = heap_[Heap::args_of(term) + index];
    NEXT;
  }

  INSTRUCTION(HasType) {
    const Cell term = VALUE(0);
    const TypeSet type = is_box(term) ? boxed_type(*core.at<Tag::Box>(term)) : unboxed_type(term);
    NEXT_IF((type & WORD(1)) != 0, 2);
  }
  INSTRUCTION(IsConst) { NEXT_IF(VALUE(0) == CELL(1), 2); }
  INSTRUCTION(IsNotConst) { NEXT_IF(VALUE(0) != CELL(1), 2); }
  INSTRUCTION(Identical) {
    core.save();
    site_ = nullptr;
    NEXT_IF(identical(heap_, REG(0), REG(1)) == (WORD(2) != 0), 3);
  }
  INSTRUCTION(Order) {
    const Cell left = VALUE(1);
    const Cell right = VALUE(2);
    if (both_small_ints(left, right)) {
      REG(0) = get_order_atom(as_signed(left), as_signed(right));
      NEXT;
    }
    CALL_RUNTIME(nullptr, REG(0) = order_terms(left, right));
    NEXT;
  }

  INSTRUCTION(Evaluate) {
    Cell result = VALUE(1);
    if (!is_small_int(result)) {
      RECORD_WIDE(2);
      CALL_RUNTIME(ADDRESS(Site, 2), result = evaluate_term(result));
    }
    REG(0) = result;
    NEXT;
  }
  ARITHMETIC(AddInt, Add, CELL(2))
  ARITHMETIC(Add, Add, VALUE(2))
  ARITHMETIC(Subtract, Subtract, VALUE(2))
  ARITHMETIC(Multiply, Multiply, VALUE(2))
  ARITHMETIC(Divide, Divide, VALUE(2))
  ARITHMETIC(IntDivide, IntDivide, VALUE(2))
  ARITHMETIC(Modulo, Modulo, VALUE(2))
  ARITHMETIC(BitAnd, BitAnd, VALUE(2))
  ARITHMETIC(BitOr, BitOr, VALUE(2))
  ARITHMETIC(ShiftLeft, ShiftLeft, VALUE(2))
  ARITHMETIC(ShiftRight, ShiftRight, VALUE(2))
  INSTRUCTION(Apply) {
    const std::span operands(workspace_->arguments.data(), WORD(3));
    for (Word i = 0; i < WORD(3); ++i) operands[i] = core.value(AT(3)[i + 1]);
    if (!std::ranges::all_of(operands, is_small_int)) RECORD_WIDE(2);
    CALL_RUNTIME(ADDRESS(Site, 2),
                 const Cell result = calculate(*ADDRESS(Function, 1), operands, site));
    if (!is_small_int(result)) RECORD_WIDE(2);
    if (result == kNoCell) goto enter;
    REG(0) = result;
    NEXT_AFTER_LIST(3);
  }
  COMPARISON(Compare, VALUE(1))
  COMPARISON(CompareInt, CELL(1))

  INSTRUCTION(SwitchList) {
    const Cell term = REG(0) = VALUE(0);
    if (is_pair(term)) JUMP(1);
    if (term == kNil) JUMP(2);
    NEXT_IF(is_var(term) || is_box(term), 3);
  }
  INSTRUCTION(Switch) {
    Cell key = REG(0) = VALUE(0);
    if (is_var(key) || is_box(key)) GO(AT(2) + 1 + WORD(2) * SwitchEntry::kWords);
    if (is_compound(key)) key = is_pair(key) ? kPairFunctor : *core.at<Tag::Struct>(key);
    GO(pc + *find_switch_target(AT(2), key));
  }
  INSTRUCTION(SwitchOrder) {
    const Cell left = REG(0) = VALUE(0);
    const Cell right = REG(1) = VALUE(1);
    if (!both_small_ints(left, right)) NEXT;
    if (as_signed(left) < as_signed(right)) JUMP(2);
    if (left == right) JUMP(3);
    JUMP(4);
  }

  INSTRUCTION(Mark) {
    boundary = mark_heap_top_ = core.top() / kCellBytes;
    mark_trail_top_ = trail.size();
    NEXT;
  }
  INSTRUCTION(Undo) {
    HeapInternals::unwind(heap_, mark_trail_top_);
    HeapInternals::wakeups(heap_) = kNil;
    core.set_top(mark_heap_top_);
    boundary = stacks_.choice_at(stacks_.choice).heap_top;
    NEXT;
  }
  INSTRUCTION(Guard) {
    if (heap_.has_wakeups()) CONTINUE_AT(ADDRESS(Site, 0), rerun_clause(*site_));
    NEXT;
  }
  INSTRUCTION(Commit) {
    if (heap_.has_wakeups()) CONTINUE_AT(ADDRESS(Site, 0), rerun_clause(*site_));
    commit(mark_trail_top_);
    NEXT;
  }
  INSTRUCTION(TryMarked) {
    push_choice(*ADDRESS(Site, 0), mark_heap_top_, mark_trail_top_);
    NEXT;
  }

  INSTRUCTION(Try) {
    push_choice(*ADDRESS(Site, 0), core.top() / kCellBytes, trail.size());
    NEXT;
  }
  INSTRUCTION(GetBarrier) {
    REG(0) = make_barrier(stacks_.choice);
    NEXT;
  }
  INSTRUCTION(Cut) {
    const std::size_t choice = barrier_choice(VALUE(0));
    if (heap_.has_wakeups() || choice < cleanup_top_) [[unlikely]] {
      CONTINUE_AT(ADDRESS(Site, 1), cut_slow_path(*site_, choice));
    }
    if (choice < stacks_.choice) set_newest_choice(choice);
    NEXT;
  }
  INSTRUCTION(SoftCut) {
    // A choice point that another branch owns was already disabled at an earlier solution.
    const std::size_t choice = barrier_choice(REG(0)) + sizeof(Choice);
    if (choice > stacks_.floor) stacks_.choice_at(choice).alternative = &kDisabledSite;
    goto op_Pop;
  }
  INSTRUCTION(Pop) {
    const std::size_t choice = barrier_choice(VALUE(0));
    if (stacks_.choice == choice + sizeof(Choice) && choice >= stacks_.floor)
      set_newest_choice(choice);
    NEXT;
  }
  INSTRUCTION(Wake) {
    if (heap_.has_wakeups()) [[unlikely]] {
      site = ADDRESS(Site, 0);
      goto handle_safepoint;
    }
    NEXT;
  }

  INSTRUCTION(Jump) { JUMP(0); }
  INSTRUCTION(Fail) {
    Choice& choice = stacks_.choice_at(stacks_.choice);
    HeapInternals::unwind(heap_, choice.trail_top);
    HeapInternals::wakeups(heap_) = kNil;
    core.set_top(choice.heap_top);
    stacks_.frame = choice.frame;
    stacks_.continuation = choice.continuation;
    core.load_frame();
    Stacks::copy_registers(choice.registers(), registers_, choice.saved);
    set_newest_choice(stacks_.choice - choice.bytes());
    CALL(choice.alternative);
  }
  INSTRUCTION(Allocate) {
    stacks_.push_frame(WORD(0));
    core.load_frame();
    NEXT;
  }
  INSTRUCTION(Deallocate) {
    stacks_.pop_frame();
    core.load_frame();
    NEXT;
  }
  INSTRUCTION(Call) {
    stacks_.continuation = ADDRESS(Site, 1);
    CALL(ADDRESS(Site, 0));
  }
  INSTRUCTION(Execute) { CALL(ADDRESS(Site, 0)); }
  INSTRUCTION(CallNamed) {
    stacks_.continuation = ADDRESS(Site, 1);
    goto op_ExecuteNamed;
  }
  INSTRUCTION(ExecuteNamed) {
    CALL_RUNTIME(&kFailSite, site = find_cached_entry(CELL(0)));
    CALL(site);
  }
  INSTRUCTION(Proceed) { RETURN_TO(stacks_.continuation); }
  INSTRUCTION(CallPrimitive) {
    Cell* args = workspace_->arguments.data();
    for (Word i = 0; i < WORD(3); ++i) args[i] = core[AT(3)[i + 1]];
    CALL_RUNTIME(ADDRESS(Site, 2), site = call_primitive(*ADDRESS(Primitive, 0), args, WORD(3)));
    if (site == &kSucceededSite) {
      site = nullptr;
      NEXT_AFTER_LIST(3);
    }
    if (site == &kFailSite) JUMP(1);
    goto enter;
  }
  INSTRUCTION(MetaCall) {
    culprit_ = kNoCell;
    CONTINUE_AT(&kFailSite, meta_call(WORD(0)));
  }
  INSTRUCTION(RunBody) {
    culprit_ = kNoCell;
    CONTINUE_AT(&kFailSite, run_body(registers_[0], registers_[1]));
  }

  // The following instructions are reached only through a site, so `site` is valid.
  INSTRUCTION(Prepare) {
    if (CodeCache::defer_compilation(*site->predicate)) goto op_EnterTable;
    CALL_RUNTIME(site, CodeCache::prepare(*site->predicate, heap_));
    goto safepoint_passed;
  }
  INSTRUCTION(EnterTable) {
    CONTINUE_AT(site, next_clause(*site->predicate, open_table(*site->predicate)));
  }
  INSTRUCTION(RetryTable) {
    const Predicate& predicate = *site->predicate;
    CONTINUE_AT(site, next_clause(predicate, ClauseCursor(get_cursor_registers(predicate))));
  }
  INSTRUCTION(EnterTabled) {
    const Predicate& predicate = *site->predicate;
    CONTINUE_AT(site, predicate.properties().det
                          ? enter_det(predicate)
                          : call_handler(predicate.functor(), "$tabled"_atom));
  }
  INSTRUCTION(EnterPrimitive) { CONTINUE_AT(site, enter_primitive(*site)); }
  INSTRUCTION(RetryPrimitive) {
    CONTINUE_AT(site, run_lazy(static_cast<const PrimitiveSite&>(*site), false));
  }
  INSTRUCTION(Undefined) { CONTINUE_AT(site, look_up(site->predicate->functor(), Scope::User)); }
  INSTRUCTION(Resume) { CONTINUE_AT(site, resume()); }
  INSTRUCTION(Stop) {
    core.save();
    if (site == &kFenceSite) return {end_branch()};
    if (site == &kSolutionSite) return {stop(Stop::Solution, &kFailSite)};
    term_ = take_ball();
    return {stop(term_ != kNoCell ? Stop::Exception : Stop::Exhausted, &kExhaustedSite)};
  }
  std::unreachable();
}

}  // namespace resolvent
