#include "engine/machine/native_tier.hpp"

#include "engine/machine/machine.hpp"

namespace resolvent {

MachineLayout::MachineLayout(const Machine& machine) {
  const auto offset = [&machine](const auto& field) {
    return static_cast<std::int32_t>(reinterpret_cast<const char*>(&field) -
                                     reinterpret_cast<const char*>(&machine));
  };
  const auto block = [&](const Block& storage) {
    return Array{offset(storage.data_), offset(storage.charge_.bytes_), 0};
  };
  const auto buffer = [&](const Buffer<Cell>& storage) {
    Array array = block(storage.block_);
    array.size = offset(storage.size_);
    return array;
  };
  auto& mutable_heap = const_cast<Heap&>(machine.heap_);
  heap = buffer(HeapInternals::cells(mutable_heap));
  trail = buffer(HeapInternals::trail(mutable_heap));
  frames = block(machine.stacks_.frames);
  choices = block(machine.stacks_.choices);
  boundary = offset(HeapInternals::boundary(mutable_heap));
  attention = offset(HeapInternals::attention(mutable_heap));
  wakeups = offset(HeapInternals::wakeups(mutable_heap));
  frame = offset(machine.stacks_.frame);
  choice = offset(machine.stacks_.choice);
  frame_top = offset(machine.stacks_.frame_top);
  continuation = offset(machine.stacks_.continuation);
  fuel = offset(machine.fuel_);
  mark_heap_top = offset(machine.mark_heap_top_);
  mark_trail_top = offset(machine.mark_trail_top_);
  cleanup_top = offset(machine.cleanup_top_);
  registers = offset(machine.registers_);
}

std::int32_t MachineLayout::name_slot(Cell functor) {
  using Workspace = Machine::Workspace;
  const std::size_t slot =
      offsetof(Workspace, names) + Workspace::get_cache_slot(functor) * sizeof(Workspace::Name);
  return static_cast<std::int32_t>(slot - offsetof(Workspace, registers));
}

// Stores any other exception; Machine::execute rethrows it after machine code has returned.
template <typename Call>
Location NativeCalls::guarded(Machine& machine, Call call) noexcept {
  try {
    try {
      return call();
    } catch (const PrologError& error) {
      return {machine.raise(error.ball)};
    }
  } catch (...) {
    machine.pending_exception_ = std::current_exception();
    return {};
  }
}

Location NativeCalls::step(Machine& machine, const Word* pc) noexcept {
  return guarded(machine, [&] {
    Location next = machine.interpret({nullptr, pc}, true);
    if (next.site == &kFailSite) next.site = nullptr;  // a failed primitive jumps to its label
    return next;
  });
}

Location NativeCalls::unify(Machine& machine, Cell left, Cell right) noexcept {
  return guarded(machine, [&] {
    machine.site_ = nullptr;
    const bool unified = resolvent::unify(machine.heap_, left, right, machine.heap_.occurs_check());
    return Location{nullptr, std::bit_cast<const Word*>(unified ? kUnified : kNotUnified)};
  });
}

}  // namespace resolvent
