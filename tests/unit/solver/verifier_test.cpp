// Each test corrupts valid code, or a valid machine, in one way.
#include "engine/compiler/verifier.hpp"

#include <gmock/gmock.h>

#include "engine/database/layer.hpp"
#include "engine/machine/invariants.hpp"
#include "engine/solver/solutions.hpp"

namespace resolvent {
namespace {

class Verifier : public testing::Test {
 protected:
  static constexpr std::size_t kArity = 2;

  // Compiles p/2.
  void compile_theory(const std::string& theory) {
    Session session(Program::built_in_for_one_thread(Native::Off));
    load(session, {.theory = theory + " q(_, _). r(_)."});
    program_ = std::move(session).freeze();
    MemoryAccount account;
    Symbols symbols(program_.layer()->symbols(), account);
    Heap heap(symbols, account);
    const Predicate& predicate = *program_.layer()->find(functor("p"_atom, kArity));
    CodeCache::prepare(predicate, heap);
    code_ = const_cast<Code*>(predicate.code());
    ASSERT_EQ(find_bytecode_error(*code_, kArity), std::nullopt);
  }

  void compile_rule() { compile_theory("p(X, Y) :- X > 0, q(Y, a), r(X)."); }
  void compile_switch() { compile_theory("p(a, x). p(b, y). p(f(X), X) :- !. p(_, z)."); }

  // An operand of the first instruction with this opcode.
  Word& find_operand(Op op, std::size_t operand) {
    return (&find_opcode(op))[operand_offset(op, operand)];
  }
  Word& find_opcode(Op op) {
    for (const Word* start = code_->words.data(); start != &code_->words.back() + 1;) {
      if (*start == static_cast<Word>(op)) return *const_cast<Word*>(start);
      start = Decoded(start).next;
    }
    throw std::logic_error("the code has no " + std::string(info(op).name));
  }
  Site& find_site(Op op) { return *const_cast<Site*>(Decoded(&find_opcode(op)).site); }

  void expect_error(std::string_view message) {
    EXPECT_THAT(find_bytecode_error(*code_, kArity),
                testing::Optional(testing::HasSubstr(std::string(message))));
  }

  // Restores `field` afterwards.
  template <typename Field, typename Value>
  void expect_error_with(Field& field, Value value, std::string_view message) {
    const Field original = std::exchange(field, static_cast<Field>(value));
    expect_error(message);
    field = original;
  }

