// Finds the C++ definitions that a snapshot refers to by name.
#pragma once

#include "engine/machine/library.hpp"

namespace resolvent {

// Each method throws BadSnapshot if there is no such definition.
class ForeignCode {
 public:
  using Libraries = std::vector<std::shared_ptr<const Library>>;

  // `layer` and `external_libraries` must outlive this object.
  ForeignCode(const Layer& layer, const Libraries& external_libraries)
      : layer_(layer), external_libraries_(external_libraries) {}

  // Prefers an external library to a loaded one.
  std::shared_ptr<const Library> get_library(std::string_view alias) const;
  // These two prefer a loaded library to an external one.
  std::shared_ptr<const Primitive> make_primitive(Cell functor, bool is_provided) const;
  std::shared_ptr<const Function> make_function(Cell functor) const;

 private:
  // The layer's libraries, last loaded first, and then the external ones.
  Libraries list_libraries() const;
  template <typename Find>
  auto find_definition(Cell functor, Find find) const;

  const Layer& layer_;
  const Libraries& external_libraries_;
};

}  // namespace resolvent
