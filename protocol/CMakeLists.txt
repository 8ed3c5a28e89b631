find_package(simdjson 3.0 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(resolvent_protocol STATIC ${sources})
target_link_libraries(resolvent_protocol PUBLIC resolvent_machine PRIVATE simdjson::simdjson)
resolvent_share_headers(resolvent_protocol resolvent_term)
resolvent_batch_sources(resolvent_protocol)
# Only a program that parses JSON links these two, and so loads simdjson. Its development checks
# limit the nesting depth to 1024.
set_source_files_properties(json_reader.cpp request.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_DEFINITIONS SIMDJSON_DEVELOPMENT_CHECKS=0)
