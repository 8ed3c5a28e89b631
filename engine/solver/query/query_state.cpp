#include "engine/solver/query/query_state.hpp"

#include <algorithm>

#include "engine/database/text_names.hpp"
#include "engine/library/builtins/database/linked_globals.hpp"
#include "engine/library/builtins/io/streams.hpp"
#include "engine/library/tabling/tables.hpp"
#include "engine/solver/console.hpp"
#include "engine/solver/session/effects.hpp"
#include "engine/solver/snapshot/image_record.hpp"
#include "engine/term/subterms.hpp"

namespace resolvent {
namespace {

// The budget for all cleanup handlers of a query that is closed, cancelled or out of time or
// memory.
constexpr auto kCleanupTime = std::chrono::milliseconds(10);
constexpr std::size_t kCleanupBytes = std::size_t{256} << 10;

constexpr std::size_t kMaxWarnings = 200;
constexpr std::size_t kMaxWarningBytes = 2000;

}  // namespace

Query::State::State(std::shared_ptr<Session::State> session, QueryOptions options)
    : session_(std::move(session)),
      machine_(*this, session_->layer().symbols(), session_->layer().account()),
      options_(std::move(options)),
      effects_(session_->layer().account()),
      effect_sizes_(session_->layer().account()) {
  if (session_->is_stress_mode()) machine_.set_stress(true);
  if (survives_errors()) machine_.survive_errors();
  session_->attach(*this);
}

Query::State::~State() {
  if (search_) search_->abandon();
  if (phase_ != Phase::Ended) {
    started_at_ = Clock::now();
    end(Progress::Halted);
  }
  session_->detach(*this);
}

Clock::duration Query::State::running_time() const {
  return session_->running_time() + (Clock::now() - started_at_);
}

std::uint64_t Query::State::random_bits() {
  if (layer().settings().random.origin == RandomState::Origin::None && !search_) {
    machine_.heap().mark_unrepeatable();
  }
  return session_->random_bits();
}

void Query::State::note_read(Cell functor, Heap& heap) {
  extensions_.get_or_create<Tables>().note_read(functor, heap, layer());
}

void Query::State::await_input(Heap& heap) const {
  if (session_->console() == nullptr) return;
  heap.mark_unrepeatable();
  const std::string lines = session_->console()->read();
  const StreamSettings& settings = channels().find(kUserInput)->settings;
  if (!settings.binary && settings.encoding == TextEncoding::Utf8) check_encoding(heap, lines);
  session_->channels().extend_input(lines);
}

void Query::State::propagate_text_names(const SideEffect& effect, Heap& heap) {
  DataStore stored_names;
  const auto collect_text_names = [&](Cell stored) {
    Subterms walk(heap, stored);
    for (Cell term = walk.next(); term != kNoCell; term = walk.next()) {
      if (is_attvar(term) && !std::holds_alternative<effect::AddClause>(effect)) {
        stored_names = text_names_;  // attributes are not searched
      } else if (is_atom(term) || heap.is_string(term)) {
        add_text_name(stored_names, heap, layer(), term, &text_names_);
      }
    }
  };
  if (const auto* clause = std::get_if<effect::AddClause>(&effect)) {
    collect_text_names(clause->head);
    collect_text_names(clause->body);
  } else if (const auto* flag = std::get_if<effect::SetFlag>(&effect)) {
    collect_text_names(flag->value);
  } else if (const auto* data = std::get_if<effect::SetData>(&effect);
             data != nullptr && data->store < Store::Durable && data->value != kNoCell) {
    collect_text_names(data->key);
    collect_text_names(data->value);
  }
  for (const Cell key : stored_names.keys(heap.account())) {
    if (layer().settings().store(Store::TextNames).find(key) != nullptr) continue;
    apply_effect(effect::SetData{Store::TextNames, key, "true"_atom}, *this, heap);
  }
}

void Query::State::apply(const SideEffect& effect, Heap& heap) {
  if (text_names_.is_written()) [[unlikely]] {
    propagate_text_names(effect, heap);
  }
  if (options_.concurrency && !source_ && !std::exchange(has_effects_, true)) {
    warn(
        "The query has side effects, such as output or a change to the clauses. It runs "
        "sequentially around each, to keep their order.");
  }
  if (!options_.record_effects) [[likely]] {
    apply_effect(effect, *this, heap);
    return;
  }
  const Cell term = make_effect_term(effect, *this, heap);
  const std::size_t start = effects_.size();
  effect_sizes_.reserve(effect_sizes_.size() + 1);
  if (term != kNoCell) append_record(heap, {&term, 1}, effects_);
  try {
    apply_effect(effect, *this, heap);
  } catch (...) {
    effects_.truncate(start);
    throw;
  }
  if (term != kNoCell) effect_sizes_.push_back(effects_.size() - start);
}

void Query::State::for_each_reference(const std::function<void(Cell)>& visit_symbol,
                                      const std::function<void(const void*)>& visit_address) {
  machine_.for_each_reference(visit_symbol, visit_address);
  if (search_) search_->for_each_symbol(visit_symbol);
  durable_.for_each_symbol(visit_symbol);
  text_names_.for_each_symbol(visit_symbol);
  extensions_.trace_roots(visit_symbol, visit_address);
  for_each_cell(std::span<const Cell>(effects_), std::cref(visit_symbol));
  visit_symbol(halt_.term);
}

void Query::State::synchronize_session() {
  if (search_) search_->merge_branches();
  LinkedGlobals globals(machine_.heap());
  if (!globals.is_modified()) return;
  machine_.heap().pace().begin({});
  try {
    globals.write_back(*this);
  } catch (const LimitReached&) {
    has_unstored_globals_ = true;
  } catch (const std::bad_alloc&) {
    has_unstored_globals_ = true;
  }
}

Progress Query::State::run(const Slice& slice) {
  if (phase_ == Phase::Ended) return Progress::Done;
  session_->make_way_for(this);
  started_at_ = Clock::now();
  Progress progress = Progress::Halted;
  try {
    if (!has_unstored_globals_) progress = advance(slice);
    if (phase_ == Phase::Ended) synchronize_session();
    if (has_unstored_globals_) throw LimitReached{Limit::Memory};
  } catch (const LimitReached& reached) {
    halt_ = halt_for(reached.limit);
    progress = end(Progress::Halted);
  } catch (const std::bad_alloc&) {
    halt_ = halt_for(Limit::Memory);
    progress = end(Progress::Halted);
  } catch (Refusal& refusal) {
    refusal_ = std::move(refusal);
    progress = end(Progress::Refused);
  }
  // Load errors take precedence, because they are the likely cause of the halt.
  if (progress == Progress::Halted && has_source_errors()) progress = reject_load();
  step_to_end(progress);
  machine_.heap().pace().begin({});
  session_->running_time() = running_time();
  return progress;
}

Progress Query::State::advance(const Slice& slice) {
  if (step_before_running()) return Progress::Transition;
  if (slice.cancelled != nullptr && slice.cancelled->load()) throw LimitReached{Limit::Cancelled};
  if (started_at_ >= slice.deadline) throw LimitReached{Limit::Time};
  switch (phase_) {
    case Phase::Unstarted:
      machine_.heap().pace().begin(slice);
      if (!source_) {
        start_goal();
      } else if (!start_load(*source_)) {
        return finish_load(*source_);
      }
      break;
    case Phase::Sleeping:
      if (started_at_ < wake_time_) return Progress::Sleeping;
      machine_.reply("true"_atom);
      break;
    case Phase::Calling: return Progress::Calling;
    default: break;
  }
  phase_ = Phase::Running;
  return drive(slice);
}

// The only function that runs a query's goal.
Progress Query::State::drive(const Slice& slice) {
  // A query that was concurrent when it was saved first delivers its buffered solutions.
  if (search_ && !options_.concurrency && !search_->has_backlog()) search_.reset();
  if (search_ || (options_.concurrency && !source_)) return drive_concurrently(slice);
  return on_stop(machine_.run(slice), machine_);
}

Progress Query::State::drive_concurrently(const Slice& slice) {
  if (!search_) {
    if (slice.brief) return on_stop(machine_.run(slice), machine_);
    if (const auto first =
            Search::get_first_slice(slice, *options_.concurrency, machine_, started_at_)) {
      const Stop stop = machine_.run(*first);
      if (stop != Stop::Paused) return on_stop(stop, machine_);
    }
    search_ = std::make_shared<Search>(machine_, *this, *options_.concurrency);
  }
  const Search::Event event = search_->advance(slice);
  if (event.answer == kNoCell)
    return event.stop ? on_stop(*event.stop, machine_) : Progress::Blocked;
  read_solution(machine_.heap(), event.answer);
  return Progress::Solution;
}

Progress Query::State::on_stop(Stop stop, Machine& machine) {
  if (step_before_stopping(stop)) return Progress::Transition;
  switch (stop) {
    case Stop::Solution:
      if (source_) return finish_load(*source_);
      read_solution(machine.heap(), machine.heap().root(Root::Query));
      if (!machine.has_alternatives()) phase_ = Phase::Ended;
      return Progress::Solution;
    case Stop::Exhausted: return end(Progress::Done);
    case Stop::Joining:
    case Stop::Paused: return Progress::Paused;
    case Stop::Waiting: return handle_request(machine.heap(), machine.term());
    case Stop::Halted:
      halt_ = {Halt::Code::Halted, "", machine.term()};
      if (halt_.term == small_int(0)) return source_ ? finish_load(*source_) : end(Progress::Done);
      halt_.message = "The program halted with a status other than 0.";
      // A boxed status would be invalidated by running the cleanup handlers.
      if (is_pointer(halt_.term)) halt_.term = small_int(kMaxSmallInt);
      break;
    case Stop::Exception:
      read_exception(machine);
      if (survives_errors() && machine.has_alternatives()) return Progress::Halted;
      break;
    case Stop::Limit:
      halt_ = halt_for(machine.limit());
      read_stack(machine);
      break;
  }
  return end(Progress::Halted);
}

// `request` is '$sleep'(Seconds), or a goal for the session's owner, optionally inside '$call'/1.
Progress Query::State::handle_request(Heap& heap, Cell request) {
  request = heap.deref(request);
  if (heap.has_functor(request, functor(heap.atom("$sleep"), 1))) {
    constexpr double kMaxSleepSeconds = 1e9;
    const Cell argument = heap.arg(request, 0);
    double seconds = is_small_int(argument) ? static_cast<double>(small_int_value(argument)) : 0;
    if (heap.is_float(argument) && heap.float_value(argument) > 0)
      seconds = heap.float_value(argument);
    const std::chrono::duration<double> duration(std::clamp(seconds, 0.0, kMaxSleepSeconds));
    wake_time_ = Clock::now() + std::chrono::ceil<Clock::duration>(duration);
    phase_ = Phase::Sleeping;
    return Progress::Sleeping;
  }
  if (heap.has_functor(request, functor("$call"_atom, 1))) request = heap.arg(request, 0);
  call_ = {};
  if (is_callable(request)) {
    call_.name = heap.atom_text(heap.name_of(request));
    for (std::size_t i = 0; i < heap.arity_of(request); ++i) {
      call_.args.push_back(heap.arg(request, i));
    }
  }
  phase_ = Phase::Calling;
  return Progress::Calling;
}

void Query::State::send_reply(std::string_view kind, Cell term) {
  if (phase_ != Phase::Calling) return;
  machine_.reply(machine_.heap().make(kind, {term}));
  phase_ = Phase::Running;
}

Progress Query::State::end(Progress progress) {
  if (search_) search_->abandon();
  if (std::exchange(phase_, Phase::Ended) != Phase::Unstarted) run_cleanup_handlers();
  synchronize_session();
  session_->end_outermost_transaction(
      *this, progress == Progress::Done && !has_unstored_globals_ && !has_load_errors());
  return progress;
}

void Query::State::run_cleanup_handlers() {
  if (!machine_.abandon()) return;
  session_->make_way_for(this);
  MemoryAccount& account = layer().account();
  const std::size_t limit = account.limit();
  account.set_limit(std::max(limit, account.used() + kCleanupBytes));
  machine_.run({.deadline = Clock::now() + kCleanupTime});
  account.set_limit(limit);
}

void Query::State::warn(std::string_view message) {
  if (message.size() > kMaxWarningBytes) {
    std::size_t end = kMaxWarningBytes;
    while ((message[end] & 0xC0) == 0x80) --end;  // not inside a character
    message = message.substr(0, end);
  }
  if (warning_count_ > kMaxWarnings || std::ranges::contains(warnings_, message)) return;
  warnings_.emplace_back(++warning_count_ > kMaxWarnings ? "Further warnings are left out."
                                                         : message);
}

}  // namespace resolvent
