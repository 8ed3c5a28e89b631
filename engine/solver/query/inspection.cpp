// Inspects a stopped query: its state, frames, choice points and proof.
#include "engine/solver/query/inspection.hpp"
#include "engine/machine/frames.hpp"
#include "engine/solver/query/query_state.hpp"

namespace resolvent {
namespace {

bool is_long_text(const Heap& heap, Cell term) {
  if (is_box(term)) return heap.box_text(term).size() > kMaxShownBytes;
  return is_atom(term) && heap.atom_text(term).size() > kMaxShownBytes;
}

// Returns a breadth-first copy of the first subterms of `term`, sharing its variables.
Cell abbreviate_term(Heap& heap, Cell term) {
  if (term == kNoCell) return term;
  const std::size_t root = heap.allocate(1);
  heap[root] = term;
  WorkStack pending_slots(heap);
  pending_slots.push(pointer_to(root, Tag::Ref));
  const std::size_t max_subterm_count =
      kMaxShownSubterms + (is_compound(term) ? heap.arity_of(term) : 0);
  bool is_complete = true;
  for (std::size_t next = 0; next < pending_slots.size(); ++next) {
    const std::size_t slot_index = index_of(pending_slots[next]);
    Cell subterm = heap.deref(heap[slot_index]);
    if (!is_compound(subterm) && !is_long_text(heap, subterm)) continue;
    const std::size_t arity = is_compound(subterm) ? heap.arity_of(subterm) : 0;
    if (!is_compound(subterm) || pending_slots.size() + arity > max_subterm_count + 1) {
      is_complete = false;
      subterm = heap.atom("...");
    } else {
      const Cell original = std::exchange(subterm, heap.make_skeleton(heap.functor_of(subterm)));
      for (std::size_t i = 0; i < arity; ++i) {
        heap[Heap::args_of(subterm) + i] = heap.arg(original, i);
        pending_slots.push(pointer_to(Heap::args_of(subterm) + i, Tag::Ref));
      }
    }
    heap[slot_index] = subterm;
  }
  heap.spend(pending_slots.size());
  if (!is_complete) return heap[root];
  HeapInternals::cells(heap).truncate(root);
  return term;
}

Frame describe_frame(const Layer& layer, Heap& heap, const GoalFrame& frame) {
  Frame result{.goal = abbreviate_term(heap, frame[GoalFrame::kGoal]),
               .depth = frame.number(GoalFrame::kDepth)};
  if (result.depth != 0) result.place = make_stack_frame(heap, get_logic_frame(layer, heap, frame));
  for (Cell list = frame[GoalFrame::kVariables]; is_pair(list); list = heap.tail(list)) {
    const Cell binding = heap.head(list);
    if (!heap.has_functor(binding, functor("="_atom, 2)) || !is_atom(heap.arg(binding, 0))) break;
    result.variables.push_back(
        {heap.atom_text(heap.arg(binding, 0)), abbreviate_term(heap, heap.arg(binding, 1))});
  }
  return result;
}

class Inspector {
 public:
  Inspector(const Layer& layer, Machine& machine, Inspection& out)
      : layer_(layer),
        machine_(machine),
        stacks_(machine.stacks()),
        heap_(machine.heap()),
        out_(out) {}

  void read_traced_frames(const Tracer& tracer) {
    for (GoalFrame frame = tracer.frame();
         frame.term() != kNil && out_.frames.size() < Inspection::kMaxListed;
         frame = frame.parent()) {
      out_.frames.push_back(describe_frame(layer_, heap_, frame));
    }
  }

  void read_traced_choices(const Tracer& tracer) {
    Tracer::History history(tracer);
    read_choices([&](const Choice& choice) {
      const std::string_view owner = heap_.atom_text(choice.alternative->predicate->functor());
      const auto kind = owner == "$trace_clause"    ? ChoicePoint::Kind::Clauses
                        : owner == "$trace_control" ? ChoicePoint::Kind::Branch
                                                    : ChoicePoint::Kind::Primitive;
      return ChoicePoint{kind,
                         describe_frame(layer_, heap_, history.find_frame_at(choice.trail_top))};
    });
  }

  // Compiled code keeps no goals, and no frames for clauses that have made their last call.
  void read_compiled_frames() {
    std::size_t& depth = out_.now.depth;
    for_each_site(stacks_, &machine_.site(), stacks_.continuation, stacks_.frame,
                  [&](const Site& site, std::size_t frame) {
                    heap_.spend(1);
                    const auto found = get_logic_frame(layer_, stacks_, site, frame);
                    if (found && ++depth <= Inspection::kMaxListed) {
                      out_.frames.push_back({.place = make_stack_frame(heap_, *found)});
                    }
                    return true;
                  });
    std::size_t next = depth;
    for (Frame& frame : out_.frames) frame.depth = next--;
    const Site& site = machine_.site();
    if (site.kind != SiteKind::Entry && site.kind != SiteKind::Retry) return;
    out_.now.goal = make_site_goal(site, machine_.saved_registers().data());
    if (get_logic_frame(layer_, stacks_, site, stacks_.frame))
      out_.frames.front().goal = out_.now.goal;
  }

  void read_compiled_choices() {
    read_choices([&](const Choice& choice) {
      const Site& site = *choice.alternative;
      const bool is_user_predicate =
          site.predicate->scope() == Scope::User && site.predicate->primitive() == nullptr;
      const bool is_branch = site.has_frame || site.predicate->functor() == functor("$or"_atom, 3);
      ChoicePoint point{ChoicePoint::Kind::Primitive, {}};
      if (is_user_predicate)
        point.kind = is_branch ? ChoicePoint::Kind::Branch : ChoicePoint::Kind::Clauses;
      if (!is_user_predicate && site.predicate->functor() == functor("$or"_atom, 3))
        point.kind = ChoicePoint::Kind::Branch;
      if (!is_branch) point.frame.goal = make_site_goal(site, choice.registers());
      point.frame.place = find_nearest_frame(choice);
      return point;
    });
  }

