find_package(doctest CONFIG REQUIRED)

add_library(gatelang_test_main OBJECT main.cpp)
target_link_libraries(gatelang_test_main PUBLIC doctest::doctest)
target_compile_definitions(gatelang_test_main PUBLIC
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Under Clang, doctest 2.4.9 includes <ciso646>, which libstdc++ answers with a #warning.
target_compile_options(gatelang_test_main PUBLIC $<$<CXX_COMPILER_ID:Clang>:-Wno-cpp>)

# The doctest sources under `directory`, which mirrors a layer, become one program and one CTest test.
function(gatelang_add_test_directory directory)
  string(REPLACE "/" "_" name test_${directory})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(${name} ${sources})
  gatelang_configure(${name} ${CMAKE_CURRENT_SOURCE_DIR}/${directory})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  # Tests spend their time compiling, not running.
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE gatelang_test_main ${ARGN})
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

gatelang_add_test_directory(runtime gatelang_stdlib)
gatelang_add_test_directory(stdlib gatelang_stdlib)
gatelang_add_test_directory(lang gatelang_internals)
gatelang_add_test_directory(api gatelang_internals Boost::headers)
gatelang_add_test_directory(tooling gatelang_tooling)
gatelang_add_test_directory(embed/c gatelang_c)

add_subdirectory(bench)

# tests/fuzz/run builds it, with Clang.
add_executable(fuzz EXCLUDE_FROM_ALL fuzz/targets.cpp)
gatelang_configure(fuzz)
target_link_libraries(fuzz PRIVATE gatelang_tooling -fsanitize=fuzzer)

add_executable(example_c ${PROJECT_SOURCE_DIR}/examples/c/main.c)
gatelang_configure(example_c)
target_link_libraries(example_c PRIVATE gatelang_c)
if(GATELANG_SANITIZE)
  # The library needs the C++ half of the sanitizers' runtime.
  set_target_properties(example_c PROPERTIES LINKER_LANGUAGE CXX)
endif()

file(GLOB example_hosts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*/*.cpp)
foreach(source IN LISTS example_hosts)
  cmake_path(GET source PARENT_PATH directory)
  cmake_path(GET directory FILENAME name)
  add_executable(example_${name} ${source})
  gatelang_configure(example_${name})
  target_link_libraries(example_${name} PRIVATE gatelang)
  add_test(NAME example_${name} COMMAND example_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endforeach()

find_package(Python3 3.15 REQUIRED COMPONENTS Interpreter)
add_test(NAME layers COMMAND Python3::Interpreter -B -m unittest test_layers
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/architecture)

# Each file of Python tests runs the program as a user would.
if(TARGET gatelang_cli)
  file(GLOB command_tests CONFIGURE_DEPENDS embed/cli/test_*.py)
  foreach(file IN LISTS command_tests)
    cmake_path(GET file STEM module)
    string(REGEX REPLACE "^test_" "cli_" name ${module})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${module}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/embed/cli)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT GATELANG=$<TARGET_FILE:gatelang_cli>)
  endforeach()
endif()
