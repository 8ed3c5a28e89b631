#include "engine/library/loader/user_libraries.hpp"

#include <ranges>

#include "engine/library/loader/install.hpp"

namespace resolvent {

void UserLibraries::load(std::shared_ptr<const Library> library) {
  List libraries = get_libraries();
  const auto has_same_alias = [&](const auto& other) { return other->alias() == library->alias(); };
  if (library->alias() == "system" || std::ranges::any_of(libraries, has_same_alias)) {
    throw permission_error(heap_, "create", "library", heap_.atom(library->alias()));
  }
  libraries.push_back(std::move(library));
  replace_libraries(libraries);
}

void UserLibraries::update(std::shared_ptr<const Library> library) {
  List libraries = get_libraries();
  const auto position = find(libraries, library->alias());
  *position = std::move(library);
  replace_libraries(libraries);
}

void UserLibraries::unload(std::string_view alias) {
  List libraries = get_libraries();
  libraries.erase(find(libraries, alias));
  replace_libraries(libraries);
}

UserLibraries::List UserLibraries::get_libraries() const {
  List libraries;
  if (const auto& loaded = layer_.settings().libraries) {
    for (const LoadedLibrary& entry : *loaded) libraries.push_back(entry.library);
  }
  return libraries;
}

UserLibraries::List::iterator UserLibraries::find(List& libraries, std::string_view alias) const {
  const auto found = std::ranges::find(libraries, alias, &Library::alias);
  if (found == libraries.end()) throw existence_error(heap_, "library", heap_.atom(alias));
  return found;
}

// Reinstalls all libraries, so that an earlier library regains a name that a later one had
// overridden.
void UserLibraries::replace_libraries(const List& libraries) {
  const List previous_libraries = get_libraries();
  uninstall_all();
  try {
    install_all(libraries);
  } catch (...) {
    uninstall_all();
    install_all(previous_libraries);
    throw;
  }
}

void UserLibraries::uninstall_all() {
  const auto loaded = std::exchange(layer_.settings().libraries, nullptr);
  if (!loaded) return;
  std::ranges::for_each(std::views::reverse(*loaded),
                        [&](const LoadedLibrary& entry) { uninstall(entry, layer_); });
}

void UserLibraries::install_all(const List& libraries) {
  if (libraries.empty()) return;
  const auto loaded = std::make_shared<std::vector<LoadedLibrary>>();
  layer_.settings().libraries = loaded;
  for (const auto& library : libraries) {
    loaded->push_back({.library = library});
    install(loaded->back(), layer_, heap_);
  }
}

}  // namespace resolvent
