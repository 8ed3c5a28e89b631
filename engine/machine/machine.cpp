#include "engine/machine/machine.hpp"

#include "engine/compiler/code.hpp"
#include "engine/machine/collector.hpp"
#include "engine/machine/evaluate.hpp"

namespace resolvent {
namespace {

// The number of calls between two clock reads: some tens of microseconds.
constexpr std::int64_t kFuelPerClockCheck = 4096;
// A heap smaller than this is not collected, unless memory is short.
constexpr std::size_t kNurseryBytes = std::size_t{4} << 20;

}  // namespace

Machine::Machine(Host& host, Symbols& symbols, MemoryAccount& account)
    : stacks_(account),
      heap_(symbols, account),
      host_(host),
      tier_(host.layer().native_tier()),
      collection_threshold_(std::min(kNurseryBytes, account.available() / 4)),
      saved_registers_(account),
      bags_(account),
      ball_(account) {}

void Machine::start(Cell goal, Scope scope) {
  constexpr std::size_t kInitialStackBytes = 512;
  if (scope != Scope::User) {
    goal = heap_.make(":"_atom, {scope == Scope::Library ? "system"_atom : kInternalModule, goal});
  }
  saved_registers_.assign(1, goal);
  if (stacks_.frames.bytes() < kInitialStackBytes) stacks_.frames.resize(kInitialStackBytes);
  if (stacks_.choices.bytes() < kInitialStackBytes) stacks_.choices.resize(kInitialStackBytes);
  stacks_.frame = stacks_.frame_top = stacks_.choice = cleanup_top_ = 0;
  stacks_.continuation = &kSolutionSite;
  stacks_.push_frame(sizeof(FrameHeader));
  HeapInternals::trail(heap_).clear();
  push_choice(kExhaustedSite, heap_.top(), 0);
  push_choice(kExhaustedSite, heap_.top(), 0);
  bags_.drop_from(0);
  ball_.clear();
  site_ = built_in(functor("call"_atom, 1));
  stop_ = Stop::Paused;
}

Stop Machine::run(const Slice& slice) {
  const bool is_after_survived_error = stop_ == Stop::Exception && site_ == &kFailSite;
  const bool is_resumable =
      stop_ == Stop::Paused || stop_ == Stop::Waiting || stop_ == Stop::Solution;
  if (!is_resumable && !is_after_survived_error) return Stop::Exhausted;
  Workspace workspace;
  workspace.names = {};
  workspace_ = &workspace;
  registers_ = workspace.registers.data();
  std::ranges::copy(saved_registers_, registers_);
  heap_.pace().begin(slice);
  pause_inference_count_ = slice.calls != 0 ? inferences() + slice.calls : ~std::uint64_t{0};
  sync_with_session();
  has_text_constants_ = has_text_constants(host_);
  try {
    heap_.reserve(0);
    ask_attention();
    execute(site_);
    save_registers();
  } catch (const LimitReached& reached) {
    limit_ = reached.limit;
    stop_ = Stop::Limit;
  } catch (const std::bad_alloc&) {
    limit_ = Limit::Memory;
    stop_ = Stop::Limit;
  }
  if (stop_ == Stop::Limit) {
    record_trace();
    stop(Stop::Limit, &kFailSite);
  }
  workspace_ = nullptr;
  registers_ = saved_registers_.data();
  return stop_;
}

void Machine::execute(const Site* site) {
  for (Location location{site, site->resume.load(std::memory_order_acquire)};
       !location.is_stopped();) {
    try {
      location = interpret(location, false);
      if (location.is_stopped()) break;
      location = tier_->run(*this, *location.site);
      if (pending_exception_) std::rethrow_exception(std::exchange(pending_exception_, nullptr));
    } catch (const PrologError& error) {
      location = {raise(error.ball), nullptr};
    }
  }
}

bool Machine::record_site_visit(const Site& site) {
  const std::uint16_t heat = site.heat.load(std::memory_order_relaxed) + 1;
  const Code* code = site.kind == SiteKind::Entry ? site.predicate->code() : site.code;
  if (heat >= tier_->threshold() && code != nullptr) {
    if (heap_.pace().slice().brief) return false;
    tier_->translate(*code, *site.predicate, MachineLayout(*this));
  }
  site.heat.store(heat, std::memory_order_relaxed);
  return true;
}

void Machine::record_wide_operand(const Site& site) {
  site.wide.store(true, std::memory_order_relaxed);
  if (tier_ != nullptr) tier_->withdraw(*site.code, *site.predicate);
}

const Site* Machine::stop(Stop reason, const Site* site) {
  // A machine that is about to backtrack needs no frame, and the current frame may belong to any
  // clause.
  if (site == &kFailSite || site == &kExceptionSite) {
    stacks_.frame = Stacks::kRootFrame;
    stacks_.continuation = &kSolutionSite;
  }
  stop_ = reason;
  site_ = site;
  return nullptr;
}

void Machine::save_registers() {
  std::size_t count = 0;
  for_each_register(*site_,
                    [&](Operand operand) { count = std::max(count, operand / kCellBytes + 1); });
  saved_registers_.clear();
  saved_registers_.append({registers_, count});
}

void Machine::sync_with_session() {
  const Layer& layer = host_.layer();
  if (std::exchange(revision_, layer.revision()) != layer.revision()) workspace_->names = {};
  heap_.set_occurs_check(layer.settings().flags.occurs_check);
  if (heap_.occurs_check() != OccursCheck::Off) ask_attention();
}

const Site* Machine::handle_safepoint(const Site* site) {
  if (site == &kFenceSite) return site;  // the fence choice point must not change
  site_ = site;
  culprit_ = kNoCell;
  if (fuel_ < 0) {
    inferences_at_empty_ += kFuelPerClockCheck - std::exchange(fuel_, kFuelPerClockCheck);
    heap_.pace().check();
    host_.collect_unused();
  }
  ensure_heap_capacity(*site);
  if (const Site* handler = check_alarms()) return handler;
  if (heap_.has_wakeups()) return interrupt(*site, "$wake"_atom, heap_.take_wakeups());

  if (heap_.pace().pause_due() || inferences() >= pause_inference_count_)
    return stop(Stop::Paused, site);
  limit_fuel(static_cast<std::int64_t>(
      std::min<std::uint64_t>(pause_inference_count_ - inferences() - 1, kFuelPerClockCheck)));
  return site;
}

// Collects garbage if needed, and sets the heap size at which the next safepoint triggers.
void Machine::ensure_heap_capacity(const Site& site) {
  constexpr std::size_t kAlwaysStressedBytes = 8192;
  Buffer<Cell>& cells = HeapInternals::cells(heap_);
  const auto get_used_bytes = [&] {
    return (cells.size() + HeapInternals::trail(heap_).size()) * kCellBytes;
  };
  const std::size_t stack_bytes = stacks_.get_used_frame_bytes() + stacks_.choice;
  const bool is_stress_due =
      is_stress_mode_ && (get_used_bytes() + stack_bytes < kAlwaysStressedBytes ||
                          get_used_bytes() > live_bytes_ + (live_bytes_ + stack_bytes) / 4);
  if (get_used_bytes() >= collection_threshold_ || is_stress_due) {
    collect_garbage(heap_, stacks_, site, registers_);
    live_bytes_ = get_used_bytes();
    const std::size_t available_bytes =
        heap_.account().available() + (cells.capacity() - cells.size()) * kCellBytes;
    // With so little free memory, nearly all time would be spent collecting.
    if (available_bytes < live_bytes_ / 4) throw LimitReached{Limit::Memory};
    const std::size_t growth_bytes = std::max(kNurseryBytes, 2 * (live_bytes_ + stack_bytes));
    collection_threshold_ = live_bytes_ + std::min(growth_bytes, available_bytes / 2);
    // Releases excess heap capacity, which the other stacks may need.
    if (cells.capacity() * kCellBytes > 2 * collection_threshold_ + kNurseryBytes) {
      cells.shrink(collection_threshold_ / kCellBytes);
    }
  }
  heap_.reserve(Heap::kSlack);
  // Machine code binds without the occurs check, so with that flag no call may enter it directly.
  const bool stops_at_every_call = is_stress_mode_ || heap_.occurs_check() != OccursCheck::Off;
  HeapInternals::attention(heap_) =
      stops_at_every_call
          ? 0
          : std::min(collection_threshold_, (cells.capacity() - Heap::kSlack) * kCellBytes);
}

std::int64_t Machine::alarm_clock(Cell kind) const {
  heap_.mark_unrepeatable();
  if (kind == "inferences"_atom) return static_cast<std::int64_t>(inferences());
  return std::chrono::duration_cast<std::chrono::microseconds>(host_.running_time()).count();
}

// Arithmetic and tests are inlined and count as no inference, so a long chain of returns could run
// uncounted. Under an inference limit, each return from a deep stack therefore counts as one.
const Site* Machine::check_alarms() {
  constexpr std::size_t kDeepStackBytes = std::size_t{16} << 10;
  bool counts_returns = false;
  for (Cell alarms = heap_.root(Root::Alarms); alarms != kNil; alarms = heap_.tail(alarms)) {
    const Cell alarm = heap_.head(alarms);
    const std::int64_t remaining =
        small_int_value(heap_.arg(alarm, 1)) - alarm_clock(heap_.arg(alarm, 0));
    // An alarm must not fire on entry to a handler, whose choice point has already been popped.
    const bool entering_handler = !ball_.empty() || site_->kind == SiteKind::Fixed ||
                                  site_->predicate->functor() == functor("$cleanup"_atom, 1);
    if (remaining < 0 && !entering_handler) return raise(heap_.arg(alarm, 2));
    if (remaining < 0 || heap_.arg(alarm, 0) == "inferences"_atom)
      limit_fuel(std::max<std::int64_t>(remaining, 0));
    counts_returns |= heap_.arg(alarm, 0) == "inferences"_atom;
  }
  if (counts_returns && stacks_.get_used_frame_bytes() > kDeepStackBytes) {
    if (site_->kind == SiteKind::Return) --fuel_;
    ask_attention();
  }
  return nullptr;
}

void Machine::keep_heap() {
  for (std::size_t end = stacks_.choice; end != 0; end = stacks_.below(end)) {
    heap_.spend(1);
    stacks_.choice_at(end).heap_top = heap_.top();
  }
  HeapInternals::boundary(heap_) = heap_.top();
}

void Machine::shrink() {
  // A large, mostly full stack is not shrunk, because it would soon grow again.
  const auto should_shrink = [](std::size_t used, std::size_t capacity) {
    return capacity < kNurseryBytes / 64 || capacity / 3 > used;
  };
  Buffer<Cell>& cells = HeapInternals::cells(heap_);
  Buffer<Cell>& trail = HeapInternals::trail(heap_);
  if (should_shrink(cells.size() * kCellBytes, cells.capacity() * kCellBytes))
    cells.shrink(Heap::kSlack);
  if (should_shrink(trail.size() * kCellBytes, trail.capacity() * kCellBytes)) trail.shrink();
  if (should_shrink(stacks_.get_used_frame_bytes(), stacks_.frames.bytes()))
    stacks_.frames.resize(stacks_.get_used_frame_bytes());
  if (should_shrink(stacks_.choice, stacks_.choices.bytes()))
    stacks_.choices.resize(stacks_.choice);
  heap_.work().shrink();
  heap_.scratch().clear();
  heap_.scratch().shrink();
  if (bags_.empty()) bags_.shrink();
}

void Machine::for_each_reference(const std::function<void(Cell)>& visit_symbol,
                                 const std::function<void(const void*)>& visit_address) {
  for_each_cell(RecordView(HeapInternals::cells(heap_)), visit_symbol);
  for_each_cell(RecordView(ball_), visit_symbol);
  std::ranges::for_each(HeapInternals::trail(heap_), visit_symbol);
  bags_.for_each_own_cell(visit_symbol);
  visit_symbol(term_);
  if (stacks_.choice == 0) return;
  stacks_.walk(
      *site_, workspace_ != nullptr ? registers_ : saved_registers_.data(),
      [&](Cell cell) {
        has_kind(cell, SymbolKind::Handle) ? visit_address(get_handle_table(cell))
                                           : visit_symbol(cell);
      },
      [&](const Site& site) {
        if (site.code != nullptr) visit_address(site.code);
      });
}

}  // namespace resolvent