  Program program_{nullptr};
  Code* code_ = nullptr;
};

TEST_F(Verifier, RejectsInvalidOpcodesAndLengths) {
  compile_rule();
  for (const Word opcode : {-1, static_cast<Word>(Op::Stop), static_cast<Word>(Op::Label), 9999}) {
    expect_error_with(find_opcode(Op::Deallocate), opcode, "the opcode is invalid");
  }
  expect_error_with(code_->words.back(), Op::Move, "truncated");
  expect_error_with(code_->words.back(), Op::Mark, "past the end");
}

TEST_F(Verifier, RejectsOperandsOutOfRange) {
  compile_rule();
  Word& slot = find_operand(Op::Move, 0);
  ASSERT_LT(slot, 0);
  expect_error_with(slot, slot + 1, "misaligned");
  expect_error_with(slot, kRegisters * kCellBytes, "a register is out of range");
  expect_error_with(slot, -8, "inside the frame header");
  expect_error_with(slot, -800, "a slot is outside the frame");
  expect_error_with(find_operand(Op::LoadConst, 1), bits(pointer_to(9, Tag::List)), "a constant");
}

TEST_F(Verifier, RejectsReadsOfUninitializedOperands) {
  compile_rule();
  expect_error_with(find_operand(Op::CompareInt, 0), 5 * kCellBytes, "read before it is written");
  expect_error_with(find_site(Op::Call).live, std::span<const Operand>(), "read before");
}

TEST_F(Verifier, RejectsInvalidJumpsAndSwitchTables) {
  compile_switch();
  for (const Word distance : {1, -1000, 100'000}) {
    expect_error_with(find_operand(Op::Switch, 1), distance, "a jump target");
  }
  expect_error_with(find_operand(Op::Switch, 2), 3, "not a power of two");
  expect_error_with(find_operand(Op::Switch, 2), -4, "negative");
}

TEST_F(Verifier, RejectsInvalidSites) {
  compile_rule();
  Site& site = find_site(Op::Call);
  expect_error_with(site.kind, SiteKind::Alternative, "wrong kind");
  expect_error_with(site.has_frame, false, "has_frame");
  Word& address = find_operand(Op::Call, 1);
  expect_error_with(address, address ^ 8, "does not belong");
  site.resume = code_->words.data();
  expect_error("wrong resume point");
}

TEST_F(Verifier, RejectsUnbalancedFramesAndMarks) {
  compile_rule();
  expect_error_with(find_operand(Op::Allocate, 0), 8, "the frame size is invalid");
  expect_error_with(find_opcode(Op::Allocate), Op::Reserve, "a slot is outside the frame");
  expect_error_with(find_opcode(Op::Deallocate), Op::Proceed, "the frame is not deallocated");
  expect_error_with(find_opcode(Op::Deallocate), Op::Mark, "under a mark");
  compile_switch();
  expect_error_with(find_opcode(Op::Mark), Op::Undo, "no mark is in force");
  expect_error_with(find_opcode(Op::Mark), Op::Deallocate, "no frame is allocated");
}

TEST_F(Verifier, RejectsBuildingPastTheHeapsSlack) {
  std::string list = "X";
  for (int i = 0; i < 100; ++i) list += ", X";
  compile_theory("p(X, _) :- r([" + list + "]).");
  expect_error_with(find_operand(Op::Reserve, 0), 1, "more cells are built");
}

// A machine at its root frame, with f(X) in a register and X bound after a choice point.
class MachineInvariants : public testing::Test {
 protected:
  MachineInvariants() {
    site_.arguments = 1;
    site_.has_frame = true;
    const Cell variable = heap_.new_var();
    term_ = heap_.make("f"_atom, {variable});
    stacks_.continuation = &kSolutionSite;
    stacks_.push_frame(sizeof(FrameHeader));
    for (int i = 0; i < 2; ++i) stacks_.push_choice(&kExhaustedSite, nullptr, heap_.top(), 0);
    HeapInternals::boundary(heap_) = heap_.top();
    heap_.bind(variable, kNil);
  }

  template <typename Field>
  void expect_violation_with(Field& field, Field value, const std::string& message) {
    ASSERT_EQ(find_invariant_violation(heap_, stacks_, site_, &term_), std::nullopt);
    const Field original = std::exchange(field, value);
    EXPECT_THAT(find_invariant_violation(heap_, stacks_, site_, &term_),
                testing::Optional(testing::HasSubstr(message)));
    field = original;
  }

  MemoryAccount account_;
  Symbols symbols_{account_};
  Heap heap_{symbols_, account_};
  Stacks stacks_{account_};
  Site site_;
  Cell term_ = kNoCell;
};

TEST_F(MachineInvariants, DetectEachKindOfCorruption) {
  const Cell past_top = pointer_to(heap_.top(), Tag::Ref);
  Choice& newest = stacks_.choice_at(stacks_.choice);
  expect_violation_with(heap_[Heap::args_of(term_)], past_top, "heap cell");
  expect_violation_with(heap_[Heap::args_of(term_)], pointer_to(1, Tag::Struct), "heap cell");
  expect_violation_with(term_, pointer_to(index_of(term_), Tag::Box), "register");
  expect_violation_with(HeapInternals::trail(heap_)[0], past_top, "trail entry");
  expect_violation_with(newest.heap_top, std::size_t{1}, "choice points");
  expect_violation_with(newest.trail_top, std::size_t{2}, "choice points");
  expect_violation_with(HeapInternals::boundary(heap_), std::size_t{0}, "boundary");
  expect_violation_with(stacks_.frame, std::size_t{8}, "frame");
}

}  // namespace
}  // namespace resolvent
