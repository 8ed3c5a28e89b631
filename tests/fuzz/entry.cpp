#include "tests/fuzz/fuzzing.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  resolvent::fuzz({reinterpret_cast<const char*>(data), size});
  return 0;
}
