// Fails when bytecode or image bytes change while kImageAbi does not. The digest leaves out atom
// ids, C++ names and the library's Prolog code, none of which requires a new number.
#include "engine/solver/snapshot/image_abi.hpp"

#include <gtest/gtest.h>

#include <format>

#include "engine/compiler/code.hpp"
#include "engine/library/tabling/tables.hpp"
#include "engine/machine/code_reference_codec.hpp"
#include "engine/machine/machine_codec.hpp"
#include "engine/solver/query/query_state.hpp"
#include "engine/solver/snapshot.hpp"
#include "engine/solver/solutions.hpp"

namespace resolvent {
namespace {

// The digest of the corpus under each ABI number, from 1. Append; never edit a released entry.
constexpr auto kDigestByAbi = std::to_array<std::string_view>({
    "68cdfd60bb1bfd54",
});

// Each goal_N/0 stops with only the corpus's own frames and choice points on the stacks.
constexpr std::string_view kAbiCorpus = R"(
:- dynamic row/2.
row(1, one). row(2, "two"). row(3, f(_, 0.5)).
join([], L, L).
join([X|A], L, [X|B]) :- join(A, L, B).
kind(0, zero) :- !.
kind(f(X, _), Y) :- atom(X), !, Y = X.
kind([_|_], list).
kind(X, Y) :- ( integer(X), X > 0 -> Y is X * 2 + 1 ; \+ var(X) *-> Y = other ; fail ).
total(0, Sum, Sum).
total(N, Sum0, Sum) :- N > 0, Sum1 is Sum0 + N mod 7, M is N - 1, total(M, Sum1, Sum).
keep(_).
:- table path/2.
path(X, Y) :- path(X, Z), edge(Z, Y).
path(X, Y) :- edge(X, Y).
edge(1, 2). edge(2, 3).
goal_0 :- join(A, B, [1, 2]), kind(7, K), total(3, 0, S), keep(t(A, B, K, S, 1.0e300, "s")).
goal_1 :- row(N, V), clause(row(_, W), true), Big is 1 << 70, keep(t(N, V, W, Big)).
goal_2 :- between(1, 9, N), sub_atom(abc, B, 1, _, S), arg(I, f(a, b), A), keep(t(N, B, S, I, A)).
goal_3 :- ( X = f(Y) ; X = g ), ( Y = 1 ; Y = 2 ), setarg(1, X, 3), keep(X).
)";
constexpr int kAbiGoalCount = 4;

Program load_abi_corpus() {
  Session session(Program::built_in(Native::Off));
  load(session, {.theory = std::string(kAbiCorpus)});
  return std::move(session).freeze();
}

void write_bytecode(ByteWriter& out, const Code& code) {
  const auto write_operands = [&](const auto& operands) {
    out.write_list(operands, [&](Operand operand) { out.write_signed_varint(operand); });
  };
  for (const Word* position = code.words.data();
       position != code.words.data() + code.words.size();) {
    const Decoded instruction(position);
    out.write_enum(instruction.op);
    write_operands(instruction.defs);
    write_operands(instruction.uses);
    out.write_varint(instruction.next - position);
    position = instruction.next;
  }
  out.write_list(code.sites, [&](const Site& site) {
    out.write_enum(site.kind);
    out.transfer_varints(site.arguments, site.has_frame);
    write_operands(site.live);
  });
}

// A machine that runs one goal directly, without the library's query driver.
class BareMachine {
 public:
  explicit BareMachine(const Program& program)
      : session_(std::make_shared<Session::State>(program, SessionOptions{})) {}

  Heap& get_heap() { return machine_.heap(); }
  QueryExtensions& get_extensions() { return host_.get_extensions(); }

  void solve(Cell goal) {
    machine_.start(goal);
    ASSERT_EQ(machine_.run({}), Stop::Solution);
  }

  // With every atom as text.
  std::string encode(const std::function<void(ImageWriter&)>& write) {
    ImageWriter out(session_->layer(), 0);
    write(out);
    return out.take_bytes();
  }

  std::string encode_machine() {
    MachineCodec::collect(machine_);
    return encode([&](ImageWriter& out) { MachineCodec::save(machine_, out); });
  }

 private:
  std::shared_ptr<Session::State> session_;
  Query::State host_{session_, {}};
  Machine machine_{host_, session_->layer().symbols(), session_->layer().account()};
};

void write_predicates(ByteWriter& out, const Program& program) {
  BareMachine machine(program);
  Heap& heap = machine.get_heap();
  for (const auto& [name, arity] : {std::pair("join", 3), {"kind", 2}, {"total", 3}, {"edge", 2}}) {
    const Predicate& predicate = *program.layer()->find(functor(heap.atom(name), arity));
    CodeCache::prepare(predicate, heap);
    write_bytecode(out, *predicate.code());
  }
}

void write_machines(ByteWriter& out, const Program& program) {
  for (int index = 0; index < kAbiGoalCount; ++index) {
    BareMachine machine(program);
    machine.solve(machine.get_heap().atom(std::format("goal_{}", index)));
    out.write_string(machine.encode_machine());
  }
}

void write_query_extensions(ByteWriter& out, const Program& program) {
  BareMachine machine(program);
  Heap& heap = machine.get_heap();
  QueryExtensions& extensions = machine.get_extensions();
  machine.solve(heap.make("path", {small_int(1), heap.new_var()}));
  extensions.get_or_create<Loading>().open(heap.atom("theory"),
                                           make_source(heap.account(), "fact."));
  out.write_string(machine.encode([&](ImageWriter& image) {
    extensions.get_or_create<Tables>().save(image, heap);
    extensions.get_or_create<Loading>().save(image, heap);
  }));
}

// A whole image contains the fingerprint and random ids, so only its size is stable.
void write_image_sizes(ByteWriter& out, const Program& program) {
  Session session(program);
  Query goal = session.solve("row(X, _Y)");
  out.write_varint(save_query(goal).size());
  Query loader = session.consult({.theory = "fact."});
  out.write_varint(save_query(loader).size());
}

TEST(ImageAbi, MatchesTheDigestOfTheCorpus) {
  const Program program = load_abi_corpus();
  ByteWriter out;
  write_predicates(out, program);
  write_machines(out, program);
  write_query_extensions(out, program);
  write_image_sizes(out, program);
  const std::string digest = std::format("{:016x}", checksum(out.get_bytes()));
  ASSERT_EQ(kDigestByAbi.size(), kImageAbi) << "append \"" << digest << "\" to kDigestByAbi";
  EXPECT_EQ(digest, kDigestByAbi.back())
      << "Bytecode or image bytes have changed. Increment kImageAbi in "
         "engine/solver/snapshot/image_abi.hpp, and append \""
      << digest << "\" to kDigestByAbi.";
}

}  // namespace
}  // namespace resolvent
