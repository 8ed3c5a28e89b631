find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

# One executable from every source in a folder. Tests are built without optimisation, which keeps
# the build short; the code that they test is optimised.
function(resolvent_test folder)
  string(REPLACE "/" "_" name test_${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${name} ${sources})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE ${ARGN} GTest::gmock GTest::gtest_main rapidcheck)
  resolvent_share_headers(${name} test_unit_term <gmock/gmock.h> <nlohmann/json.hpp>)
  resolvent_batch_sources(${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST)
endfunction()

add_test(NAME Layers.IncludesPointOneWay COMMAND ${CMAKE_COMMAND} -P tests/layers.cmake
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

resolvent_test(unit/term resolvent_term)
resolvent_test(unit/syntax resolvent_syntax)

find_package(nlohmann_json REQUIRED)
resolvent_test(unit/protocol resolvent_protocol nlohmann_json::nlohmann_json)

add_library(transcript STATIC support/transcript.cpp)
target_link_libraries(transcript PUBLIC resolvent_solver)
resolvent_test(unit/solver transcript)
target_compile_definitions(test_unit_solver PRIVATE
  RESOLVENT_VERSION="${PROJECT_VERSION}"
  RESOLVENT_GOLDEN_SNAPSHOT_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}/unit/solver/golden_snapshots")
resolvent_test(behaviour transcript)
target_compile_definitions(test_behaviour PRIVATE
                           RESOLVENT_CASES_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/behaviour")
# Linking again is what makes CTest see a new file of cases.
file(GLOB cases CONFIGURE_DEPENDS behaviour/*.cases)
set_target_properties(test_behaviour PROPERTIES LINK_DEPENDS "${cases}")

resolvent_test(robustness transcript)
target_compile_definitions(test_robustness PRIVATE RESOLVENT_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_subdirectory(fuzz EXCLUDE_FROM_ALL)

add_executable(run_goal run_goal.cpp)
target_link_libraries(run_goal PRIVATE transcript)

find_package(OpenSSL REQUIRED)
find_package(SQLite3 REQUIRED)
resolvent_test(e2e resolvent_server nlohmann_json::nlohmann_json OpenSSL::SSL SQLite3::SQLite3)
add_dependencies(test_e2e resolvent)
target_compile_definitions(test_e2e PRIVATE
  RESOLVENT_EXECUTABLE="$<TARGET_FILE:resolvent>"
  RESOLVENT_VERSION="${PROJECT_VERSION}"
  RESOLVENT_E2E_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/e2e")

resolvent_test(unit/server resolvent_server nlohmann_json::nlohmann_json)

resolvent_test(programs transcript)
target_compile_definitions(test_programs PRIVATE
                           RESOLVENT_PROGRAMS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/programs")
file(GLOB programs CONFIGURE_DEPENDS programs/*.pl)
set_target_properties(test_programs PROPERTIES LINK_DEPENDS "${programs}")

add_subdirectory(clients)
