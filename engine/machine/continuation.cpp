#include "engine/machine/continuation.hpp"

#include "engine/compiler/code.hpp"
#include "engine/database/predicate.hpp"

namespace resolvent {
namespace {

constexpr Cell kCatch = functor("catch"_atom, 3);
constexpr Cell kAnd = functor("$and"_atom, 3);

bool is_library_code(const Site& site) {
  return site.predicate != nullptr && site.predicate->scope() != Scope::User;
}

// `outer` is the site of the frame that `frame` returns to.
template <typename Visit>
void for_each_slot(const SavedFrame& frame, const Site* outer, Visit visit) {
  if (frame.site == &kResumeSite) {
    std::size_t count = 0;
    for_each_register(*outer, [&](Operand) { visit(get_slot_operand(count++)); });
  }
  for (const Site* site : {frame.site, frame.handler}) {
    if (site == nullptr) continue;
    for (const Operand operand : site->live) {
      if (operand < 0) visit(operand);
    }
  }
}

std::size_t get_frame_bytes(const SavedFrame& frame, const Site* outer) {
  if (frame.site->code != nullptr) return frame.site->code->frame_bytes;
  std::size_t bytes = sizeof(FrameHeader);
  for_each_slot(frame, outer, [&](Operand) { bytes += kCellBytes; });
  return bytes;
}

bool is_cut_and_fail(const Heap& heap, Cell body) {
  return heap.has_functor(body, functor(","_atom, 2)) && heap.arg(body, 0) == "!"_atom &&
         (heap.arg(body, 1) == "fail"_atom || heap.arg(body, 1) == "false"_atom);
}

// Whether the clause continues with `!, fail`, which is a negation.
bool is_negation(const Heap& heap, const Stacks& stacks, const Site& site, std::size_t frame) {
  if (site.kind != SiteKind::Return) return false;
  if (belongs_to(site, kAnd)) {
    return std::ranges::any_of(site.live, [&](Operand operand) {
      return is_cut_and_fail(heap, heap.deref(stacks.slot(frame, operand)));
    });
  }
  const Word* code = site.resume.load(std::memory_order_relaxed);
  if (static_cast<Op>(*code) != Op::Cut) return false;
  for (code = Decoded(code).next; static_cast<Op>(*code) == Op::Jump;)
    code = Decoded(code).labels[0];
  return static_cast<Op>(*code) == Op::Fail;
}

// A library frame that holds a barrier cannot be captured, except for the predicates listed here.
bool may_keep_barrier(const Site& site, Cell delimiter) {
  return !is_library_code(site) || belongs_to(site, kCatch) || belongs_to(site, delimiter) ||
         belongs_to(site, kAnd);
}

}  // namespace

bool belongs_to(const Site& site, Cell functor) {
  return is_library_code(site) && site.predicate->functor() == functor;
}

Obstacle capture_frames(Heap& heap, Stacks& stacks, Cell delimiter, Buffer<SavedFrame>& frames,
                        Cell& slots) {
  const std::size_t first = frames.size();
  const auto reject = [&](Obstacle obstacle) {
    frames.truncate(first);
    return obstacle;
  };

  // Traverses choice points and frames together, newest first.
  WorkStack frame_ends(heap);
  std::size_t choice = stacks.choice;
  const Site* site = stacks.continuation;
  for (std::size_t end = stacks.frame;; end = stacks.header(end).parent) {
    heap.spend(1);
    if (end == Stacks::kRootFrame) return reject(Obstacle::Control);
    if (site->kind == SiteKind::Retry) return reject(Obstacle::Control);  // it may hold a cursor
    if (is_negation(heap, stacks, *site, end)) return reject(Obstacle::Conclusion);
    SavedFrame frame{site, nullptr};
    for (; stacks.choice_at(choice).frame >= end; choice = stacks.below(choice)) {
      heap.spend(1);
      const Choice& choice_point = stacks.choice_at(choice);
      if (choice_point.alternative->concludes) return reject(Obstacle::Conclusion);
      if (choice_point.frame == end && belongs_to(*choice_point.alternative, kCatch)) {
        frame.handler = choice_point.alternative;
      }
    }
    frames.push_back(frame);
    frame_ends.push(Cell{end});
    if (belongs_to(*site, delimiter)) break;
    site = stacks.header(end).continuation;
  }
  std::reverse(frames.begin() + first, frames.end());

  const std::size_t list = heap.allocate(1);
  std::size_t tail_index = list;
  heap[tail_index] = kNil;
  const Site* outer = nullptr;
  for (const SavedFrame& frame : std::span(frames).subspan(first)) {
    const std::size_t end = bits(frame_ends.pop());
    bool has_barrier = false;
    for_each_slot(frame, std::exchange(outer, frame.site), [&](Operand operand) {
      const Cell value = heap.deref(stacks.slot(end, operand));
      has_barrier = has_barrier || is_barrier(value);
      const Cell pair = heap.make_pair(value, kNil);
      heap[std::exchange(tail_index, index_of(pair) + 1)] = pair;
    });
    if (has_barrier && !may_keep_barrier(*frame.site, delimiter)) return reject(Obstacle::Control);
  }
  slots = heap[list];
  return Obstacle::None;
}

void reinstate_frames(Heap& heap, Stacks& stacks, std::span<const SavedFrame> frames, Cell slots) {
  heap.spend(frames.size());
  const Site* outer = nullptr;
  for (const SavedFrame& frame : frames) {
    stacks.push_frame(get_frame_bytes(frame, outer));
    for_each_slot(frame, outer, [&](Operand operand) {
      Cell value = heap.head(slots);
      if (is_barrier(value) && barrier_choice(value) != 0) {
        value = make_barrier(stacks.choice, barrier_scope(value));
      }
      stacks.slot(stacks.frame, operand) = value;
      slots = heap.tail(slots);
    });
    if (frame.handler != nullptr) {
      stacks.push_choice(frame.handler, nullptr, heap.top(), HeapInternals::trail(heap).size());
      HeapInternals::boundary(heap) = heap.top();
    }
    outer = stacks.continuation = frame.site;
  }
}

}  // namespace resolvent
