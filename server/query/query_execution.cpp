#include "server/query/query_execution.hpp"

#include "engine/database/flags.hpp"
#include "engine/solver/session/program_delta.hpp"
#include "engine/solver/snapshot.hpp"
#include "engine/term/errors.hpp"
#include "protocol/reply.hpp"
#include "protocol/trace_encoder.hpp"

namespace resolvent::server {
namespace {

bool has_source(const protocol::Request& request) {
  return !request.theory.empty() || !request.files.empty() || !request.flags.empty();
}

// JSON strings are marked, so that arithmetic refuses those that name a constant.
protocol::TermLoader make_term_loader(const protocol::TermTape& tape, Query& query) {
  return protocol::TermLoader(tape, [&query](Cell text) { query.mark_as_text(text); });
}

}  // namespace

// Branches outlive requests, so they wake whichever task has the query now.
struct QueryExecution::BranchWaker {
  std::shared_ptr<Task> get_task() {
    const std::lock_guard lock(mutex);
    return task.lock();
  }

  std::mutex mutex;  // guards `task`
  std::weak_ptr<Task> task;
};

QueryExecution::QueryExecution(QueryService& service, protocol::Request request, VersionPtr theory)
    : service_(service),
      settings_(request.settings),
      request_(std::make_unique<protocol::Request>(std::move(request))),
      memory_limit_(service.get_budget().get_query_limit(settings_.memory_mb)),
      theory_(std::move(theory)) {
  charge_request();
}

QueryExecution::QueryExecution(QueryService& service, protocol::Request request,
                               const SharedSession& shared, std::size_t memory_limit)
    : QueryExecution(service, std::move(request), shared.theory) {
  memory_limit_ = memory_limit;
  calls_ = shared.calls;
  session_ = shared.session;
}

QueryExecution::~QueryExecution() {
  if (call_number_ != 0) calls_->close_call(call_number_);
  if (skips_cleanup_ && query_) discard(std::move(*query_));
}

void QueryExecution::charge_request() {
  const std::size_t size = request_ ? request_->bytes() : 0;
  request_charge_.set(size > kUncountedBytes ? size : 0);
}

protocol::TermEncoder QueryExecution::make_encoder(std::string& out, std::size_t max_bytes) {
  protocol::TermStyle style;
  if (settings_.terms != protocol::TermFormat::Json) {
    style = {settings_.terms, &get_session().operators(), get_session().flags().iso()};
  }
  return {get_query().heap(), style, out, max_bytes};
}

void QueryExecution::append_solution_members(std::string& out) {
  protocol::TermEncoder encoder = make_encoder(out, service_.get_limits().reply_bytes);
  append_solution(encoder, get_query().solution());
  if (!settings_.explain) return;
  out += ',';
  append_proof(encoder, get_query().proof());
}

void QueryExecution::attach_task(std::weak_ptr<Task> task) {
  if (session_) apply_limits();
  has_run_since_image_ = has_run_since_save_ = true;
  if (!settings_.concurrent) return;
  if (!waker_) waker_ = std::make_shared<BranchWaker>();
  const std::lock_guard lock(waker_->mutex);
  waker_->task = std::move(task);
}

void QueryExecution::apply_limits() {
  get_session().set_memory_limit(memory_limit_);
  get_session().set_output_limit(service_.get_limits().output_bytes);
}

bool QueryExecution::needs_layer() const {
  return has_source(*request_) || !extended_predicates_.empty();
}

// Facts for a static predicate force the rules to be recompiled. A cached layer does that once for
// all requests that extend the same predicates.
void QueryExecution::find_compiled_theory() {
  const Program& parent = service_.get_program(theory_);
  if (theory_ && !has_source(*request_)) {
    for (const protocol::Facts::Table& table : request_->facts.tables) {
      const std::size_t arity = table.arity.value_or(0);
      if (has_static(parent, table.name, arity))
        extended_predicates_.emplace_back(table.name, arity);
    }
    std::ranges::sort(extended_predicates_);
  }
  if (!needs_layer()) return;
  compiled_ = service_.get_cache().find(
      {parent, request_->flags, request_->files, request_->theory, extended_predicates_});
  // A request that could not have loaded the theory must fail whether or not it is cached.
  if (compiled_ && compiled_->program.bytes() > memory_limit_) compiled_.reset();
}

void QueryExecution::create_session(const Program& program) {
  session_ = service_.get_budget().create_session(program, memory_limit_);
  apply_limits();
  if (request_->input) get_session().set_input(*request_->input);
}

void QueryExecution::begin_stage(const Slice& slice) {
  if (stage_ == Stage::Theory) has_own_session() ? begin_theory() : begin_shared_load();
  if (stage_ == Stage::Facts) {
    query_ =
        get_session().consult({.facts = [this](FactSink& sink) { request_->facts.add_to(sink); }});
  }
  if (stage_ == Stage::Goal) begin_goal(slice);
}

// The theory and the facts form one load, so that it is atomic.
void QueryExecution::begin_shared_load() {
  protocol::Request& request = *request_;
  if (request.input) get_session().set_input(std::move(*request.input));
  const bool has_facts = !request.facts.tables.empty();
  if (request.op == protocol::Op::Solve && !has_source(request) && !has_facts) {
    stage_ = Stage::Goal;
    return;
  }
  Source source{std::move(request.flags), std::move(request.files), std::move(request.theory)};
  if (has_facts) source.facts = [&request](FactSink& sink) { request.facts.add_to(sink); };
  query_ = get_session().consult(std::move(source));
}

void QueryExecution::begin_theory() {
  find_compiled_theory();
  create_session(compiled_ ? compiled_->program : service_.get_program(theory_));
  if (compiled_) warnings_ = compiled_->warnings;
  if (compiled_ || !needs_layer()) {
    stage_ = get_stage_after_theory();
    return;
  }
  const auto declare_extended = [this](FactSink& sink) {
    for (const auto& [name, arity] : extended_predicates_) sink.declare(name, arity);
  };
  query_ =
      get_session().consult({request_->flags, request_->files, request_->theory, declare_extended});
}

QueryExecution::Stage QueryExecution::get_stage_after_theory() const {
  return has_own_session() && !request_->facts.tables.empty() ? Stage::Facts : Stage::Goal;
}

QueryOptions QueryExecution::make_query_options() {
  QueryOptions options{.record_effects = settings_.effects,
                       .trace = settings_.trace != 0,
                       .explain = settings_.explain};
  if (!settings_.concurrent) return options;
  if (!waker_) waker_ = std::make_shared<BranchWaker>();
  Scheduler* const scheduler = &service_.get_scheduler();
  const auto wake_task = [scheduler, waker = waker_] {
    if (const std::shared_ptr<Task> task = waker->get_task()) scheduler->wake(*task);
  };
  options.concurrency = {scheduler, wake_task, settings_.continue_on_error};
  return options;
}

void QueryExecution::begin_goal(const Slice& slice) {
  Query& query = query_.emplace(get_session().solve(request_->goal, make_query_options(), slice));
  protocol::TermLoader values = make_term_loader(request_->bindings.values, query);
  for (const std::string& name : request_->bindings.names) {
    if (query.bind(name, values.next(query.heap()))) continue;
    throw Refusal{Refusal::Kind::BadRequest, "'bindings' names " + protocol::in_quotes(name) +
                                                 ", which is not a variable of the goal"};
  }
}

bool QueryExecution::end_stage() {
  if (stage_ == Stage::Goal) return false;
  warnings_ = take_warnings();
  const bool is_cacheable =
      stage_ == Stage::Theory && has_own_session() && get_query().only_declared();
  query_.reset();
  if (is_cacheable) cache_theory();
  stage_ = stage_ == Stage::Theory ? get_stage_after_theory() : Stage::Goal;
  return request_->op == protocol::Op::Solve;
}

void QueryExecution::cache_theory() {
  // The code and indexes that later queries add must not be bound by this query's limit.
  get_session().set_memory_limit(service_.get_limits().memory_mb * protocol::kMebibyte);
  const std::size_t size_with_source = request_->bytes();
  CompiledTheory compiled{service_.get_program(theory_),
                          std::exchange(request_->flags, {}),
                          std::exchange(request_->files, {}),
                          std::exchange(request_->theory, {}),
                          extended_predicates_,
                          std::move(get_session()).freeze(),
                          warnings_};
  charge_request();
  compiled.texts.emplace(service_.get_budget().get_buffer_account())
      .set(size_with_source - request_->bytes());
  compiled_ = std::make_shared<const CompiledTheory>(std::move(compiled));
  service_.get_cache().add(compiled_);
  create_session(compiled_->program);
}

Progress QueryExecution::run(const Slice& slice) {
  Query& query = get_query();
  if (progress_ == Progress::Sleeping || progress_ == Progress::Calling) {
    const Clock::time_point now = service_.get_time();
    const bool must_halt = now >= slice.deadline || *slice.cancelled;
    query.heap().pace().begin(slice);
    if (!must_halt && (progress_ == Progress::Calling ? !apply_reply() : now < query.wake_time())) {
      return progress_;
    }
    // A replay cannot wait.
    replay_allowance_ = {};
  }
  has_run_since_image_ = has_run_since_save_ = true;
  progress_ = query.run(slice);
  // Encoding the result counts against the same deadline.
  query.heap().pace().begin(slice);
  return progress_;
}

void QueryExecution::end_slice(Clock::duration run_time) {
  replay_allowance_ -= run_time;
  if (query_) query_->heap().pace().begin({});
}

std::optional<std::uint64_t> QueryExecution::open_call() {
  if (call_number_ != 0) return std::nullopt;
  return call_number_ = calls_->open_call();
}

bool QueryExecution::apply_reply() {
  if (call_number_ == 0) return false;  // restored: the call is made again
  const std::optional<protocol::Request> reply = calls_->take_reply(call_number_);
  if (!reply) return false;
  calls_->close_call(std::exchange(call_number_, 0));
  Query& query = get_query();
  Heap& heap = query.heap();
  if (reply->error) {
    const Cell formal = heap.make("system_error", {heap.atom("malformed_reply")});
    query.reply_error(iso_error(heap, formal, reply->error->message).ball);
    return true;
  }
  const Cell answer = make_term_loader(reply->answer, query).next(heap);
  reply->answer_is_error ? query.reply_error(answer) : query.reply(answer);
  return true;
}

void QueryExecution::suspend() {
  if (!query_) return;
  query_->heap().pace().begin({});
  query_->suspend();
  if (stage_ != Stage::Goal) return;
  request_.reset();
  charge_request();
}

std::vector<std::string> QueryExecution::take_warnings() {
  if (query_) std::ranges::move(query_->take_warnings(), std::back_inserter(warnings_));
  return std::exchange(warnings_, {});
}

Statistics QueryExecution::take_statistics() {
  if (!is_solving()) return {};
  const Statistics previous = std::exchange(reported_statistics_, get_query().statistics());
  const Statistics& current = reported_statistics_;
  return {current.inferences - previous.inferences, current.branches - previous.branches,
          current.steals - previous.steals, current.bytes_copied - previous.bytes_copied};
}

}  // namespace resolvent::server
