# The ordinary build reads this too, so that clang-tidy finds the commands; it builds none of it.
add_library(fuzz_sandbox STATIC sandbox.cpp)
target_link_libraries(fuzz_sandbox PUBLIC transcript resolvent_protocol)

foreach(target reader json format snapshot program)
  add_executable(fuzz_${target} ${target}.cpp entry.cpp)
  target_link_libraries(fuzz_${target} PRIVATE fuzz_sandbox -fsanitize=fuzzer)
endforeach()

add_executable(snapshot_seeds snapshot_seeds.cpp)
target_link_libraries(snapshot_seeds PRIVATE fuzz_sandbox)
