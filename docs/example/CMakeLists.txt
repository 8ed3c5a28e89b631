cmake_minimum_required(VERSION 4.4)
project(resolvent_example LANGUAGES CXX)

find_package(resolvent 0.1 REQUIRED COMPONENTS server)

add_executable(example example.cpp)
target_link_libraries(example PRIVATE resolvent::server)
