# A project of its own, which builds against an installed Gatelang.
cmake_minimum_required(VERSION 4.4)
project(ranking LANGUAGES CXX)

find_package(gatelang REQUIRED)
add_executable(ranking main.cpp)
target_link_libraries(ranking PRIVATE gatelang::gatelang)
