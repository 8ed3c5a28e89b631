// The libraries that a session has loaded in addition to the built-in library.
#pragma once

#include "engine/machine/library.hpp"

namespace resolvent {

// Each operation may throw PrologError or LimitReached, and then has no effect. If libraries define
// the same name, the last loaded takes precedence; user and ISO predicates are never overridden.
// Not thread-safe.
class UserLibraries {
 public:
  UserLibraries(Layer& layer, Heap& heap) : layer_(layer), heap_(heap) {}

  void load(std::shared_ptr<const Library> library);
  void update(std::shared_ptr<const Library> library);
  void unload(std::string_view alias);
  void reset() { replace_libraries({}); }

 private:
  using List = std::vector<std::shared_ptr<const Library>>;

  List get_libraries() const;
  List::iterator find(List& libraries, std::string_view alias) const;
  void replace_libraries(const List& libraries);
  void uninstall_all();
  void install_all(const List& libraries);

  Layer& layer_;
  Heap& heap_;
};

}  // namespace resolvent
