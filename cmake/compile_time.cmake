# Compiler cache, precompiled headers and unity batches. Without them, most of the time to compile a
# file goes to parsing library headers and instantiating the same templates again.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC stops inlining once a large translation unit has grown by 40%, which leaves even one-line
  # accessors as calls: CLP(FD) models then ran up to 29% more instructions. A precompiled header
  # overrides this parameter with its own, so it applies to every target.
  add_compile_options(--param=inline-unit-growth=200)
endif()

find_program(CCACHE ccache)
if(CCACHE)
  # These settings make files that use a precompiled header cacheable, and share results between
  # checkouts.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_DEPEND=1 CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${CCACHE})
endif()

# resolvent_share_headers(TARGET OWNER HEADER...): OWNER precompiles the common headers and HEADER...;
# any other TARGET reuses them, and so needs OWNER's compile flags.
function(resolvent_share_headers target owner)
  if(target STREQUAL owner)
    target_precompile_headers(${target} PRIVATE
      <algorithm> <chrono> <cmath> <condition_variable> <deque> <filesystem> <functional> <list>
      <map> <memory> <mutex> <optional> <ranges> <set> <thread> <unordered_map> <variant>
      <boost/container/small_vector.hpp> <boost/unordered/unordered_flat_map.hpp>
      <boost/unordered/unordered_flat_set.hpp> ${ARGN})
  elseif(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${owner})
  endif()
endfunction()

# Compiles the current sources of TARGET as one translation unit for each directory, so file-local
# names must be unique within a directory. A source with its own COMPILE_OPTIONS is compiled alone.
function(resolvent_batch_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(GET directory FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
endfunction()
