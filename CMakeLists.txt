cmake_minimum_required(VERSION 4.4)
project(resolvent VERSION 0.1.0 LANGUAGES CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "resolvent needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_VERSION}. Set CXX, and remove the build folder.")
endif()

option(RESOLVENT_TESTS "Build the tests" ON)
option(RESOLVENT_ASSERTIONS "Check assertions, and verify the bytecode" OFF)
option(RESOLVENT_SANITIZED "Build only the fuzzers and the behaviour tests, with sanitizers" OFF)

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
# There are no modules, and looking for them would read each source twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Werror)

if(RESOLVENT_ASSERTIONS)
  add_compile_options(-UNDEBUG)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
endif()

include(cmake/compile_time.cmake)

if(RESOLVENT_SANITIZED)
  include(tests/fuzz/sanitized.cmake)
  return()
endif()

add_subdirectory(engine)
add_subdirectory(docs/reference EXCLUDE_FROM_ALL)
add_subdirectory(tests/bench EXCLUDE_FROM_ALL)
add_subdirectory(protocol)
add_subdirectory(server)
add_subdirectory(clients/cli)
include(engine/package.cmake)
include(deploy/packaging/packaging.cmake)
if(RESOLVENT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
