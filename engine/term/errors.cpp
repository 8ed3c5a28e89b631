#include "engine/term/errors.hpp"

namespace resolvent {

PrologError iso_error(Heap& heap, Cell formal) {
  return {heap.make("error"_atom, {formal, heap.new_var()})};
}

PrologError iso_error(Heap& heap, Cell formal, std::string_view message) {
  const Cell context = heap.make("context"_atom, {heap.new_var(), heap.atom(message)});
  return {heap.make("error"_atom, {formal, context})};
}

PrologError instantiation_error(Heap& heap) {
  return iso_error(heap, heap.atom("instantiation_error"));
}

PrologError uninstantiation_error(Heap& heap, Cell culprit) {
  return iso_error(heap, heap.make("uninstantiation_error", {culprit}));
}

PrologError expected(Heap& heap, std::string_view type, Cell culprit) {
  return is_var(culprit) ? instantiation_error(heap) : type_error(heap, type, culprit);
}

PrologError permission_error(Heap& heap, std::string_view action, std::string_view kind,
                             Cell culprit) {
  return iso_error(heap,
                   heap.make("permission_error", {heap.atom(action), heap.atom(kind), culprit}));
}

PrologError type_error(Heap& heap, std::string_view type, Cell culprit) {
  return iso_error(heap, heap.make("type_error", {heap.atom(type), culprit}));
}

PrologError domain_error(Heap& heap, std::string_view domain, Cell culprit) {
  return iso_error(heap, heap.make("domain_error", {heap.atom(domain), culprit}));
}

PrologError existence_error(Heap& heap, std::string_view kind, Cell culprit) {
  return iso_error(heap, heap.make("existence_error", {heap.atom(kind), culprit}));
}

PrologError representation_error(Heap& heap, std::string_view detail) {
  return iso_error(heap, heap.make("representation_error", {heap.atom(detail)}));
}

PrologError evaluation_error(Heap& heap, std::string_view detail) {
  return iso_error(heap, heap.make("evaluation_error", {heap.atom(detail)}));
}

PrologError resource_error(Heap& heap, std::string_view detail) {
  return iso_error(heap, heap.make("resource_error", {heap.atom(detail)}));
}

PrologError syntax_error(Heap& heap, std::string_view detail) {
  return iso_error(heap, heap.make("syntax_error", {heap.atom(detail)}));
}

}  // namespace resolvent
