// Lambda expressions: Parameters>>Body, Free/Parameters>>Body and Free/Body.
#include "engine/library/builtins/lists/list_builder.hpp"
#include "engine/machine/library.hpp"
#include "engine/term/record.hpp"

namespace resolvent {
namespace {

constexpr Cell kFreeVariablesFunctor = functor("/"_atom, 2);

// Returns a copy of the pair of `parameters` and the body, sharing only the variables of `free`.
Cell copy_lambda(const Request& request, Cell free, Cell parameters) {
  Heap& heap = request.heap();
  const Cell lambda = heap.make_pair(parameters, request[1]);
  if (free == "{}"_atom) return copy_term(heap, lambda, Attributes::Drop);
  if (!heap.has_functor(free, functor("{}"_atom, 1))) throw expected(heap, "lambda_free", free);
  const Cell shared = heap.make_list(term_variables(heap, free));
  const Cell copy = copy_term(heap, heap.make_pair(shared, lambda), Attributes::Drop);
  unify(heap, heap.head(copy), shared);
  return heap.tail(copy);
}

// Calls `body` with the request's arguments from index `first` appended.
Outcome call_body(Request& request, Cell body, std::size_t first) {
  if (first == request.arity()) return request.call(body);
  Heap& heap = request.heap();
  WorkStack arguments(heap);
  arguments.push(body);
  for (; first < request.arity(); ++first) arguments.push(request[first]);
  return request.call(heap.make("call"_atom, arguments.cells()));
}

Outcome call_with_parameters(Request& request) {
  Heap& heap = request.heap();
  const bool has_free = heap.has_functor(request[0], kFreeVariablesFunctor);
  const Cell parameters = has_free ? heap.arg(request[0], 1) : request[0];
  if (get_proper_list_length(heap, parameters) > request.arity() - 2) {
    throw domain_error(heap, "lambda_parameters", heap.make(">>"_atom, {request[0], request[1]}));
  }
  const Cell lambda =
      copy_lambda(request, has_free ? heap.arg(request[0], 0) : "{}"_atom, parameters);
  std::size_t position = 2;
  for (Cell remaining = heap.head(lambda); remaining != kNil; remaining = heap.tail(remaining)) {
    if (request.unify(position++, heap.head(remaining)) == Outcome::No) return Outcome::No;
  }
  return call_body(request, heap.tail(lambda), position);
}

Outcome call_without_parameters(Request& request) {
  return call_body(request, request.heap().tail(copy_lambda(request, request[0], kNil)), 2);
}

}  // namespace

void add_lambdas(Library& library) {
  constexpr std::size_t kMaxExtraArguments = 7;
  library.topic("library(yall)", Protection::Library);
  std::string arguments;
  for (std::size_t count = 0; count <= kMaxExtraArguments; ++count) {
    library.lazy({">>", 2 + count},
                 "+Parameters, :Body" + arguments +
                     ": Calls a copy of Body with its Parameters bound; `{X}/Parameters` shares X.",
                 0, call_with_parameters);
    library.lazy({"/", 2 + count},
                 "+Free, :Body" + arguments +
                     ": Calls a copy of Body that shares only the variables of Free.",
                 0, call_without_parameters);
    arguments += ", ?A" + std::to_string(count + 1);
  }
}

}  // namespace resolvent
