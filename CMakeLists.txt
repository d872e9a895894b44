cmake_minimum_required(VERSION 4.4)
project(gatelang VERSION 0.1.0 DESCRIPTION "Rules between a language model and its readers" LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Gatelang needs GCC 16 or later; ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}")
endif()

option(GATELANG_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GATELANG_WERROR "Treat compiler warnings as errors" OFF)
option(GATELANG_UNITY "Compile a directory at a time, which makes a whole build much quicker" ON)
set(GATELANG_SANITIZE "" CACHE STRING "What to pass to -fsanitize, such as address,undefined or thread")
option(GATELANG_SQL "Support `sql over`, with SQLite" ON)
option(GATELANG_PYTHON "Build the Python extension" OFF)
option(GATELANG_NODE "Build the Node addon" OFF)
set(GATELANG_SOURCES "" CACHE PATH "The output of scripts/fetch-sources, to build the dependencies and link them statically")

# No source uses C++ modules, and scanning for them preprocesses every file twice.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  # -O3 takes longer to compile, and runs no faster.
  string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()

if(GATELANG_SANITIZE)
  # ThreadSanitizer runs only a few short tests, which take longer to optimise than to run.
  if(NOT GATELANG_SANITIZE STREQUAL thread)
    add_compile_options(-O1)
  endif()
  add_compile_options(-fno-omit-frame-pointer -fsanitize=${GATELANG_SANITIZE} -fno-sanitize-recover=all)
  add_compile_definitions(GATELANG_SANITIZED _GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${GATELANG_SANITIZE})
endif()

if(EMSCRIPTEN)
  include(cmake/webassembly.cmake)
endif()
if(GATELANG_SOURCES)
  include(cmake/source_dependencies.cmake)
else()
  include(cmake/dependencies.cmake)
endif()
include(cmake/sqlite.cmake)
include(cmake/targets.cmake)

add_subdirectory(runtime)
add_subdirectory(lang)
add_subdirectory(stdlib)
add_subdirectory(api)
add_subdirectory(tooling)
add_subdirectory(embed)

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD AND NOT GATELANG_SOURCES)
  include(cmake/install.cmake)
endif()

if(GATELANG_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
