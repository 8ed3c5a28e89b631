#include "engine/solver/query.hpp"

#include "engine/database/text_names.hpp"
#include "engine/solver/query/query_state.hpp"
#include "engine/term/cycles.hpp"

namespace resolvent {

Query::Query(std::unique_ptr<State> state) : state_(std::move(state)) {}
Query::Query(Query&& other) noexcept = default;
Query& Query::operator=(Query&& other) noexcept = default;
Query::~Query() = default;

Heap& Query::heap() { return state_->machine_.heap(); }
bool Query::bind(std::string_view name, Cell value) { return state_->bind(name, value); }
void Query::mark_as_text(Cell text) {
  add_text_name(state_->text_names_, heap(), state_->layer(), text);
}
Progress Query::run(const Slice& slice) { return state_->run(slice); }
bool Query::is_open() const { return state_->phase_ != State::Phase::Ended; }

void Query::suspend() {
  if (state_->search_) state_->search_->merge_branches();
  // Shrinking moves terms, so it is skipped while a call's arguments are exposed to the owner.
  const State::Phase phase = state_->phase_;
  if (phase == State::Phase::Running || phase == State::Phase::Sleeping) state_->machine_.shrink();
}

const Solution& Query::solution() const { return state_->solution_; }
const Halt& Query::halt() const { return state_->halt_; }
const Refusal& Query::refusal() const { return state_->refusal_; }
Clock::time_point Query::wake_time() const { return state_->wake_time_; }
const Call& Query::call() const { return state_->call_; }
void Query::reply(Cell rows) { state_->send_reply("rows", rows); }
void Query::reply_error(Cell ball) { state_->send_reply("error", ball); }

Statistics Query::statistics() const {
  Statistics result = state_->search_ ? state_->search_->statistics() : Statistics{.branches = 1};
  result.inferences += state_->machine_.inferences();
  return result;
}

std::vector<std::string> Query::take_warnings() {
  const auto& error_text = state_->session_->channels().find(kUserError)->written;
  if (error_text && !error_text->text.empty()) state_->warn(std::exchange(error_text->text, {}));
  state_->warning_count_ = 0;
  return std::exchange(state_->warnings_, {});
}

std::vector<Cell> Query::take_effects() {
  std::vector<Cell> terms;
  const Cell* record = state_->effects_.data();
  for (const std::size_t size : state_->effect_sizes_) {
    const Cell term = heap().deref(heap()[load_record(heap(), {record, size})]);
    terms.push_back(finite_term(heap(), term));
    record += size;
  }
  state_->effects_.clear();
  state_->effect_sizes_.clear();
  return terms;
}

bool Query::only_declared() const {
  const Loading* loading = state_->extensions_.find<Loading>();
  return loading == nullptr || !loading->ran_code();
}

}  // namespace resolvent
