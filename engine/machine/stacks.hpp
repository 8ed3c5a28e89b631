// The stacks of frames and choice points.
#pragma once

#include <cassert>

#include "engine/compiler/instruction.hpp"
#include "engine/term/bitmap.hpp"

namespace resolvent {

// Positions in both stacks are byte offsets.

// A frame is identified by its end offset. This header precedes the end, and the slots precede the
// header.
struct FrameHeader {
  std::size_t parent;
  // The site at which the parent resumes. It specifies which of the parent's slots are live.
  const Site* continuation;
};

// A choice point is also identified by its end offset. The saved registers precede this header.
struct Choice {
  const Site* alternative;
  const Site* continuation;
  std::size_t frame;
  // Frames below this offset are not overwritten while the choice point exists.
  std::size_t frame_top;
  // In cells.
  std::size_t heap_top;
  std::size_t trail_top;
  std::size_t saved;

  std::size_t bytes() const { return sizeof(Choice) + saved * kCellBytes; }
  Cell* registers() { return reinterpret_cast<Cell*>(this) - saved; }
  const Cell* registers() const { return reinterpret_cast<const Cell*>(this) - saved; }
};

// A barrier cell holds the choice point that a cut returns to, and the scope of an uncompiled body.
// A body without a cut gets choice 0, so its choice points can be shared between branches.
constexpr Cell make_barrier(std::size_t choice, Scope scope = Scope::User) {
  return Cell{choice << 16 | static_cast<std::uint64_t>(scope) << 8 |
              static_cast<std::uint64_t>(SymbolKind::Barrier)};
}
constexpr bool is_barrier(Cell cell) { return has_kind(cell, SymbolKind::Barrier); }
constexpr std::size_t barrier_choice(Cell barrier) { return bits(barrier) >> 16; }
constexpr Scope barrier_scope(Cell barrier) {
  return static_cast<Scope>(bits(barrier) >> 8 & 0xFF);
}

static_assert(sizeof(FrameHeader) == kFrameHeaderBytes);

// The machine's own sites.
inline constexpr Site kFailSite{.resume{&kStub<Op::Fail>}};
// A sentinel that is never executed: the primitive succeeded, and its caller continues.
inline constexpr Site kSucceededSite{};
// Like kFailSite, but it backtracks directly instead of jumping to a primitive's failure label.
inline constexpr Site kExceptionSite{.resume{&kStub<Op::Fail>}};
// The alternative of a disabled choice point. Its frame has no live slots.
inline constexpr Site kDisabledSite{.resume{&kStub<Op::Fail>}, .has_frame = true};
// Replaces the alternative of the newest choice point that another branch owns.
inline constexpr Site kFenceSite{.resume{&kStub<Op::Stop>}, .has_frame = true};
inline constexpr Site kSolutionSite{.resume{&kStub<Op::Stop>}, .has_frame = true};
inline constexpr Site kExhaustedSite{.resume{&kStub<Op::Stop>}, .has_frame = true};
// Its frame's slots are the registers of the site that was interrupted, which is the continuation.
inline constexpr Site kResumeSite{.resume{&kStub<Op::Resume>}, .has_frame = true};

// Calls `visit` on the Operand of each register in use at a site.
template <typename Visit>
void for_each_register(const Site& site, Visit visit) {
  for (std::size_t i = 0; i < site.arguments; ++i) visit(static_cast<Operand>(i * kCellBytes));
  for (const Operand operand : site.live) {
    if (operand >= 0) visit(operand);
  }
}

constexpr Operand get_slot_operand(std::size_t slot) {
  return -kFrameHeaderBytes - static_cast<Operand>((slot + 1) * kCellBytes);
}

struct Stacks {
  // The bottom frame, and the choice point that ends the search. One more choice point, which is
  // never popped, lies below kLastChoice.
  static constexpr std::size_t kRootFrame = sizeof(FrameHeader);
  static constexpr std::size_t kLastChoice = 2 * sizeof(Choice);

  explicit Stacks(MemoryAccount& account) : frames(account), choices(account) {}

