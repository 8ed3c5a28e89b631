// The logic frames of a machine, and the points where a traced machine calls its driver,
// engine/library/tracing/driver.pl.
#include "engine/machine/frames.hpp"

#include "engine/machine/handlers.hpp"
#include "engine/machine/machine.hpp"

namespace resolvent {
namespace {

constexpr std::size_t kMaxTraceFrames = 32;
constexpr std::size_t kMaxFramesSearched = 256;

// The frame of an uncompiled rule holds its name, and one integer that packs arity, clause and
// line.
constexpr int kLineBits = 27;
constexpr int kClauseBits = 22;

std::uint64_t zero_if_too_wide(std::uint64_t value, int bits) {
  return value >> bits == 0 ? value : 0;
}
std::uint32_t get_low_bits(std::uint64_t value, int bits) { return value & ((1U << bits) - 1); }

Cell get_predicate_source(const Layer& layer, Cell functor) {
  const Predicate* predicate = layer.find(functor);
  return predicate != nullptr ? predicate->properties().source : kNil;
}

bool is_rule_frame(const Site& site) {
  return site.kind == SiteKind::Return && site.predicate->functor() == kUncompiledRule &&
         site.predicate->scope() != Scope::User;
}

}  // namespace

std::optional<TraceFrame> get_logic_frame(const Layer& layer, const Stacks& stacks,
                                          const Site& site, std::size_t frame) {
  if (site.predicate == nullptr) return std::nullopt;
  if (is_rule_frame(site)) {
    Cell name = stacks.slot(frame, site.live[0]);
    Cell location = stacks.slot(frame, site.live[1]);
    if (is_small_int(name)) std::swap(name, location);
    const auto packed = static_cast<std::uint64_t>(small_int_value(location));
    const Cell rule = functor(name, packed >> (kLineBits + kClauseBits));
    return TraceFrame{rule, get_predicate_source(layer, rule),
                      get_low_bits(packed >> kLineBits, kClauseBits),
                      get_low_bits(packed, kLineBits)};
  }
  if (site.predicate->scope() != Scope::User) return std::nullopt;
  if (site.code == nullptr && !site.predicate->is_defined()) return std::nullopt;
  return TraceFrame{site.predicate->functor(), site.predicate->properties().source,
                    site.code != nullptr ? site.clause + 1 : 0, site.line};
}

TraceFrame get_logic_frame(const Layer& layer, const Heap& heap, const GoalFrame& frame) {
  const Cell name = heap.functor_of(frame[GoalFrame::kGoal]);
  return {name, frame.kind() == GoalFrame::Kind::Rule ? get_predicate_source(layer, name) : kNil,
          static_cast<std::uint32_t>(frame.number(GoalFrame::kClause)),
          static_cast<std::uint32_t>(frame.number(GoalFrame::kLine))};
}

// A last call with no choice point since the previous det call shares that call's check, so that
// loops stay in constant space. The check then names this predicate.
const Site* Machine::enter_det(const Predicate& predicate) {
  constexpr Cell kDetCheck = functor("$det"_atom, 2);
  const Site* caller = stacks_.continuation;
  const bool is_last_call = caller->kind == SiteKind::Return &&
                            caller->predicate->functor() == kDetCheck &&
                            caller->predicate->scope() != Scope::User;
  if (!is_last_call || !is_newest_choice_of(stacks_, kDetCheck) ||
      stacks_.choice <= stacks_.floor || predicate.properties().tabled) {
    return call_handler(predicate.functor(), "$det"_atom);
  }
  const Cell indicator = heap_.deref(stacks_.choice_at(stacks_.choice).registers()[0]);
  heap_[Heap::args_of(indicator)] = functor_name(predicate.functor());
  heap_[Heap::args_of(indicator) + 1] = small_int(static_cast<std::int64_t>(predicate.arity()));
  return &predicate.start();
}

// A last call replaces its caller's frame, so that loops run in constant space.
const Site* Machine::run_rule(const Predicate& predicate, ClauseRef clause, Cell body,
                              Cell barrier) {
  if (is_rule_frame(*stacks_.continuation) &&
      host_.layer().settings().flags.last_call_optimization) {
    stacks_.pop_frame();
  }
  std::uint64_t location = predicate.arity();
  location =
      location << kClauseBits |
      zero_if_too_wide(predicate.clauses() != nullptr ? predicate.clauses()->number_of(clause) : 0,
                       kClauseBits);
  location = location << kLineBits | zero_if_too_wide(clause.line(), kLineBits);
  registers_[0] = body;
  registers_[1] = barrier;
  registers_[2] = functor_name(predicate.functor());
  registers_[3] = small_int(static_cast<std::int64_t>(location));
  return built_in(kUncompiledRule);
}

void Machine::record_trace() {
  trace_.clear();
  std::size_t searched_count = 0;
  const auto should_continue = [&] {
    return ++searched_count < kMaxFramesSearched && trace_.size() < kMaxTraceFrames;
  };
  // Memory may run out between two sites, where the newest frame may not belong to `site_`.
  const bool between_sites = stop_ == Stop::Limit && limit_ == Limit::Memory;
  for_each_site(stacks_, site_, stacks_.continuation, stacks_.frame,
                [&](const Site& site, std::size_t frame) {
                  if (between_sites && frame == stacks_.frame && is_rule_frame(site)) return true;
                  if (const auto found = get_logic_frame(host_.layer(), stacks_, site, frame)) {
                    trace_.push_back(*found);
                  }
                  return should_continue();
                });
  if (!is_traced_) return;
  searched_count = 0;
  bool is_dropped = false;
  for (GoalFrame frame = Tracer(heap_).frame(); frame.term() != kNil && should_continue();
       frame = frame.parent()) {
    if (frame.kind() == GoalFrame::Kind::Rule && !is_dropped) {
      trace_.push_back(get_logic_frame(host_.layer(), heap_, frame));
    }
    is_dropped = frame.number(GoalFrame::kIsLastCall) != 0;
  }
}

bool Machine::is_tracing() { return is_traced_ && Tracer(heap_).is_active(); }

const Site* Machine::trace_goal(Cell goal) {
  registers_[0] = goal;
  return built_in(functor(heap_.atom("$trace_subgoal"), 1));
}

const Site* Machine::look_up_uncached(Cell name) {
  if (!is_tracing()) [[likely]] {
    return look_up(name, Scope::User);
  }
  return trace_goal(heap_.make(functor_name(name), {registers_, functor_arity(name)}));
}

// The newest choice point is the handler's. An extra choice point above it lets the driver traverse
// the frames before they are discarded; the driver then fails into the handler.
void Machine::trace_exception() {
  const Tracer tracer(heap_);
  const GoalFrame handler =
      Tracer::History(tracer).find_frame_at(stacks_.choice_at(stacks_.choice).trail_top);
  const bool stays_in_primitive =
      handler.kind() == GoalFrame::Kind::Opaque ||
      (handler == tracer.frame() && tracer.state() == State::PrimitiveExecution);
  if (stays_in_primitive && stacks_.choice > Stacks::kLastChoice) return;
  stacks_.frame = Stacks::kRootFrame;
  stacks_.continuation = &kSolutionSite;
  registers_[0] = handler[GoalFrame::kDepth];
  push_choice(*built_in(functor(heap_.atom("$trace_exception"), 1)), heap_.top(),
              HeapInternals::trail(heap_).size());
}

}  // namespace resolvent
