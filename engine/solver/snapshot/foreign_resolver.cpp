#include "engine/solver/snapshot/foreign_resolver.hpp"

#include "engine/library/loader/install.hpp"
#include "engine/solver/session/session_state.hpp"
#include "engine/term/decoder.hpp"

namespace resolvent {

ForeignCode::Libraries ForeignCode::list_libraries() const {
  Libraries libraries;
  if (const auto& loaded = layer_.settings().libraries) {
    for (const LoadedLibrary& entry : *loaded) libraries.insert(libraries.begin(), entry.library);
  }
  libraries.append_range(external_libraries_);
  return libraries;
}

std::shared_ptr<const Library> ForeignCode::get_library(std::string_view alias) const {
  for (const Libraries& libraries : {external_libraries_, list_libraries()}) {
    const auto found = std::ranges::find(libraries, alias, &Library::alias);
    if (found != libraries.end()) return *found;
  }
  throw_mismatched("requires the library \"" + std::string(alias) + "\"");
}

template <typename Find>
auto ForeignCode::find_definition(Cell functor, Find find) const {
  const std::string_view name = layer_.symbols().text(functor);
  for (const auto& library : list_libraries()) {
    if (auto found = find(*library, name, functor)) return found;
  }
  throw_mismatched("requires a library that defines " + std::string(name) + "/" +
                   std::to_string(functor_arity(functor)));
}

std::shared_ptr<const Primitive> ForeignCode::make_primitive(Cell functor, bool is_provided) const {
  return is_provided ? provided_primitive(functor) : find_definition(functor, library_primitive);
}

std::shared_ptr<const Function> ForeignCode::make_function(Cell functor) const {
  return find_definition(functor, library_function);
}

}  // namespace resolvent