  char* get_frame_address(std::size_t end) const { return static_cast<char*>(frames.data()) + end; }
  FrameHeader& header(std::size_t end) const {
    return reinterpret_cast<FrameHeader*>(get_frame_address(end))[-1];
  }
  Cell& slot(std::size_t end, Operand operand) const {
    return *reinterpret_cast<Cell*>(get_frame_address(end) + operand);
  }
  Choice& choice_at(std::size_t end) const {
    return reinterpret_cast<Choice*>(static_cast<char*>(choices.data()) + end)[-1];
  }
  const Site* alternative_at(std::size_t end) const {
    return end == floor ? fenced : choice_at(end).alternative;
  }
  std::size_t below(std::size_t end) const { return end - choice_at(end).bytes(); }
  std::size_t get_used_frame_bytes() const { return std::max(frame, frame_top); }

  void push_frame(std::size_t bytes) {
    const std::size_t end = get_used_frame_bytes() + bytes;
    if (end > frames.bytes()) [[unlikely]] {
      frames.grow(end);
    }
    header(end) = {frame, continuation};
    frame = end;
  }
  void pop_frame() {
    assert(frame > kRootFrame);
    continuation = header(frame).continuation;
    frame = header(frame).parent;
  }
  void push_choice(const Site* alternative, const Cell* registers, std::size_t heap_top,
                   std::size_t trail_top) {
    const std::size_t saved = alternative->arguments;
    const std::size_t end = choice + sizeof(Choice) + saved * kCellBytes;
    if (end > choices.bytes()) [[unlikely]] {
      choices.grow(end);
    }
    frame_top = get_used_frame_bytes();
    Choice& pushed = choice_at(choice = end);
    pushed = {alternative, continuation, frame, frame_top, heap_top, trail_top, saved};
    copy_registers(registers, pushed.registers(), saved);
  }
  // There are too few registers to justify memcpy.
  static void copy_registers(const Cell* from, Cell* to, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) to[i] = *static_cast<const volatile Cell*>(from + i);
  }

  // Calls `on_cell` once on each live register and slot of a machine stopped at `site` and of its
  // choice points, and `on_site` on each site at which the machine may resume.
  template <typename OnCell, typename OnSite>
  void walk(const Site& site, Cell* registers, OnCell on_cell, OnSite on_site) const {
    Bitmap seen(frames.account(), get_used_frame_bytes() / kCellBytes + 1);
    const auto walk_frames = [&](const Site* frame_site, const Site* continuation,
                                 std::size_t end) {
      on_site(*frame_site);
      if (!frame_site->has_frame) frame_site = continuation;
      for (;; frame_site = header(end).continuation, end = header(end).parent) {
        on_site(*frame_site);
        const auto visit = [&](Operand operand) {
          if (!seen.test_and_set((end + operand) / kCellBytes)) on_cell(slot(end, operand));
        };
        if (frame_site == &kResumeSite) {
          std::size_t count = 0;
          for_each_register(*header(end).continuation,
                            [&](Operand) { visit(get_slot_operand(count++)); });
        }
        for (const Operand operand : frame_site->live) {
          if (operand < 0) visit(operand);
        }
        if (end == kRootFrame || seen.test_and_set(end / kCellBytes - 1)) break;
      }
    };
    for_each_register(site, [&](Operand operand) { on_cell(registers[operand / kCellBytes]); });
    walk_frames(&site, continuation, frame);
    for (std::size_t end = choice; end > kLastChoice; end = below(end)) {
      Choice& point = choice_at(end);
      for (Cell& saved : std::span(point.registers(), point.saved)) on_cell(saved);
      walk_frames(alternative_at(end), point.continuation, point.frame);
    }
  }

  Block frames;
  Block choices;
  std::size_t frame = 0;
  std::size_t choice = 0;
  // The `frame_top` of the newest choice point.
  std::size_t frame_top = 0;
  const Site* continuation = nullptr;
  // In a branch of a parallel search, other branches own this choice point and all older ones.
  // Otherwise zero. `fenced` is its original alternative.
  std::size_t floor = 0;
  const Site* fenced = nullptr;
};

}  // namespace resolvent
