find_package(Boost 1.81 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

add_executable(bench_echo baselines/echo.cpp)
target_link_libraries(bench_echo PRIVATE Boost::headers nlohmann_json::nlohmann_json Threads::Threads)

add_executable(bench_embedded embedded.cpp)
target_link_libraries(bench_embedded PRIVATE resolvent_solver)
