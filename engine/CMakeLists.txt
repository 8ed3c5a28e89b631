find_package(Threads REQUIRED)
find_library(GMP_LIBRARY gmp REQUIRED)
find_library(ASMJIT_LIBRARY asmjit REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

# One target a folder. A layer links only to those before it, so the linker enforces the order.
function(resolvent_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  add_library(resolvent_${name} STATIC ${sources})
  target_include_directories(resolvent_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(resolvent_${name} PUBLIC cxx_std_23)
  target_link_libraries(resolvent_${name} PUBLIC ${ARGN})
  resolvent_share_headers(resolvent_${name} resolvent_term)
  resolvent_batch_sources(resolvent_${name})
endfunction()

resolvent_layer(term ${GMP_LIBRARY} ${UTF8PROC_LIBRARY} Threads::Threads)
resolvent_layer(syntax resolvent_term)
resolvent_layer(compiler resolvent_syntax)
resolvent_layer(database resolvent_compiler)
resolvent_layer(machine resolvent_database)
resolvent_layer(native resolvent_machine ${ASMJIT_LIBRARY})
resolvent_layer(library resolvent_machine)
resolvent_layer(analysis resolvent_library)
resolvent_layer(solver resolvent_analysis resolvent_native)

# In a batch, the inliner would treat the interpreter differently with each change to its neighbours.
set_source_files_properties(machine/interpreter.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(resolvent_native PRIVATE ASMJIT_STATIC)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # The collector counts bits for every offset that it moves.
  set_source_files_properties(machine/collector.cpp PROPERTIES COMPILE_OPTIONS -mpopcnt
                                                               SKIP_PRECOMPILE_HEADERS ON)
endif()

if(RESOLVENT_SANITIZER)
  # That check reads a marker before each function that is called through a pointer. Generated code
  # has none, and may start at the beginning of its mapping.
  set_source_files_properties(native/tier.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=function
                                                         SKIP_PRECOMPILE_HEADERS ON)
endif()

include(embed.cmake)
resolvent_embed(resolvent_library library_file ${CMAKE_CURRENT_SOURCE_DIR}/library *.pl)

add_executable(builtin_image_generator builtin_image_generator.cpp)
target_compile_options(builtin_image_generator PRIVATE -O0)
target_link_libraries(builtin_image_generator PRIVATE resolvent_library)
set(image ${CMAKE_CURRENT_BINARY_DIR}/built_in_image.cpp)
add_custom_command(
  OUTPUT ${image}
  COMMAND builtin_image_generator ${image}.new
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${image}.new ${image}
  DEPENDS builtin_image_generator)
target_sources(resolvent_solver PRIVATE ${image})
