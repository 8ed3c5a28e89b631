find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_library(BOOST_URL_LIBRARY NAMES libboost_url.a boost_url REQUIRED)
find_library(EDIT_LIBRARY edit REQUIRED)

# There are two executables, so that a small local query loads few shared libraries: see main.cpp.
file(GLOB full_sources CONFIGURE_DEPENDS
     full_main.cpp remote/*.cpp commands/repl.cpp terminal/line_editor.cpp)
file(GLOB common_sources CONFIGURE_DEPENDS */*.cpp)
list(REMOVE_ITEM common_sources ${full_sources})

add_library(resolvent_cli STATIC ${common_sources})
# Debian 12's shared libstdc++ and libgcc are older than the compiler's.
target_link_options(resolvent_cli INTERFACE -static-libstdc++ -static-libgcc)
target_compile_definitions(resolvent_cli PUBLIC RESOLVENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(resolvent_cli PUBLIC resolvent_protocol resolvent_solver PRIVATE CLI11::CLI11)

# Relative to the directory of `resolvent`, both in the build tree and when installed.
set(full_directory ../libexec/resolvent)
set(RESOLVENT_FULL_DIRECTORY ${full_directory} PARENT_SCOPE)

add_executable(resolvent_full ${full_sources})
set_target_properties(resolvent_full PROPERTIES OUTPUT_NAME resolvent-full
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${full_directory})
target_link_libraries(resolvent_full PRIVATE resolvent_cli resolvent_server Boost::headers
                                             OpenSSL::SSL ${BOOST_URL_LIBRARY} ${EDIT_LIBRARY})
# This file is I/O-bound, and slow to optimize.
set_source_files_properties(remote/transport.cpp PROPERTIES COMPILE_OPTIONS -O0
                                                            SKIP_PRECOMPILE_HEADERS ON)

add_executable(resolvent main.cpp)
add_dependencies(resolvent resolvent_full)
target_compile_definitions(resolvent PRIVATE RESOLVENT_FULL_DIRECTORY="${full_directory}")
target_link_libraries(resolvent PRIVATE resolvent_cli)
target_link_options(resolvent PRIVATE LINKER:--as-needed)

foreach(target resolvent_cli resolvent_full resolvent)
  resolvent_share_headers(${target} resolvent_term)
  resolvent_batch_sources(${target})
endforeach()
