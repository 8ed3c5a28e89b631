# The flags of `./dev sanitize` and `./dev fuzz`, which are chosen to compile quickly.
if(RESOLVENT_SANITIZER STREQUAL "address")
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
  # For libFuzzer.
  add_compile_options(-fsanitize-coverage=inline-8bit-counters,pc-table)
elseif(RESOLVENT_SANITIZER STREQUAL "thread")
  set(sanitizer_flags -fsanitize=thread)
else()
  message(FATAL_ERROR "RESOLVENT_SANITIZER is '${RESOLVENT_SANITIZER}'; expected address or thread")
endif()
# Without NDEBUG, so that assertions and the bytecode verifier run too.
set(CMAKE_CXX_FLAGS_RELEASE "-O1 -gline-tables-only")
# Beast uses features that C++23 deprecates.
add_compile_options(${sanitizer_flags} -Wno-unknown-warning-option -Wno-deprecated-declarations)
add_link_options(${sanitizer_flags} -fuse-ld=lld)