 private:
  // Disabled choice points, and the choice point that ends the search, have no predicate.
  template <typename Describe>
  void read_choices(Describe describe_choice) {
    for (std::size_t end = stacks_.choice; end > Stacks::kLastChoice; end = stacks_.below(end)) {
      heap_.spend(1);
      const Choice& choice = stacks_.choice_at(end);
      if (choice.alternative->predicate == nullptr) continue;
      if (++out_.choice_point_count <= Inspection::kMaxListed) {
        out_.choice_points.push_back(describe_choice(choice));
      }
    }
  }

  static bool is_visible(const Predicate& predicate, const Heap& heap) {
    return predicate.properties().protection != Protection::Internal &&
           !heap.atom_text(predicate.functor()).starts_with('$');
  }

  Cell make_site_goal(const Site& site, const Cell* registers) {
    const Predicate& predicate = *site.predicate;
    if (!is_visible(predicate, heap_) || site.arguments < predicate.arity()) return kNoCell;
    return abbreviate_term(
        heap_, heap_.make(functor_name(predicate.functor()), {registers, predicate.arity()}));
  }

  // Returns the choice point's own predicate or, if that is a library helper, the nearest caller.
  StackFrame find_nearest_frame(const Choice& choice) {
    StackFrame result;
    for_each_site(stacks_, choice.alternative, choice.continuation, choice.frame,
                  [&](const Site& site, std::size_t frame) {
                    heap_.spend(1);
                    std::optional<TraceFrame> found = get_logic_frame(layer_, stacks_, site, frame);
                    if (!found && site.predicate != nullptr && is_visible(*site.predicate, heap_)) {
                      found = {site.predicate->functor(), kNil, 0, 0};
                    }
                    if (found) result = make_stack_frame(heap_, *found);
                    return !found;
                  });
    return result;
  }

  const Layer& layer_;
  Machine& machine_;
  const Stacks& stacks_;
  Heap& heap_;
  Inspection& out_;
};

// The state that a traced machine would be in at the same point.
resolvent::State get_untraced_state(const Machine& machine) {
  switch (machine.last_stop()) {
    case Stop::Solution:
    case Stop::Exhausted: return State::End;
    case Stop::Waiting: return State::PrimitiveExecution;
    case Stop::Paused: break;
    default: return State::Halt;
  }
  const Site& site = machine.site();
  if (site.kind == SiteKind::Entry) return State::PrimitiveSelection;
  const bool is_retry = site.kind == SiteKind::Retry || site.kind == SiteKind::Alternative;
  return is_retry ? State::Backtracking : State::GoalSelection;
}

}  // namespace

StackFrame make_stack_frame(const Heap& heap, const TraceFrame& frame) {
  return {std::string(heap.atom_text(frame.functor)) + "/" +
              std::to_string(functor_arity(frame.functor)),
          std::string(frame.source == kNil ? "" : heap.atom_text(frame.source)), frame.clause,
          frame.line};
}

Transition Query::transition() {
  const std::optional<Tracer> tracer = Tracer::find(heap());
  if (!tracer) {
    if (state_->phase_ == State::Phase::Unstarted) return {};
    const bool halted = !is_open() && !state_->halt_.message.empty();
    return {statistics().inferences,
            halted ? resolvent::State::Halt : get_untraced_state(state_->machine_)};
  }
  Transition transition{tracer->step(), tracer->state()};
  if (transition.state == resolvent::State::Halt) return transition;
  transition.depth = tracer->frame().number(GoalFrame::kDepth);
  transition.goal = abbreviate_term(heap(), tracer->goal());
  transition.proved = transition.state == resolvent::State::GoalSelection && tracer->is_proved();
  return transition;
}

Inspection Query::inspect() {
  const std::optional<Tracer> tracer = Tracer::find(heap());
  Inspection inspection{transition(), tracer.has_value()};
  if (!is_open()) return inspection;
  Inspector inspector(state_->layer(), state_->machine_, inspection);
  if (tracer) {
    inspector.read_traced_frames(*tracer);
    inspector.read_traced_choices(*tracer);
  } else if (state_->phase_ != State::Phase::Unstarted) {
    if (inspection.now.state != resolvent::State::End) inspector.read_compiled_frames();
    inspector.read_compiled_choices();
  }
  return inspection;
}

Proof Query::proof() {
  Proof proof{{}, Charge(heap().account())};
  const std::optional<Tracer> tracer = Tracer::find(heap());
  if (!tracer || !tracer->keeps_proof()) return proof;
  Buffer<Cell> pending(heap().account());
  for (pending.push_back(tracer->frame().term()); !pending.empty();) {
    const GoalFrame frame(heap(), pending.pop_back());
    const Frame& node = proof.nodes.emplace_back(describe_frame(state_->layer(), heap(), frame));
    proof.charge.add(2 * sizeof(Frame) + node.place.predicate.size() + node.place.source.size() +
                     node.variables.size() * sizeof(Solution::Binding));
    for (Cell list = frame[GoalFrame::kSubgoals]; list != kNil; list = heap().tail(list)) {
      pending.push_back(heap().head(list));
    }
  }
  return proof;
}

}  // namespace resolvent
