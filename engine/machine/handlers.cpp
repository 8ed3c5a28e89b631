#include "engine/machine/handlers.hpp"

#include "engine/database/predicate.hpp"
#include "engine/machine/continuation.hpp"

namespace resolvent {
namespace {

bool is_site_of(const Site& site, Cell functor) {
  return site.kind == SiteKind::Alternative && site.predicate->functor() == functor &&
         site.predicate->scope() != Scope::User;
}

bool is_catch_choice(const Stacks& stacks, std::size_t choice) {
  return belongs_to(*stacks.alternative_at(choice), functor("catch"_atom, 3));
}

}  // namespace

bool is_cleanup_choice(const Stacks& stacks, std::size_t choice) {
  return is_site_of(*stacks.alternative_at(choice), functor("$cleanup"_atom, 1));
}

bool is_newest_choice_of(const Stacks& stacks, Cell functor) {
  return belongs_to(*stacks.alternative_at(stacks.choice), functor);
}

// The argument of '$cleanup'/1 is handler(HasExited, Reason, Catcher, Goal).
Cell& get_exited_flag(Heap& heap, const Stacks& stacks, std::size_t choice) {
  return heap[Heap::args_of(heap.deref(stacks.choice_at(choice).registers()[0]))];
}

// The goal of a catch/3 or cleanup handler is running while its frame is an ancestor of the current
// frame. A handler rethrows from its own frame, whose ancestors include calls that have exited. So
// this function marks the exited handlers, up to the first one that is running.
std::size_t find_handler(Heap& heap, Stacks& stacks) {
  std::size_t frame = stacks.frame;
  std::size_t newest_cleanup = 0;
  std::size_t choice = stacks.choice;
  for (; choice > Stacks::kLastChoice; choice = stacks.below(choice)) {
    const bool has_cleanup = is_cleanup_choice(stacks, choice);
    if (!has_cleanup && !is_catch_choice(stacks, choice)) continue;
    if (has_cleanup && get_exited_flag(heap, stacks, choice) == "true"_atom) break;
    Choice& point = stacks.choice_at(choice);
    while (frame > point.frame) frame = stacks.header(frame).parent;
    if (frame == point.frame) break;
    if (has_cleanup) {
      get_exited_flag(heap, stacks, choice) = "true"_atom;
      newest_cleanup = std::max(newest_cleanup, choice);
    } else if (newest_cleanup != 0) {
      (choice == stacks.floor ? stacks.fenced : point.alternative) = &kDisabledSite;
    }
  }
  return std::max(newest_cleanup, choice);
}

}  // namespace resolvent
