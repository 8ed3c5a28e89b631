#include "engine/solver/session.hpp"

#include "engine/library/builtins/control/undefined_predicate.hpp"
#include "engine/library/builtins/database/clause_terms.hpp"
#include "engine/solver/query/query_state.hpp"
#include "engine/term/subterms.hpp"
#include "engine/term/utf8.hpp"

namespace resolvent {
namespace {

// Applies `effect` on behalf of the session's owner.
void apply_owner_effect(const std::shared_ptr<Session::State>& session, const SideEffect& effect) {
  Query::State query(session, {});
  Heap heap(session->layer().symbols(), session->layer().account());
  session->make_way_for(&query);
  try {
    query.apply(effect, heap);
  } catch (const PrologError& error) {
    throw Refusal{Refusal::Kind::BadRequest, explain_exception(session->layer(), heap, error.ball)};
  }
}

// Calls the session's owner, which replies with rows(Rows) or error(Ball).
Outcome call_owner(Request& request, Cell name) {
  Heap& heap = request.heap();
  heap.mark_unrepeatable();
  Buffer<Cell> args(heap.account());
  for (std::size_t i = 0; i < request.arity(); ++i) args.push_back(request[i]);
  if (request.is_first_call()) {
    const Cell goal = heap.make(name, args);
    if (!is_acyclic(heap, goal)) throw representation_error(heap, "acyclic_term");
    return request.wait(heap.make("$call"_atom, {goal}));
  }
  const Cell reply = heap.arg(request.reply(), 0);
  if (heap.name_of(request.reply()) == "error"_atom) {
    return request.raise(is_var(reply) ? instantiation_error(heap).ball : reply);
  }
  for (const Cell row : read_list(heap, reply)) {
    if (read_list(heap, row).size() != args.size())
      throw domain_error(heap, "row_of_arguments", row);
  }
  return each_match(request, heap.make_list(args), read_list(heap, reply));
}

}  // namespace

std::shared_ptr<const Primitive> provided_primitive(Cell functor) {
  return std::make_shared<const Primitive>(Primitive{
      .run = [functor](Request& request) { return call_owner(request, functor_name(functor)); },
      .functor = functor,
      .lazy = true,
      .purity = Purity::Changes,
      .provided = true});
}

Session::Session(const Program& program, const SessionOptions& options)
    : state_(std::make_shared<State>(program, options)) {}

Query Session::consult(Source source, const QueryOptions& options) {
  state_->collect_unused();
  auto query = std::make_unique<Query::State>(state_, options);
  query->begin_load(std::move(source));
  return Query(std::move(query));
}

Query Session::solve(std::string_view goal, const QueryOptions& options, const Slice& slice) {
  state_->collect_unused();
  auto query = std::make_unique<Query::State>(state_, options);
  query->begin_goal(goal, slice);
  return Query(std::move(query));
}

Program Session::freeze() && { return std::exchange(state_, nullptr)->freeze(); }

bool Session::is_empty() const { return state_->layer().is_empty(); }

void Session::provide(std::string_view name, std::size_t arity) {
  Layer& layer = state_->layer();
  const auto make_error = [&](std::string_view message) {
    return Refusal{Refusal::Kind::BadRequest, std::string(message)};
  };
  if (find_invalid_utf8(name) != std::string_view::npos) throw make_error("The name is not UTF-8.");
  if (arity > kMaxPredicateArity) {
    throw make_error("The arity is above " + std::to_string(kMaxPredicateArity) + ".");
  }
  const Cell atom = layer.symbols().intern(name);
  const Predicate* existing = layer.find(functor(atom, arity));
  if (existing != nullptr && existing->properties().protection == Protection::Iso) {
    throw make_error(std::string(name) + "/" + std::to_string(arity) +
                     " is a predicate of the standard, and cannot be provided.");
  }
  state_->make_way_for(nullptr);
  const auto primitive = provided_primitive(functor(atom, arity));
  layer.define_primitive(primitive->functor, primitive, primitive->traits(), Protection::Library);
}

void Session::load_library(std::shared_ptr<const Library> library) {
  apply_owner_effect(state_, effect::LoadLibrary{std::move(library)});
}

void Session::update_library(std::shared_ptr<const Library> library) {
  apply_owner_effect(state_, effect::UpdateLibrary{std::move(library)});
}

void Session::unload_library(std::string_view alias) {
  apply_owner_effect(state_, effect::UnloadLibrary{alias});
}

std::size_t Session::get_memory_used() const { return state_->layer().account().used(); }

void Session::set_memory_limit(std::size_t bytes) { state_->layer().account().set_limit(bytes); }
void Session::set_input(std::string text) { state_->channels().set_input(std::move(text)); }
void Session::attach_console(Console& console) { state_->attach_console(console); }
void Session::set_output_limit(std::size_t bytes) { state_->channels().set_output_limit(bytes); }
bool Session::has_output() const { return !state_->channels().output().empty(); }
std::string Session::take_output() { return state_->channels().take_output(); }
const Operators& Session::operators() const { return *state_->layer().settings().operators; }
const Flags& Session::flags() const { return state_->layer().settings().flags; }

}  // namespace resolvent
