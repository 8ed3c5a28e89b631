// The bytecode's specification: the one table from which the assembler, the decoder, the listing
// and the interpreter's dispatch are derived.
//
// An instruction is its Op, as one Word, and then its operands, in the order of its format:
//   u  an Operand that is read        d  an Operand that is written
//   U  a count, and that many u       D  a count, and that many d
//   i  a Word                         c  an atomic cell or a functor, in two Words
//   l  a label: Words from the start of this instruction
//   p  an address, in two Words: a callee's Site, a Primitive, a Function or a Literal
//   T  a hash table: its size, a power of two, and that many pairs of c and l; see SwitchEntry
// These are the address of one of the code's own Sites, in two Words:
//   s  resumes after this instruction     r  resumes at this instruction
//   a  an alternative                     e  only locates an error
// A test falls through if it succeeds, and otherwise jumps to its first label. Bytecode is never
// stored, so it has no format version.
#pragma once

#include <array>
#include <cstring>
#include <string_view>
#include <utility>

#include "engine/compiler/site.hpp"

namespace resolvent {

enum class Flow : std::uint8_t {
  Pure,        // falls through, and may be removed if its outputs are unused
  Effect,      // may fall through
  Terminator,  // never falls through
};

// clang-format off
#define RESOLVENT_INSTRUCTIONS(X)                                                                   \
  /* Values. */                                                                                     \
  X(Move,          "du",     Pure)                                                                  \
  X(LoadConst,     "dc",     Pure)                                                                  \
  X(LoadLiteral,   "dp",     Pure)    /* a copy of a ground term */                                 \
  X(NewVar,        "d",      Pure)                                                                  \
  X(MakePair,      "duu",    Pure)                                                                  \
  /* Building at the top of the heap: a Put, then a Set for each cell. */                           \
  X(Reserve,       "i",      Effect)  /* reserves more cells than Heap::kSlack */                   \
  X(PutPair,       "d",      Pure)                                                                  \
  X(PutStruct,     "dc",     Effect)                                                                \
  X(SetValue,      "u",      Effect)                                                                \
  X(SetVar,        "d",      Effect)                                                                \
  X(SetConst,      "c",      Effect)                                                                \
  X(SetLink,       "i",      Effect)  /* this cell's own offset, plus a distance and a tag */       \
  /* Unification. A Match goes to its second label on a variable, where Bind follows a Put. */      \
  X(Unify,         "uul",    Effect)                                                                \
  X(GetConst,      "ucl",    Effect)                                                                \
  X(GetPair,       "uldd",   Effect)  /* with [New|New] */                                          \
  X(GetPairValue,  "ulud",   Effect)  /* with [Value|New] */                                        \
  X(MatchPair,     "ulldd",  Effect)                                                                \
  X(MatchStruct,   "ucllD",  Effect)                                                                \
  X(Bind,          "uul",    Effect)  /* only the occurs check makes it fail */                     \
  X(UnpackPair,    "udd",    Pure)    /* of a term that a switch has identified */                  \
  X(UnpackStruct,  "uD",     Pure)                                                                  \
  X(TryUnify,      "duuis",  Effect)  /* true or false; the Word sets whether to keep bindings */   \
  X(Argument,      "duul",   Effect)  /* arg/3, given an index in range and a compound */           \
  /* Tests. */                                                                                      \
  X(HasType,       "uil",    Effect)  /* any of a TypeSet */                                        \
  X(IsConst,       "ucl",    Effect)                                                                \
  X(IsNotConst,    "ucl",    Effect)                                                                \
  X(Identical,     "uuil",   Effect)  /* ==, or \== when the Word is 0 */                           \
  X(Order,         "duu",    Pure)    /* compare/3 */                                               \
  /* Arithmetic. Operands are evaluated; the Function handles the slow path. */                     \
  X(Evaluate,      "due",    Effect)                                                                \
  X(AddInt,        "ducpe",  Effect)                                                                \
  X(Add,           "duupe",  Effect)                                                                \
  X(Subtract,      "duupe",  Effect)                                                                \
  X(Multiply,      "duupe",  Effect)                                                                \
  X(Divide,        "duupe",  Effect)                                                                \
  X(IntDivide,     "duupe",  Effect)                                                                \
  X(Modulo,        "duupe",  Effect)                                                                \
  X(BitAnd,        "duupe",  Effect)                                                                \
  X(BitOr,         "duupe",  Effect)                                                                \
  X(ShiftLeft,     "duupe",  Effect)                                                                \
  X(ShiftRight,    "duupe",  Effect)                                                                \
  X(Apply,         "dpeU",   Effect)                                                                \
  X(Compare,       "uuile",  Effect)  /* any of an OrderSet */                                      \
  X(CompareInt,    "ucile",  Effect)                                                                \
  /* Clause indexing. A switch dereferences its register in place, and falls through on a */        \
  /* variable or a box. */                                                                          \
  X(SwitchList,    "ulll",   Effect)  /* a pair, [], any other */                                   \
  X(Switch,        "ulT",    Effect)  /* by constant or functor; the label is for any other */      \
  X(SwitchOrder,   "uulll",  Effect)  /* <, =, >; falls through unless both are small integers */   \
  /* Shallow backtracking: a head and a guard are tried with no choice point. If they wake a */     \
  /* goal, Guard and Commit undo them, and the clause is run again uncompiled. */                   \
  X(Mark,          "",       Effect)                                                                \
  X(Undo,          "",       Effect)                                                                \
  X(Guard,         "e",      Effect)                                                                \
  X(Commit,        "e",      Effect)                                                                \
  X(TryMarked,     "a",      Effect)  /* a choice point for the state at the Mark */                \
  /* Choice points. Backtracking pops one, and goes to its alternative. */                          \
  X(Try,           "a",      Effect)                                                                \
  X(GetBarrier,    "d",      Pure)                                                                  \
  X(Cut,           "ur",     Effect)  /* runs woken goals first, and cleanup handlers */            \
  X(SoftCut,       "u",      Effect)  /* disables the disjunction just above the barrier */         \
  X(Pop,           "u",      Effect)  /* removes it, if it is the newest choice point */            \
  X(Wake,          "s",      Effect)                                                                \
  /* Control. Arguments are in the first registers. */                                              \
  X(Jump,          "l",      Terminator)                                                            \
  X(Fail,          "",       Terminator)                                                            \
  X(Allocate,      "i",      Effect)  /* a frame of this many bytes */                              \
  X(Deallocate,    "",       Effect)                                                                \
  X(Call,          "ps",     Effect)                                                                \
  X(Execute,       "p",      Terminator)                                                            \
  X(CallNamed,     "cs",     Effect)  /* resolves the functor in the session */                     \
  X(ExecuteNamed,  "c",      Terminator)                                                            \
  X(Proceed,       "",       Terminator)                                                            \
  X(CallPrimitive, "plrU",   Effect)                                                                \
  X(MetaCall,      "i",      Terminator)  /* call/N */                                              \
  X(RunBody,       "",       Terminator)  /* a prepared body, and its barrier */                    \
  /* The entire code of a site that is in no clause. */                                             \
  X(Prepare,       "",       Terminator)                                                            \
  X(EnterTable,    "",       Terminator)                                                            \
  X(RetryTable,    "",       Terminator)                                                            \
  X(EnterTabled,   "",       Terminator)  /* a predicate declared with table/1 */                   \
  X(EnterPrimitive, "",      Terminator)                                                            \
  X(RetryPrimitive, "",      Terminator)                                                            \
  X(Undefined,     "",       Terminator)                                                            \
  X(Resume,        "",       Terminator)  /* after a goal that interrupted a clause */              \
  X(Stop,          "",       Terminator)
// clang-format on

enum class Op : Word {
#define RESOLVENT_NAME(name, format, flow) name,
  RESOLVENT_INSTRUCTIONS(RESOLVENT_NAME)
#undef RESOLVENT_NAME
  // These exist only inside the compiler.
  Label,
  Shuffle,  // a parallel move of all its operands
};

struct OpInfo {
  std::string_view name;
  std::string_view format;
  Flow flow;
};

inline constexpr auto kOps = std::to_array<OpInfo>({
#define RESOLVENT_INFO(name, format, flow) {#name, format, Flow::flow},
    RESOLVENT_INSTRUCTIONS(RESOLVENT_INFO)
#undef RESOLVENT_INFO
        {"Label", "", Flow::Effect},
    {"Shuffle", "", Flow::Effect},
});

constexpr const OpInfo& info(Op op) { return kOps[static_cast<std::size_t>(op)]; }

// The offset of an operand, in Words. For one past the last operand, the instruction's length
// without its counted operands.
constexpr std::size_t operand_offset(Op op, std::size_t operand) {
  std::size_t offset = 1;
  for (const char kind : info(op).format.substr(0, operand)) {
    offset += std::string_view("cpsrae").contains(kind) ? 2 : 1;
  }
  return offset;
}

// The code of a site that is one instruction.
template <Op kOp>
inline constexpr Word kStub = static_cast<Word>(kOp);

// Reads an operand of two Words.
template <typename T>
T read_wide(const Word* operand) {
  std::array<Word, 2> words{};
  std::memcpy(words.data(), operand, sizeof words);
  return std::bit_cast<T>(words);
}

// A Switch's table is probed linearly. An empty entry has the key kNoCell.
struct SwitchEntry {
  static constexpr std::size_t kWords = 3;
  static constexpr std::size_t home(Cell key, std::size_t size) {
    return (mix(bits(key)) >> 40) & (size - 1);
  }
};

// The destination of a value that is never read.
inline constexpr Operand kDiscard = (kRegisters - 1) * kCellBytes;
// The size of a frame without its slots.
inline constexpr Word kFrameHeaderBytes = 16;

using TypeSet = Word;
inline constexpr TypeSet kVarType = 1;
inline constexpr TypeSet kAtomType = 2;
inline constexpr TypeSet kIntegerType = 4;
inline constexpr TypeSet kFloatType = 8;
inline constexpr TypeSet kStringType = 16;
inline constexpr TypeSet kCompoundType = 32;
inline constexpr TypeSet kAnyType = 63;

// The type of a dereferenced cell. Empty for a box, whose header gives the type.
constexpr TypeSet unboxed_type(Cell cell) {
  constexpr std::array<std::uint8_t, 8> kByTag = {kVarType, kCompoundType, kIntegerType, kAtomType,
                                                  kVarType, kCompoundType, kFloatType,   0};
  return kByTag[bits(cell) & 7];
}
constexpr TypeSet boxed_type(Cell header) {
  switch (box_kind(header)) {
    case BoxKind::Float: return kFloatType;
    case BoxKind::PositiveInteger:
    case BoxKind::NegativeInteger: return kIntegerType;
    case BoxKind::String: return kStringType;
  }
  std::unreachable();
}

using OrderSet = Word;
inline constexpr OrderSet kLess = 1;
inline constexpr OrderSet kEqual = 2;
inline constexpr OrderSet kGreater = 4;
inline constexpr OrderSet kUnordered = 8;

template <typename Number>
constexpr OrderSet get_order(Number left, Number right) {
  if (left < right) return kLess;
  if (left > right) return kGreater;
  return left == right ? kEqual : kUnordered;
}
// The equivalent of `orders` when the operands are swapped.
constexpr OrderSet swap_order_operands(OrderSet orders) {
  return (orders & (kEqual | kUnordered)) | (orders & kLess) << 2 | (orders & kGreater) >> 2;
}

}  // namespace resolvent
