// What the fuzz targets share.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <string_view>

namespace resolvent {

// Each target defines this.
void fuzz(std::string_view input);

inline void require(bool holds, std::string_view property, std::string_view evidence = {}) {
  if (holds) return;
  std::cerr << "Broken: " << property << "\n" << evidence << "\n";
  std::abort();
}

}  // namespace resolvent
